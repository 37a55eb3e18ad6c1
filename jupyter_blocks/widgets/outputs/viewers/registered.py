"""The viewers that users give their own types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ....core.errors import BlockDefinitionError
from ....core.listeners import Listeners

T = TypeVar("T")

on_registration: Listeners[[]] = Listeners()
# By name, since a cell that runs again makes a new class, while results of the old one are still on show.
_registered: dict[tuple[str, str], tuple[type, Callable[[Any], Any]]] = {}


def register_viewer(kind: type[T], view: Callable[[T], Any]) -> None:
    """Choose how outputs of a type, and of its subclasses, are shown.

        jb.register_viewer(Molecule, lambda molecule: IPython.display.SVG(molecule.draw()))

    `view` returns a widget, a rich object, or anything else that has a viewer, such as a table or a figure. Or it
    calls `display()` or `plt.show()`. Registering again replaces it, also where a value is on show.
    """
    if not isinstance(kind, type):
        raise BlockDefinitionError(f"A viewer is registered for a class, and {kind!r} is not one.")
    if not callable(view):
        raise BlockDefinitionError("A viewer is registered as a function that takes the value and gives what to show.")
    isinstance(None, kind)  # raises now for a protocol that cannot be checked, and not at each output
    _registered[_name_of(kind)] = kind, view
    on_registration.notify()


def registered_view(value: object) -> Callable[[Any], Any] | None:
    """That of the nearest class, or else of an abstract one that counts the value as its own."""
    registered = dict(_registered)
    nearest = (registered[_name_of(each)] for each in type(value).__mro__ if _name_of(each) in registered)
    abstract = (each for each in registered.values() if isinstance(value, each[0]))
    found = next(nearest, None) or next(abstract, None)
    return found[1] if found else None


def _name_of(kind: type) -> tuple[str, str]:
    return kind.__module__, kind.__qualname__
