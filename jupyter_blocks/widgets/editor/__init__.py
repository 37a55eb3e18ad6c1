"""The canvas, and the inspector beside it."""
