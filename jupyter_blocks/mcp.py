"""The tools of MCP servers as blocks."""

from .ai.mcp.tools import connect

__all__ = ["connect"]
