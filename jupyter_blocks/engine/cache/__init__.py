"""Kept results: the key of a firing, what is kept of it, and the executor that answers from the cache."""
