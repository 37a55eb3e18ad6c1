"""Blocks that make one table of several."""
