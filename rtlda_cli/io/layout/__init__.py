"""What each row and column of a table is, where the format does not say. Nothing here parses a file.

`header` and `columns` judge the first rows of a text table, and `frame` judges a DataFrame. Both routes end in a
`Grid`. `arrange` makes a `Dataset` of it, once `ids` has found the ids and `orientation` the samples.
"""
