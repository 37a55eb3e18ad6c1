"""What a block is, as a class and as a function."""
