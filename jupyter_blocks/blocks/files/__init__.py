"""Blocks for files other than tables, and what every block that reads or writes a file needs."""
