"""A flow as Python and as a picture."""
