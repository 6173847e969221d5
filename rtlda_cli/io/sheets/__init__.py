"""Small tables of text that are joined to the data by id, and the classes that come from them."""
