"""RSS and Atom feeds."""

import email
import email.utils
import time
from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks.helpers import failure, outputs

Page, Feed = blocks.ExtractWebsiteContentBlock, blocks.ReadRSSFeedBlock


def feed(*ages):
    items = (
        f"<item><title>{age} min &amp; more</title><link>/{age}</link><category>birds</category>"
        f"<pubDate>{email.utils.formatdate(time.time() - age * 60)}</pubDate></item>"
        for age in ages
    )
    return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def test_a_feed_gives_its_recent_entries(server):
    url = server.serve("/feed", feed(5, 500))
    (_, entry), last = outputs(Feed, rss_url=url, time_period=60, run_continuously=False)
    assert last == ("entries", [entry])
    assert (entry["title"], entry["link"], entry["categories"]) == (
        "5 min & more",
        f"http://{server.host}/5",
        ["birds"],
    )


def test_a_feed_is_polled_until_a_fetch_fails(server):
    server.serve("/feed", feed(5))
    flow = jb.Flow()
    node = flow.add(Feed, rss_url=server.serve("/feed", status=500), polling_rate=0)
    run = flow.run(check=False)
    assert len(run.values(node.outputs.entry)) == 1
    assert "500" in run.errors[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_feeds_entities_are_not_expanded(server, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE rss [\n<!ENTITY a "aaaa">\n]>{feed(5)}'
    assert "entities" in failure(Feed, rss_url=server.serve("/", text.encode(encoding)), run_continuously=False)


def test_what_is_no_feed_fails(server):
    Path("local.xml").write_text(feed(5))
    for number, content in enumerate(["<html><p>Moved", "", "local.xml"]):
        assert "not an RSS" in failure(Feed, rss_url=server.serve(f"/{number}", content), run_continuously=False)
