"""Which blocks are known, and where they are found."""
