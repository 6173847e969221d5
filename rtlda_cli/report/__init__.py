"""Reports: what they say, and how each format shows it."""
