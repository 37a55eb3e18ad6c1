"""The viewers of image arrays, galleries and sound."""
