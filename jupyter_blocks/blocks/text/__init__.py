"""Blocks for text, templates and patterns."""
