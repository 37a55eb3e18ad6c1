"""Language models: JSON out of their replies, and blocks as their tools."""

from .replies import ReplyError, extract_json
from .toolbox import Toolbox

__all__ = ["ReplyError", "Toolbox", "extract_json"]
