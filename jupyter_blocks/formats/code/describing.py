"""The recipes of a flow's blocks."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.block.base import Block, is_loose
from ...core.block.callables import is_secret_name
from ...core.block.import_paths import import_path_of
from ...core.block.origins import is_library, module_of
from ...core.language import tr
from ..encoding.values import SECRET, Encoder, Unstorable
from .gathering import CannotTravel, Script, gather
from .recipes import Recipe, came_from
from .secret_scan import is_secret, secret_in


class Recipes:
    """`with_code` is True to take cells' code, False to leave it all out, and None to keep what came from a file."""

    def __init__(self, blocks: Iterable[Block], *, with_code: bool | None) -> None:
        self.of: dict[Block, Recipe] = {}
        self.refusals: dict[Block, str] = {}
        """Why the code of a block cannot go along, although that was asked for."""
        self._with_code = with_code
        self._scripts: list[Script] = []
        self._script_of: dict[Block, Script] = {}
        for block in blocks:
            try:
                recipe = self._recipe(block)
            except CannotTravel as error:
                if with_code or block in came_from:
                    self.refusals[block] = f"{block.name}: {error}"
            else:
                if recipe:
                    self.of[block] = recipe
        texts = {script: script.text for script in self._scripts}
        for block, script in self._script_of.items():
            self.of[block] = replace(self.of[block], script=texts[script])

    def _recipe(self, block: Block) -> Recipe | None:
        if block in came_from:
            return self._as_it_came(came_from[block])
        origin, arguments, keywords = _parts_of(block)
        has_arguments = bool(arguments or keywords)
        is_class = isinstance(origin, type) and issubclass(origin, Block)
        module = module_of(origin)
        is_installed = block.is_built_in or (is_class and is_library(module))
        if is_installed and not has_arguments:
            return None
        recipe = Recipe(**_encoded_arguments(origin, arguments, keywords))
        path = import_path_of(origin)
        if path and (is_library(path.partition(".")[0]) or not (self._with_code or is_class)):
            return replace(recipe, import_path=path, options=_encoded_options(block))
        if not self._with_code:
            return replace(recipe, defines=origin.__name__) if is_class and has_arguments else None
        if is_library(module) and not is_loose(origin):  # a package's function, decorated there
            path = import_path_of(block) or f"{module}.{origin.__qualname__}"
            if "<" not in path and not inspect.ismethod(origin):
                return Recipe(import_path=path)
        script, name = gather(origin)
        shared = next((each for each in self._scripts if each.take(script)), None)
        if shared is None:
            self._scripts.append(script)
        self._script_of[block] = shared or script
        return replace(recipe, defines=name, options={} if script.makes_block(name) else _encoded_options(block))

    def _as_it_came(self, recipe: Recipe) -> Recipe | None:
        if self._with_code is False and not recipe.is_editable:
            return None
        secret = secret_in(recipe.script)
        if secret:
            raise CannotTravel(secret.reason)
        return recipe


def _parts_of(block: Block) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    origin = block.defined_by
    if origin is type(block):
        return origin, *block.constructor_arguments
    if isinstance(origin, functools.partial):
        return origin.func, origin.args, origin.keywords
    return origin, (), {}


def _encoded(name: str, value: Any) -> Any:
    encoder = Encoder(None)
    try:
        encoded = encoder.encode(value)
        if encoder.had_secret or _holds_secret(name, encoded):
            raise Unstorable(SECRET)
        if encoder.simplified:
            raise Unstorable(encoder.simplified)
    except Unstorable as error:
        if str(error) == SECRET:
            raise CannotTravel(tr("Its argument {name} is a secret. Use a credential instead.", name=name)) from None
        raise CannotTravel(tr("Its argument {name}, a {type}, cannot be stored.", name=name, type=error)) from None
    return encoded


def _holds_secret(name: str, encoded: Any) -> bool:
    if isinstance(encoded, dict):
        return any(_holds_secret(*each) for each in encoded.items())
    if isinstance(encoded, list):
        return any(_holds_secret(name, each) for each in encoded)
    return isinstance(encoded, str) and (
        is_secret(name, encoded) or is_secret_name(name) or secret_in(encoded) is not None
    )


def _encoded_arguments(origin: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    names: list[str] = []
    if arguments:
        is_class = isinstance(origin, type) and issubclass(origin, Block)
        with contextlib.suppress(TypeError, ValueError):  # some built-ins have no signature
            names = [*inspect.signature(origin.__init__ if is_class else origin).parameters][is_class:]
    names += [str(number + 1) for number in range(len(names), len(arguments))]
    return {
        "arguments": tuple(_encoded(*each) for each in zip(names, arguments, strict=False)),
        "keywords": {name: _encoded(name, value) for name, value in keywords.items()},
    }


def _encoded_options(block: Block) -> dict[str, Any]:
    options = {name: value for name, value in getattr(block, "options", {}).items() if not name.startswith("test_")}
    if "categories" in options:
        options["categories"] = sorted(each.name for each in block.categories)
    if "block_type" in options:
        options["block_type"] = block.block_type.value
    return {name: _encoded(name, value) for name, value in options.items()}
