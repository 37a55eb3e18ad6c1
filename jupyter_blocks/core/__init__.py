"""Blocks, their schemas and their lifecycle. Nothing here knows about flows."""
