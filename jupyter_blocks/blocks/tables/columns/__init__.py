"""Blocks that choose, clean or add the columns of a table."""
