"""Writes docs/reference.md from the built-in blocks: python -m tests.blocks.reference"""

from pathlib import Path
from typing import get_args

from pydantic import BaseModel

import jupyter_blocks as jb
from jupyter_blocks.core.types.annotations import is_literal, type_name

PATH = Path(__file__).parents[2] / "docs" / "reference.md"
INTRODUCTION = """# Block reference

Every built-in block, as `jupyter_blocks.blocks.<Name>`. Each also has the output `error`. An input without a default is
required. This page is generated: after changing a block, run `python -m tests.blocks.reference`."""


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def type_of(pin):
    if is_literal(pin.annotation):
        return ", ".join(f"`{choice}`" for choice in get_args(pin.annotation))
    return f"`{type_name(pin.annotation)}`" + (", gathers" if pin.reducer else "")


def default_of(pin):
    default = pin.default()
    if isinstance(default, BaseModel):
        default = default.model_dump()
    return "" if pin.required else f"`{default!r}`"


def section(block):
    traits = {
        "Streams.": block.streams,
        "Its outputs are static.": block.static_output,
        "May reach the network.": "network" in block.effects,
        "Writes files.": "writes_files" in block.effects,
        "An edit never starts it.": not block.auto_run or block.may_need_review,
    }
    outputs = [pin for pin in block.output_pins.values() if pin.name != "error"]
    return [
        f"### {block.name}",
        "",
        " ".join([block.description, *(text for text, holds in traits.items() if holds), f"Id `{block.id}`."]),
        "",
        row("Pin", "Type", "Default", "Meaning"),
        "|---|---|---|---|",
        *(row(f"`{pin.name}`", type_of(pin), default_of(pin), pin.description) for pin in block.input_pins.values()),
        *(row(f"→ `{pin.name}`", type_of(pin), "", pin.description) for pin in outputs),
        "",
    ]


def reference():
    built_in = sorted(
        (each for each in jb.registry if each.is_built_in), key=lambda each: (not each.is_common, each.name)
    )
    groups = {
        kind.value: found for kind in jb.BlockCategory if (found := [b for b in built_in if kind in b.categories])
    }
    lines = [INTRODUCTION, "", row("Category", "Blocks, the common ones first"), "|---|---|"]
    for title, group in groups.items():
        lines.append(row(title, ", ".join(f"[{each.info('en').name}](#{each.name.lower()})" for each in group)))
    lines.append("")
    for title, group in groups.items():
        lines += [f"## {title}", "", *(line for each in group for line in section(each))]
    return "\n".join(lines)


if __name__ == "__main__":
    PATH.write_text(reference(), "utf-8")
