"""Blocks that choose, order or stream the rows of a table."""
