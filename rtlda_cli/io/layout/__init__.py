"""What each row and column of a table is, where the format does not say. Nothing here parses a file.

`columns` sorts text from numbers, for `header` in a text table and for `frame` in a DataFrame. Every container ends in
a `Grid`. `arrange` makes a `Dataset` of it, once `ids` has found the ids and `orientation` the samples. `not_samples`
and `not_genes` then set other numbers aside, by their names (`wording`) and their values (`evidence`).
"""
