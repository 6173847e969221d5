"""Functions of held-out scores, whether those come from folds or from another cohort."""
