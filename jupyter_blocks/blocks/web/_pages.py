"""A web page as readable text."""

from __future__ import annotations

from collections.abc import Callable

from bs4.dammit import EncodingDetector

from .._authoring import BlockExecutionError, tr
from .._shared._http import Reply, public_url
from .._shared.sources import decode
from ._markdown import markdown_of


def text_of(reply: Reply, raw: bool, encoding: str, check: Callable[[], None]) -> str:
    url, kind = public_url(reply.url), reply.media_type
    if kind and not (kind.startswith("text/") or kind.endswith(("xml", "json"))):
        raise BlockExecutionError(tr("{url} is {type}, not a web page.", url=url, type=kind))
    declared = reply.charset or EncodingDetector.find_declared_encoding(reply.content, is_html=True)
    encoding = encoding.strip() or declared or "utf-8"
    try:
        text = decode(reply.content, encoding)
    except BlockExecutionError:
        raise BlockExecutionError(
            tr(
                "{url} is not written in {name}: enter its 'Encoding' under Advanced, such as windows-1252 or gbk.",
                url=url,
                name=encoding,
            )
        ) from None
    if not raw and "<" in text and (not kind or "html" in kind):
        try:
            text = markdown_of(text, str(reply.url.copy_with(username=None, password=None)), check)
        except RecursionError:
            raise BlockExecutionError(tr("The page is nested too deeply: take its raw content instead.")) from None
    if not text.strip():
        raise BlockExecutionError(tr("{url} has no text. It may need JavaScript, which is not run.", url=url))
    return text
