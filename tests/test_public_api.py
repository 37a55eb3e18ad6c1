"""Programs written against a release keep working, so the public names and signatures are pinned.

After adding to them, run `python -m tests.test_public_api`.
"""

import enum
import importlib
import inspect
from pathlib import Path

import jupyter_blocks as jb

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = ["jupyter_blocks", "jupyter_blocks.ai", "jupyter_blocks.mcp", "jupyter_blocks.testing"]
# The rest of a block's methods, and of these objects', serve the package itself.
ONLY = {
    "Block": ["__call__", "after_run", "effects_for", "execute", "info", "outside_state", "run", "setup"],
    "registry": ["discover", "get"],
    "settings": list(type(jb.settings).model_fields),
}


def signature_of(thing):
    if not inspect.isroutine(thing):
        return ""
    parameters = inspect.signature(thing).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def members_of(name, thing):
    kind = thing if isinstance(thing, type) else type(thing)
    if issubclass(kind, enum.Enum):
        return list(kind.__members__)
    own = (
        {key for key in vars(kind) if not key.startswith(("_", "model_"))}
        if kind.__module__.startswith("jupyter_blocks")
        else ()
    )
    is_made_by_users = thing is kind and "__init__" in vars(kind) and name not in ("Node", "Run", "Context")
    return ["__init__"] * is_made_by_users + sorted(ONLY.get(name, own))


def public_api():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path + signature_of(thing)
            for member in members_of(name, thing):
                yield f"{path}.{member}{signature_of(getattr(thing, member, None))}"
    built_in = (block for block in jb.registry if block.is_built_in)
    for block in sorted(built_in, key=lambda block: block.name):
        yield f"{block.id} {block!r}"


def test_the_public_api_is_as_pinned():
    assert list(public_api()) == PINNED.read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in public_api()), encoding="utf-8")
