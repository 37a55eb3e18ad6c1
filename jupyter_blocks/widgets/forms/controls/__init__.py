"""A control for each kind of value."""
