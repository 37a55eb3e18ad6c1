"""Annotations, and the values that travel between blocks: converting, copying and comparing them."""
