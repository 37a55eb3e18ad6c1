"""Nodes, links and edits: data only."""
