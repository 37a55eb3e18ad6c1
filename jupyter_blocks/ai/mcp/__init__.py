"""The tools of MCP servers as blocks. Only `session.py` imports the SDK, and only when a server is needed."""
