"""Taking a model to another laboratory: noticing a shift, and moving the rule without the new labels."""
