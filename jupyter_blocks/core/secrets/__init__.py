"""Keeping secrets, and keeping them out of text."""
