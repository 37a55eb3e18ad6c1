"""The text of a web page."""

import time

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks.helpers import failure, result

Page, Feed = blocks.ExtractWebsiteContentBlock, blocks.ReadRSSFeedBlock


PAGE = """<!doctype html><html><head><meta charset="gbk"><title>Site</title><style>p {}</style></head><body>
<nav>Menu</nav><main><h1>企鹅</h1><script>alert(1)</script><p>They <a href="dive">dive</a>.</p>
<p hidden>Unseen</p><ul><li>Adelie</li></ul></main><footer>Legal</footer></body></html>"""


def test_a_page_is_reduced_to_its_text(server):
    url = server.serve("/birds/", PAGE.encode("gbk"), Content_Type="text/html; charset=gbk")
    assert result(Page, url=url) == f"# 企鹅\n\nThey [dive]({url}dive).\n\n- Adelie"
    assert result(Page, url=url, raw_content=True) == PAGE


@pytest.mark.parametrize(
    ("start", "kind", "options"),
    [
        ('<meta charset="gbk">', "text/html", {}),
        ('<meta http-equiv="Content-Type" content="text/html; charset=GB2312">', "text/html", {}),
        ('<?xml version="1.0" encoding="gbk"?>', "application/xhtml+xml", {}),
        ('<meta charset="utf-8">', "text/html; charset=gbk", {}),
        ('<meta charset="utf-8">', "text/html; charset=utf-8", {"encoding": "gbk"}),
    ],
)
def test_the_encoding_is_the_users_then_the_servers_then_the_pages(server, start, kind, options):
    url = server.serve("/", f"{start}<p>企鹅".encode("gbk"), Content_Type=kind)
    assert result(Page, url=url, raw_content=True, **options) == f"{start}<p>企鹅"


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        (b"<body><script>draw()</script></body>", "text/html", "JavaScript"),
        (b"%PDF", "application/pdf", "application/pdf"),
        (b"<p>Troms\xf8", "text/html", "utf-8: enter its 'Encoding'"),
        (b"<div>" * 1500 + b"x", "text/html", "nested too deeply"),
    ],
    ids=range(4),
)
def test_a_page_without_readable_text_fails(server, content, kind, cause):
    assert cause in failure(Page, url=server.serve("/", content, Content_Type=kind))


def test_each_list_is_numbered_from_its_own_start(server):
    page = '<ol start="9"><li>a<ol><li>b</li><li>c</li></ol></li><li></li><li>d<br>e</li></ol><ol><li>f</li></ol>'
    text = result(Page, url=server.serve("/", page, Content_Type="text/html"))
    assert text == "9. a\n   1. b\n   2. c\n11. d  \n    e\n\n1. f"


def test_a_long_numbered_list_takes_about_as_long_as_one_with_bullets(server):
    def seconds(tag):
        url = server.serve(f"/{tag}", f"<{tag}>{'<li>item</li>' * 5000}</{tag}>", Content_Type="text/html")
        start = time.process_time()
        assert result(Page, url=url).count("item") == 5000
        return time.process_time() - start

    assert seconds("ul") * 5 > seconds("ol")


@pytest.mark.parametrize(
    ("start", "item", "last_lines"),
    [
        ("<ol>", "<li><b>a", "499. **a**\n500. **a**"),
        ("", "<p>a", "a\n\na"),
        ("<dl>", "<dt>a<dd>b", "\n\na\n:   b"),
        ("<table>", "<tr><td>a<td>b", "| a | b |\n| a | b |"),
        ("<table>", "<tbody><tr><td>a", "| a |\n| a |"),
        ("<table><thead>", "<tr><th>a", "| a |\n| a |"),
        ("<p>", "<img alt=a><script>b</script>", "aaaa"),
    ],
)
def test_long_pages_that_leave_out_end_tags(server, start, item, last_lines):
    text = result(Page, url=server.serve("/", start + item * 500, Content_Type="text/html"))
    assert text.endswith(last_lines)
    assert text.count("a") == 500
    assert text.count("| --- |\n") == start.count("<table>")


def test_nesting_up_to_the_limit_is_read(server):
    assert result(Page, url=server.serve("/", "<div>" * 300 + "x", Content_Type="text/html")) == "x"


def test_the_timeout_also_ends_the_reading(server):
    flow = jb.Flow()
    flow.add(Page, url=server.serve("/", "<p>a" * 2_000_000, Content_Type="text/html"), timeout=1)
    with pytest.raises(jb.BlocksError, match="reading it took over 1 s"):
        flow.run()
