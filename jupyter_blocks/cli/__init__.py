"""`jupyter blocks ...`"""

from .main import main

__all__ = ["main"]
