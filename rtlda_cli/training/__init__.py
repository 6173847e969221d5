"""Everything that is learned from a training set, up to a `Model`."""
