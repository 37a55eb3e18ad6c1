"""A flow as one page for someone who writes no Python, and the server of that page."""
