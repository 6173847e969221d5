"""A saved model, and the way from new, raw samples to their calls."""
