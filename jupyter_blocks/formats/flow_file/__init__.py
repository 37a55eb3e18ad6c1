"""Reading and writing flow files, and the clipboard, which holds one."""
