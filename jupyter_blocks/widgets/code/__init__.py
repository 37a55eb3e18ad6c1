"""Code in the editor: a Python node's, a file's that waits for trust, and cells' that may go into the file."""
