"""From a table to a file's bytes."""
