"""The block that asks a language model about each row of a table."""
