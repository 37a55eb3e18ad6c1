"""Blocks that send requests and read pages and feeds."""
