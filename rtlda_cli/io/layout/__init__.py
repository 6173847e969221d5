"""What each row and column of a table is, where the format does not say. Nothing here parses a file.

`header` finds the top of a text table, and `columns` sorts text from numbers there or in a DataFrame (`frame`). Every
container ends in a `Grid`. `arrange` makes a `Dataset` of it, once `ids` has found the ids and `orientation` the
samples. `totals`, `not_samples` and `not_genes` then set other numbers aside, by their names (`wording`) and their
values (`evidence`).
"""
