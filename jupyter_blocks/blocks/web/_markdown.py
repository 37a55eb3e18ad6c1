"""HTML as Markdown, in time that grows with the page's length and no faster.

trafilatura and readability-lxml are not used: on a short page they keep the menu, and lose its links or its lists.
"""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

DEEPEST = 500  # no deeper page could be converted: markdownify takes two or three of Python's 1,000 frames a level

_NOT_CONTENT = (
    "head, title, script, style, noscript, template, svg, iframe, nav, aside, dialog, button, select, "
    "body > header, body > footer, [hidden], [aria-hidden=true], [role=navigation]"
)
_CELLS = {"td", "th"}
_ROW_GROUPS = {"thead", "tbody", "tfoot"}
_BLOCKS = "address article blockquote div dl figure form h1 h2 h3 h4 h5 h6 hr main ol p pre section table ul"
# For a start tag: the open elements that it ends, and those beyond which it does not look.
_IMPLIED_ENDS: dict[str, tuple[set[str], set[str]]] = {
    **dict.fromkeys(_BLOCKS.split(), ({"p"}, {"table", "button", "template", *_CELLS})),
    "li": ({"li"}, {"ul", "ol", "menu", "table"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    "option": ({"option"}, {"select", "datalist"}),
    **dict.fromkeys(_CELLS, (_CELLS, {"tr", "table"})),
    "tr": ({"tr"}, {"table"}),
    **dict.fromkeys(_ROW_GROUPS, ({"tr", *_ROW_GROUPS}, {"table"})),
}


def markdown_of(html: str, base: str, check: Callable[[], None]) -> str:
    """The page's main text. `check` is called at each element, and may raise to end the work."""
    page = _Page(html, check)
    # A head whose end tag is left out holds the body.
    unseen = [each for each in page.select(_NOT_CONTENT) if each.name != "head" or not each.find(["body", "p", "div"])]
    _replace([(each, "") for each in unseen])
    _replace([(image, str(image.get("alt", ""))) for image in page.select("img")])
    for link in page.select("a[href]"):
        with contextlib.suppress(ValueError):
            link["href"] = urljoin(base, str(link["href"]))
    for table in page.select("table"):
        _merge_row_groups(table)
    articles = page.select("article")
    mains = [*page.select("main, [role=main]"), *(articles if len(articles) == 1 else ())]
    main = next((each for each in mains if each.get_text(strip=True)), page)
    text = _Converter(check, heading_style="atx", escape_underscores=False, bullets="-").convert_soup(main)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


class _Page(BeautifulSoup):
    """Supplies the end tags that HTML lets a page leave out. Python's parser would put each item inside the last."""

    def __init__(self, html: str, check: Callable[[], None]) -> None:
        self._check = check
        super().__init__(html, "html.parser")

    def handle_starttag(self, name: str, *args: Any, **kwargs: Any) -> Tag | None:
        self._check()
        ended, bounds = _IMPLIED_ENDS.get(name, ((), ()))
        for element in self.tagStack[::-1] if ended else ():
            if element.name in bounds:
                break
            if element.name in ended:
                self.handle_endtag(element.name)
        if len(self.tagStack) > DEEPEST:
            raise RecursionError
        return super().handle_starttag(name, *args, **kwargs)


def _replace(replacements: list[tuple[Tag, str]]) -> None:
    """Put texts in the place of elements. One by one, each would be searched for among all its siblings."""
    texts = {id(element): text for element, text in replacements}  # by id, as a tag's hash is that of all its text
    parents = {id(element.parent): element.parent for element, _ in replacements if element.parent is not None}
    for parent in parents.values():
        children = [texts.get(id(child), child) for child in parent.contents]
        parent.clear()
        parent.extend([child for child in children if child != ""])


def _merge_row_groups(table: Tag) -> None:
    """Leave one body. markdownify searches the table again for each body, and a head again for each of its rows."""
    groups = [child for child in table.children if isinstance(child, Tag) and child.name in _ROW_GROUPS]
    bodies = [group for group in groups if group.name != "thead" or len(group.select("tr")) > 1]
    if bodies:
        bodies[0].name = "tbody"
        for body in bodies[1:]:
            bodies[0].extend(list(body.contents))


class _Converter(MarkdownConverter):
    """Numbers a list in linear time. markdownify by itself counts, for each item, all those before it."""

    def __init__(self, check: Callable[[], None], **options: Any) -> None:
        super().__init__(**options)
        self._check = check
        self._items_seen: Counter[int] = Counter()  # by a list's id

    def get_conv_fn_cached(self, tag_name: str) -> Any:
        self._check()  # here and not in `process_tag`, where it would cost a frame for each level
        return super().get_conv_fn_cached(tag_name)  # type: ignore[misc]  # its stubs leave this method out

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
