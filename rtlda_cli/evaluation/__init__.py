"""Folds, held-out scores and everything estimated from them."""
