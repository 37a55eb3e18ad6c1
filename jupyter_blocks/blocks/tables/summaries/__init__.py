"""Blocks that sum up a table, or turn it between long and wide."""
