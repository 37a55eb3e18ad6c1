"""Blocks for lists and dictionaries, and for turning one type into another."""
