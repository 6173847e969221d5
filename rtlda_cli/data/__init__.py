"""The table that users have, and ways to cut it up."""
