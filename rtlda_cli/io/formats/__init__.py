"""From bytes to cells: one module for each format.

A format that fixes what its rows and columns are returns a `Dataset` itself. The others ask `layout/`.
"""
