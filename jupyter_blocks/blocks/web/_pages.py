"""A web page as readable text."""

from __future__ import annotations

import contextlib
import re
from urllib.parse import urljoin

from bs4 import BeautifulSoup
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
    text = MarkdownConverter(heading_style="atx", escape_underscores=False, bullets="-").convert_soup(main)
    return re.sub(r"\n{3,}", "\n\n", text).strip()
