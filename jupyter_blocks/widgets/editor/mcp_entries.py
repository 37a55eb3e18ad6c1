"""The MCP servers' own lines in the search, which say how each one is doing."""

from __future__ import annotations

from ...ai.mcp.browsing import ServerState, browser
from ...ai.mcp.config import config_path
from ...core.language import tr
from ..messages import BlockView, PaletteEntry


def heading_of(server: str) -> str:
    return f"MCP: {server}" if server else "MCP"


def server_entries() -> list[PaletteEntry]:
    return [*map(_entry, browser.states() or [ServerState("", [])])]


def _entry(state: ServerState) -> PaletteEntry:
    name = tr("MCP server {name}", name=state.name) if state.name else tr("MCP servers")
    view = BlockView(
        key=f"<mcp>{state.name}", kind="block", name=name, description=_about(state), inputs=[], outputs=[]
    )
    return PaletteEntry(block=view, category=heading_of(state.name), search="mcp", server=state.name)


def _about(state: ServerState) -> str:
    if state.fault:
        return state.fault
    if not state.name:
        return tr('To find their tools here, add them under "mcpServers" in {path}.', path=config_path())
    return tr("Asking for its tools…") if state.is_asked else tr("Ask again which tools it has.")


def choose_server(name: str) -> tuple[str, bool]:
    """Ask it for its tools. Gives what to tell in a notice, and whether that is a fault."""
    state = next((each for each in browser.states() if each.name == name), ServerState("", []))
    if state.name:
        browser.ask(name)
    return _about(state._replace(is_asked=True)), bool(state.fault)
