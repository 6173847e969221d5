"""Steps that learn on training data and apply to any sample."""
