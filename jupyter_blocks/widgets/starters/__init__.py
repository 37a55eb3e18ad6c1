"""Ways to begin on an empty canvas: small flows on a sample table, and files that are dropped there."""
