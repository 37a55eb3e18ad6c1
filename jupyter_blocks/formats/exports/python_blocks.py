"""Blocks that take code or an import to make, as Python."""

from __future__ import annotations

import ast
import symtable
from collections.abc import Collection

from ...core.block.base import Block
from ..code.recipes import Recipe
from ..encoding.spelling import ExpressionWriter, Namespace, keywords, quoted, wrapped

_FUTURE = "from __future__"


def _bindings(script: str) -> dict[str, str]:
    """The statements that bind each of the script's globals."""
    bound: dict[str, str] = {}
    for statement in ast.parse(script).body:
        text = ast.unparse(statement)
        for symbol in symtable.symtable(text, "<statement>", "exec").get_symbols():
            if symbol.is_assigned() or symbol.is_imported():
                # Two imports of one name mean the same, but two lists that look alike are not one list.
                bound[symbol.get_name()] = text if symbol.is_imported() else f"{id(script)}"
    return bound


class ScriptParagraphs:
    """Each script stands as it is. One whose names are taken is run in a namespace of its own."""

    def __init__(self, recipes: Collection[Recipe]) -> None:
        self.names = {"flow": "", "jb": "import jupyter_blocks as jb", "blocks": "from jupyter_blocks import blocks"}
        self._is_plain: dict[str, bool] = {}
        self._namespaces: dict[str, str] = {}
        for script in dict.fromkeys(recipe.script for recipe in recipes if recipe.script):
            bound = _bindings(script)
            self._is_plain[script] = all(self.names.get(name, text) == text for name, text in bound.items())
            if self._is_plain[script]:
                self.names |= bound
        del self.names["blocks"]  # which the flow's own import then gets

    def future_imports(self) -> list[str]:
        """They must come first in a file."""
        lines = (line for script, is_plain in self._is_plain.items() if is_plain for line in script.split("\n"))
        return sorted({line for line in lines if line.startswith(_FUTURE)})

    def paragraphs(self, names: Namespace) -> list[list[str]]:
        found = []
        for script, is_plain in self._is_plain.items():
            if is_plain:
                found.append([line for line in script.strip("\n").split("\n") if not line.startswith(_FUTURE)])
            else:
                name = self._namespaces[script] = names.fresh("code")
                lines = "".join(f"\n    {quoted(line + chr(10))}" for line in script.split("\n"))
                found.append([f'{name} = {{"__name__": "__main__"}}', f"exec({lines},\n    {name},\n)"])
        return found

    def expression(self, block: Block, recipe: Recipe, names: Namespace) -> str:
        spell = ExpressionWriter(names, None).spell
        if recipe.import_path:
            made = names.of_path(recipe.import_path)
        elif recipe.script in self._namespaces:
            made = f"{self._namespaces[recipe.script]}[{quoted(recipe.defines)}]"
        else:
            made = recipe.defines
        given = [*map(spell, recipe.arguments), *keywords({name: spell(it) for name, it in recipe.keywords.items()})]
        if given and block.defined_by is type(block):
            return wrapped(f"{made}(", given, ")")
        if given:
            made = wrapped(f"{names.imported('functools', 'partial')}(", [made, *given], ")")
        options = {name: spell(value) for name, value in recipe.options.items() if name != "categories"}
        if recipe.script in self._namespaces and block.defined_by is not type(block):
            # Under the same name it would count as a new version of the other function, and take its place.
            options["name"] = quoted(f"{block.name} {list(self._namespaces).index(recipe.script) + 2}")
        return wrapped("jb.block(", [made, *keywords(options)], ")") if options else made
