"""A web page as readable text.

trafilatura and readability-lxml are not used: on a short page they keep the menu, and lose its links or its lists.
"""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from .._authoring import BlockExecutionError, tr
from .._shared._http import Reply, public_url
from .._shared.sources import decode

_NOT_CONTENT = (
    "head, title, script, style, noscript, template, svg, iframe, nav, aside, dialog, button, select, "
    "body > header, body > footer, [hidden], [aria-hidden=true], [role=navigation]"
)


def text_of(reply: Reply, *, raw: bool) -> str:
    url, kind = public_url(reply.url), reply.media_type
    if kind and not (kind.startswith("text/") or kind.endswith(("xml", "json"))):
        raise BlockExecutionError(tr("{url} is {type}, not a web page.", url=url, type=kind))
    encoding = reply.charset or EncodingDetector.find_declared_encoding(reply.content, is_html=True) or "utf-8"
    try:
        text = decode(reply.content, encoding)
    except BlockExecutionError:
        raise BlockExecutionError(
            tr("{url} is not written in {name}, nor says in what.", url=url, name=encoding)
        ) from None
    if not raw and "<" in text and (not kind or "html" in kind):
        try:
            text = _markdown(text, str(reply.url.copy_with(username=None, password=None)))
        except RecursionError:
            raise BlockExecutionError(tr("The page is nested too deeply: take its raw content instead.")) from None
    if not text.strip():
        raise BlockExecutionError(tr("{url} has no text. It may need JavaScript, which is not run.", url=url))
    return text


def _markdown(html: str, base: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for element in page.select(_NOT_CONTENT):
        if element.name != "head" or not element.find(["body", "p", "div"]):  # its end tag is optional
            element.extract()
    for image in page.select("img"):
        image.replace_with(str(image.get("alt", "")))
    for link in page.select("a[href]"):
        with contextlib.suppress(ValueError):
            link["href"] = urljoin(base, str(link["href"]))
    articles = page.select("article")
    mains = [*page.select("main, [role=main]"), *(articles if len(articles) == 1 else ())]
    main = next((each for each in mains if each.get_text(strip=True)), page)
    text = _Converter(heading_style="atx", escape_underscores=False, bullets="-").convert_soup(main)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


class _Converter(MarkdownConverter):
    """Numbers a list in linear time. markdownify by itself counts, for each item, all those before it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._items_seen: Counter[int] = Counter()  # by a list's id, as a tag's hash is that of all its text

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        parent = el.parent
        if parent is not None and parent.name == "ol":
            start = str(parent.get("start", ""))
            number = (int(start) if start.isdecimal() else 1) + self._items_seen[id(parent)]
            self._items_seen[id(parent)] += 1
            # The item is passed on as the only one of a list that starts at its number.
            el = Tag(name="li")
            Tag(name="ol", attrs={"start": str(number)}).append(el)
        return str(super().convert_li(el, text, parent_tags))  # type: ignore[misc]  # its stubs leave this method out
