"""Sending what a firing displays to its host. Outside a firing, IPython and pyplot work as they always do."""

from __future__ import annotations

import builtins
import functools
import sys
import traceback
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from ...kernel import shell
from ...types.annotations import is_instance
from ..capture import current_host, follow_threads, listening_host, route_prints
from ..host import Host
from .bundles import Display, Displays
from .figures import OpenFigures, figure_data
from .imports import when_imported


def route_displays() -> None:
    """For a kernel, a Dask worker and the command line. A script's pyplot and IPython are its own."""
    follow_threads()
    _route_pyplot()
    if shell() is None:
        _stand_in_for_shell()
    else:
        _route_shell(shell())


@functools.cache
def open_no_windows() -> None:
    """For a process that only runs flows. A block's thread can open none, and Plotly would wait for a browser."""
    when_imported("matplotlib", lambda module: module.get_backend(auto_select=False) or module.use("agg"))
    when_imported("plotly.io._renderers", lambda module: setattr(module.renderers, "default", "plotly_mimetype"))


def _route(owner: Any, name: str, in_firing: Callable[..., Any]) -> None:
    """In a firing, `in_firing` is called instead, with the host before the other arguments."""
    usual = getattr(owner, name)
    if getattr(usual, "in_firing", None) is in_firing:
        return

    @functools.wraps(usual)
    def routed(*args: Any, **kwargs: Any) -> Any:
        host = listening_host()
        return usual(*args, **kwargs) if host is None else in_firing(host, *args, **kwargs)

    vars(routed)["in_firing"] = in_firing
    setattr(owner, name, routed)


# IPython


def _route_shell(shell: Any) -> None:
    _route(shell.display_pub, "publish", _publish)
    _route(shell.display_pub, "clear_output", _clear)
    _route(shell, "showtraceback", _log_traceback)  # how a rich repr that raises is told


def _publish(
    host: Host, data: Any, metadata: Any = None, *_: Any, transient: Any = None, update: bool = False, **__: Any
) -> None:
    host.display(Display.of(data, metadata, (transient or {}).get("display_id"), update=update))


def _clear(host: Host, wait: bool = False) -> None:
    host.display(Display("clear at next" if wait else "clear"))


def _log_traceback(host: Host, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
    host.log("".join(traceback.format_exception(*(exc_tuple or sys.exc_info()))))


@functools.cache
def _stand_in_for_shell() -> None:
    """With no shell, IPython's `display` only prints, and a cell's code would miss the built-in of that name."""
    vars(builtins).setdefault("display", display)
    for name in ("IPython.core.display_functions", "IPython.display"):
        when_imported(name, _route_functions)


def _route_functions(module: Any) -> None:
    _route(module, "display", _display)
    _route(module, "clear_output", _clear)


def display(*objects: Any, **options: Any) -> Any:
    import IPython.display

    return IPython.display.display(*objects, **options)


def _display(
    host: Host, *objects: Any, raw: bool = False, display_id: Any = None, update: bool = False, **options: Any
) -> Any:
    from IPython.display import DisplayHandle

    display_id = uuid.uuid4().hex if display_id is True else display_id
    if options.get("clear"):
        _clear(host, wait=True)
    for each in objects:
        data, metadata = (each, options.get("metadata")) if raw else _formatted(each)
        if data:
            host.display(Display.of(data, metadata, display_id, update=update))
    return DisplayHandle(display_id) if display_id else None


def _formatted(value: Any) -> Any:
    from IPython.core.formatters import DisplayFormatter

    if is_instance(value, "matplotlib.figure", "Figure"):
        return figure_data(value), {}
    return (shell().display_formatter if shell() else DisplayFormatter()).format(value)


# pyplot


class _RoutedFigures(MutableMapping[Any, Any]):
    """pyplot's list of open figures. Each firing has its own, or two would draw on one figure, and a cell show it."""

    def __init__(self, usual: OrderedDict[Any, Any]) -> None:
        self._usual = usual

    @property
    def _current(self) -> OrderedDict[Any, Any]:
        host = listening_host()
        if host is None or not host.is_firing:  # pickling an input asks too, before the firing has its values
            return self._usual
        figures = host.figures = host.figures or OpenFigures(host.firing_values.values())
        return figures.managers

    def __getitem__(self, number: Any) -> Any:
        return self._current[number]

    def __setitem__(self, number: Any, manager: Any) -> None:
        self._current[number] = manager

    def __delitem__(self, number: Any) -> None:
        del self._current[number]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._current)

    def __len__(self) -> int:
        return len(self._current)

    def values(self) -> Any:
        return self._current.values()  # pyplot reverses them

    def move_to_end(self, number: Any) -> None:
        self._current.move_to_end(number)


@functools.cache
def _route_pyplot() -> None:
    when_imported("matplotlib.pyplot", _adapt_pyplot)


def _adapt_pyplot(pyplot: Any) -> None:
    registry = pyplot._pylab_helpers.Gcf
    registry.figs = _RoutedFigures(registry.figs)
    _route(pyplot, "show", _show_figures)


def _show_figures(host: Host, *_: Any, **__: Any) -> None:
    if host.figures is not None:
        host.figures.show(host.display)


# For viewers


class Capture(Host):
    """Takes what code displays and prints, with no firing around it: a viewer's, or a rich repr's."""

    def __init__(self) -> None:
        self.displays = Displays()
        self.printed = ""

    def display(self, display: Display) -> None:
        self.displays.add(display)

    def log(self, text: str) -> None:
        self.printed += text

    def run(self, function: Callable[[], Any]) -> Any:
        route_prints()
        route_displays()
        token, self.is_firing = current_host.set(self), True
        try:
            result = function()
            if self.figures is not None:
                self.figures.note_output(result)
                self.figures.show(self.display, with_outputs=False)
            return result
        finally:
            self.is_firing = False
            current_host.reset(token)

    def show(self, value: Any) -> None:
        """Display it as a cell would."""
        self.run(lambda: _display(self, value))
