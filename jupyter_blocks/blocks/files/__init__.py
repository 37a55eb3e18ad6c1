"""Blocks for files other than tables."""
