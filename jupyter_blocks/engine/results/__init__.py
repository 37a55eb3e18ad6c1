"""What nodes gave, and whether it still holds."""
