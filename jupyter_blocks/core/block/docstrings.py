"""What a NumPy, Google or Sphinx docstring says of a callable and its parameters."""

from __future__ import annotations

import ast
import inspect
import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import docstring_parser

from .origins import without_partials

_TYPES_BY_WORD: dict[str, type] = {
    **dict.fromkeys(["bool", "boolean"], bool),
    **dict.fromkeys(["int", "integer"], int),
    **dict.fromkeys(["float", "double"], float),
    **dict.fromkeys(["str", "string"], str),
}
_AFTERWORD = re.compile(r"[,;(]?\s*\(?\b(optional|default|by default)\b[^{}]*$", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|‘[^’]*’)""")
_BARE_CHOICE = re.compile(r"True|False|0|-?[1-9][0-9]*")
_MARKUP = re.compile(r"(?::[\w:]+:)?`+~?([^`<]*?)\s*(?:<[^`>]*>)?`+_*")
_EMPHASIS = re.compile(r"(?<![\w*])\*{1,2}(\w[\w ]*)\*{1,2}(?![\w*])")
_SENTENCE_END = re.compile(r"(?<=\.)(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])")
LONGEST_HELP = 200


class Described(NamedTuple):
    help: str = ""
    type_text: str = ""
    is_rare: bool = False
    """Whether it is listed under "Other Parameters"."""


@dataclass
class Docstring:
    summary: str = ""
    parameters: dict[str, Described] = field(default_factory=dict)
    result: str = ""
    parts: tuple[str, ...] = ()
    """The names of the values that it returns, if there are several."""


def read_docstring(given: Any, *, is_library: bool) -> Docstring:
    """A library's texts are written for a manual, so they are cut to their first sentences and lose their markup."""
    inner = without_partials(given)
    texts = [inspect.getdoc(inner) or ""]
    if isinstance(inner, type) and inspect.isfunction(inner.__init__):  # type: ignore[misc]
        texts.insert(0, inspect.cleandoc(inner.__init__.__doc__ or ""))  # type: ignore[misc]
    tidy = _tidied if is_library else lambda text: " ".join(text.split())
    read = Docstring()
    for text in texts:
        # A builtin's begins with its signature.
        doc = docstring_parser.parse(re.sub(r"\A\s*([\w.]+\(.*\n\s*)+", "", text) if is_library else text)
        summary = doc.short_description or ""
        if is_library and not doc.blank_after_short_description:
            summary += f"\n{doc.long_description or ''}"
        read.summary = (_tidied(summary) if is_library else summary) or read.summary
        for each in sorted(doc.params, key=lambda each: each.args[0] != "attribute"):  # a parameter has the last word
            described = Described(tidy(each.description or ""), each.type_name or "", each.args[0] == "other_param")
            for name in each.arg_name.split(","):  # as in "x, y : array_like"
                if each.args[0] != "attribute" or name not in read.parameters:
                    read.parameters[name.strip("\\* ")] = described
        names = [name.strip() for each in doc.many_returns for name in (each.return_name or "").split(",")]
        # Where one is returned only on request, the places of those after it are not known.
        is_fixed = not any("optional" in (each.type_name or "") for each in doc.many_returns)
        read.parts = tuple(names) if is_fixed and len(names) > 1 and all(map(str.isidentifier, names)) else ()
        read.result = tidy(doc.returns.description or "") if doc.returns and not (is_library and len(names) > 1) else ""
    return read


def _tidied(text: str) -> str:
    first, _, rest = text.strip().partition("\n\n")
    if first.endswith(":"):  # it announces a list
        first += " " + rest.partition("\n\n")[0]
    sentences = _SENTENCE_END.split(" ".join(_EMPHASIS.sub(r"\1", _MARKUP.sub(r"\1", first)).split()))
    while len(sentences) > 1 and len(" ".join(sentences)) > LONGEST_HELP:
        sentences.pop()
    return " ".join(sentences)


def guess_choices(help: str, default: Any) -> Any:
    """The choices in a text such as "Must be 'wrap' or 'mirror'", if the default is among them; else None."""
    quoted = tuple(dict.fromkeys(each[1:-1] for each in _QUOTED.findall(help)))
    is_list = len(quoted) > 1 and all(word.replace("-", "_").isidentifier() for word in quoted)
    return Literal[quoted] if is_list and isinstance(default, str) and default in quoted else None


def guess_type(text: str) -> Any:
    """The type that words such as `{'l1', 'l2'} or None, default='l2'` stand for, or None.

    Of several alternatives, those are kept that a form can offer.
    """
    text = _AFTERWORD.sub("", text.replace("``", ""))
    words = [word.strip(" `") for word in re.split(r"[{}|,]|\bor\b", _QUOTED.sub("", text))]
    kinds = {_TYPES_BY_WORD.get(word.lower()) for word in words if word not in ("", "None")}
    choices: list[Any] = [each[1:-1] for each in _QUOTED.findall(text)]
    choices += [ast.literal_eval(word) for word in words if "{" in text and _BARE_CHOICE.fullmatch(word)]
    if choices and bool in kinds:
        choices += [True, False]
    if choices:
        return Literal[tuple(choices)]
    return kinds.pop() if len(kinds) == 1 else None
