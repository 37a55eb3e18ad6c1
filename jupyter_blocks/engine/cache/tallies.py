"""Variables that code only adds to, such as `calls.append(x)` or `count += 1`. No result depends on what they hold."""

from __future__ import annotations

import dis
import itertools
from collections.abc import Iterable
from functools import lru_cache
from types import CodeType, FunctionType

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD")
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
_CALLS = ("CALL", "CALL_KW")
_OPERANDS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_DEREF")
_ADDING = frozenset({"add", "append", "appendleft", "extend", "put", "put_nowait", "write"})


def tallies_in(functions: Iterable[FunctionType]) -> set[str]:
    """The names of variables and attributes that none of the functions uses in any other way."""
    added_to, read = set[str](), set[str]()
    for function in functions:
        uses = _uses_in(function.__code__)
        added_to |= uses[0]
        read |= uses[1]
    return added_to - read


@lru_cache(maxsize=4096)
def _uses_in(outermost: CodeType) -> tuple[set[str], set[str]]:
    added_to, read = set[str](), set[str]()
    codes = [outermost]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for index, step in enumerate(steps):
            if step.opname in _LOADS:
                following = steps[index + 1 : index + 60]
                is_added_to = _calls_adder(following) or _counts_up(step.argval, following)
                (added_to if is_added_to else read).add(step.argval)
    return added_to, read


def _calls_adder(steps: list[dis.Instruction]) -> bool:
    """As a statement: `vector.add(other)` may also be a sum that is used."""
    if not steps or steps[0].opname not in ("LOAD_ATTR", "LOAD_METHOD") or steps[0].argval not in _ADDING:
        return False
    start = _start_of(steps[0], fallback=None)
    for step, after in itertools.pairwise(steps):
        if step.opname in _CALLS and start is not None and _start_of(step, fallback=()) == start:
            return after.opname == "POP_TOP"
    return False


def _start_of(step: dis.Instruction, fallback: object) -> object:
    """A call starts where its method's expression does, and the calls among its arguments start later."""
    place = step.positions
    return (place.lineno, place.col_offset) if place and place.col_offset is not None else fallback


def _counts_up(name: str, steps: list[dis.Instruction]) -> bool:
    """`name += 1`, `thing.name += 1` or `name[key] += 1`."""
    steps = [step for step in steps[:10] if step.opname not in ("COPY", "SWAP")]
    kinds = ["operand" if step.opname in _OPERANDS else step.argrepr or step.opname for step in steps]
    if kinds[:2] == ["operand", "+="]:
        return steps[2].opname in _STORES and steps[2].argval == name
    return any(kinds[:5] == ["operand", item, "operand", "+=", "STORE_SUBSCR"] for item in ("BINARY_SUBSCR", "[]"))
