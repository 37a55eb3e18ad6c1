"""What blocks of several subjects use: plain data, HTTP, and reading and saving a file."""
