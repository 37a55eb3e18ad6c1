"""A viewer for each kind of value."""
