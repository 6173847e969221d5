"""Resampling: folds, refitting, permutations, and what an evaluation found."""
