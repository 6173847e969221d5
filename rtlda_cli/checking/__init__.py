"""`check`: run every test of the samples, and word what they find."""
