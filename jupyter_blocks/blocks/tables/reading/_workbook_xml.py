"""Keeping what Calamine would lose from a workbook's XML, by turning those cells into text before it reads them."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from ..._authoring import BlockExecutionError, tr
from .._shared.limits import MOST_DIGITS, check_width

MOST_CELLS = 10_000_000
MOST_UNPACKED_BYTES = 500_000_000

_CELL = re.compile(rb"<((?:\w+:)?)c\b([^<>]*)(?<!/)>(.*?)</\1c>", re.DOTALL)
_LONG_ID = rb"v>-?\d{%d,}<" % (MOST_DIGITS + 1)
_NO_RESULT = rb"(?:f>|f [^<>]*/>)(?:<[\w:]*v ?/>|<[\w:]*v></[\w:]*v>)?</[\w:]*c>"


def check_cells(height: int, width: int, unpacked_bytes: int = 0) -> None:
    check_width(width)
    if height * width > MOST_CELLS or unpacked_bytes > MOST_UNPACKED_BYTES:
        message = tr(
            "The workbook is over the limit of {cells} cells in a sheet or {most} MB unpacked: save the sheet as CSV.",
            cells=f"{MOST_CELLS:,}",
            most=MOST_UNPACKED_BYTES // 10**6,
        )
        raise BlockExecutionError(message)


def xlsx_sheets(archive: zipfile.ZipFile) -> dict[str, tuple[str, bool]] | None:
    """Each sheet's part of the archive and whether it is visible, by its name. None for an .ods file."""
    check_cells(0, 0, sum(part.file_size for part in archive.infolist()))
    if "content.xml" in archive.namelist():
        return None
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    parts = {link.get("Id"): link.get("Target", "") for link in links if link.get("Type", "").endswith("/worksheet")}
    return {
        sheet.get("name", ""): (
            posixpath.join("xl", parts[link]).lstrip("/"),
            sheet.get("state", "visible") == "visible",
        )
        for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in parts
    }


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[Element]:
    return list(ElementTree.fromstring(archive.read(part)).findall(path))


def prepared(data: bytes, title: str, log: Callable[[str], None]) -> bytes:
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = xlsx_sheets(archive)
        part = "content.xml" if sheets is None else sheets[title][0]
        xml = archive.read(part)
        if b"<!DOCTYPE" in xml:
            raise ValueError("a sheet declares entities")
        changed = _ods_sheets(xml, log) if sheets is None else _xlsx_sheet(xml, _padded_styles(archive))
        if changed == xml:
            return data
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, changed if name == part else archive.read(name))
        return file.getvalue()


def _ods_sheets(xml: bytes, log: Callable[[str], None]) -> bytes:
    if re.search(rb'number-rows-spanned="(?!1")', xml):
        log(tr("The workbook has merged cells. In an .ods file, only the first of their rows gets the value."))
    return xml.replace(b' office:string-value="" calcext:value-type="error"', b"")


def _padded_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """How many digits each style shows that pads with zeros, as for the postcode 00501."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    formats = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in formats}
    styles = [codes.get(each.get("numFmtId"), "") for each in _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")]
    return {b"%d" % number: len(code) for number, code in enumerate(styles) if re.fullmatch("00+", code)}


def _xlsx_sheet(xml: bytes, padded: dict[bytes, int]) -> bytes:
    # Calamine makes room for the whole rectangle at once, however few cells are in it.
    columns = set(re.findall(rb"""r=["']([A-Z]+)\d+["'][^<>]*+(?<!/)>""", xml))
    height = max(map(int, re.findall(rb"""r=["'][A-Z]+(\d+)["'][^<>]*+(?<!/)>""", xml)), default=0)
    numbers = (sum((code - 64) * 26**power for power, code in enumerate(reversed(each))) for each in columns)
    check_cells(height, max(numbers, default=0))

    def as_text(cell: re.Match[bytes]) -> bytes:
        prefix, attributes = cell[1], dict(re.findall(rb"""(\w+)=["']([^"']*)""", cell[2]))
        kind, value = attributes.get(b"t", b"n"), b"".join(re.findall(rb"v>([^<]+)<", cell[3])[:1])
        if kind == b"n" and re.search(_NO_RESULT, cell[0]):  # a formula whose result is empty text has the type "str"
            message = tr(
                "Cell {cell} has a formula that was never worked out: open the file in a spreadsheet program and "
                "save it.",
                cell=attributes.get(b"r", b"?").decode(),
            )
            raise BlockExecutionError(message)
        width = padded.get(attributes.get(b"s", b"0"), 0)
        if kind != b"e" and not (
            kind == b"n" and value.lstrip(b"-").isdigit() and (width or re.search(_LONG_ID, cell[3]))
        ):
            return cell[0]
        place = b' r="%b"' % attributes[b"r"] if b"r" in attributes else b""
        text = value.zfill(width) if kind == b"n" else value
        return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (prefix, place, prefix, text, prefix, prefix)

    has_any = padded or any(re.search(pattern, xml) for pattern in (rb"""t=["']e["']""", _LONG_ID, _NO_RESULT))
    return _CELL.sub(as_text, xml) if has_any else xml
