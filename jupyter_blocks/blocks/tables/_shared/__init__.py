"""What several of the table blocks use."""
