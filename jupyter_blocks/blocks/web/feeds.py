"""A block that reads news feeds."""

from __future__ import annotations

import asyncio
import datetime
import io
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from typing_extensions import TypedDict

from .._authoring import (
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from .requests import DownloadingBase, WebLimits

if TYPE_CHECKING:
    from .._shared._http import Reply


class RSSEntry(TypedDict):
    title: str
    link: str
    description: str
    pub_date: datetime.datetime | None
    author: str
    categories: list[str]


class _FeedInput(BlockSchemaInput):
    rss_url: str = SchemaField(title="URL", description="The address of an RSS or Atom feed")
    time_period: int = SchemaField(
        default=1440, ge=0, description="Take entries of the last so many minutes", advanced=False
    )
    run_continuously: bool = SchemaField(
        default=True, description="Read the feed again and again, until the run is stopped", advanced=False
    )
    polling_rate: int = SchemaField(default=600, ge=0, description="Seconds between two readings")


class ReadRSSFeedBlock(DownloadingBase):
    """Reads the recent entries of a news feed."""

    class Input(WebLimits, _FeedInput):
        pass

    class Output(BlockSchemaOutput):
        entry: RSSEntry = SchemaField(description="Each entry in turn")
        entries: list[RSSEntry] = SchemaField(description="All the entries of one reading")

    def __init__(self) -> None:
        super().__init__(
            id="5ebe6768-8e5d-41e3-9134-1c7bd89a8d52",
            example_answer='<rss version="2.0"><channel><item><title>Puffins return</title></item></channel></rss>',
            test_input={"rss_url": "https://example.com/feed", "run_continuously": False},
            test_output=[("entry", lambda entry: entry["title"] == "Puffins return"), ("entries", list)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        while True:
            reply = await self.download(input_data.rss_url, input_data, kwargs["context"])
            entries = await self.read(partial(_recent_entries, reply, input_data.time_period), input_data)
            for entry in entries:
                yield "entry", entry
            yield "entries", entries
            if not input_data.run_continuously:
                return
            await asyncio.sleep(max(input_data.polling_rate, 1))


def _recent_entries(reply: Reply, minutes: int, check: Callable[[], None]) -> list[RSSEntry]:
    import feedparser

    from .._shared._http import public_url

    headers = {"content-type": f"application/xml; charset={reply.charset}" if reply.charset else "application/xml"}
    if b"<!ENTITY" in feedparser.encodings.convert_to_utf8(headers, reply.content, {}):
        raise BlockExecutionError(tr("The XML declares entities, which are never expanded."))
    headers["content-location"] = public_url(reply.url)
    check()  # the parser itself cannot be interrupted
    feed = feedparser.parse(io.BytesIO(reply.content), response_headers=headers)  # bytes may be taken for a file's name
    if not feed.get("version") or (feed.bozo and not feed.entries):
        raise BlockExecutionError(tr("{url} is not an RSS or Atom feed, or is damaged.", url=public_url(reply.url)))
    now = datetime.datetime.now(datetime.UTC)
    entries = map(_entry, feed.entries)
    return [each for each in entries if not each["pub_date"] or (now - each["pub_date"]).total_seconds() < minutes * 60]


def _entry(item: Any) -> RSSEntry:
    moment = item.get("published_parsed") or dict.get(item, "updated_parsed")  # the item's own `get` would warn
    year, month, day, hour, minute, second = moment[:6] if moment else (0,) * 6
    return RSSEntry(
        title=item.get("title", ""),
        link=item.get("link", ""),
        description=item.get("summary", ""),
        pub_date=datetime.datetime(year, month, day, hour, minute, second, tzinfo=datetime.UTC) if year else None,
        author=item.get("author", ""),
        categories=[tag["term"] for tag in item.get("tags", []) if tag.get("term")],
    )
