"""The text of a web page."""

import time

import pytest

from jupyter_blocks import blocks
from tests.blocks.helpers import failure, result

Page, Feed = blocks.ExtractWebsiteContentBlock, blocks.ReadRSSFeedBlock


PAGE = """<!doctype html><html><head><meta charset="gbk"><title>Site</title><style>p {}</style></head><body>
<nav>Menu</nav><main><h1>企鹅</h1><script>alert(1)</script><p>They <a href="dive">dive</a>.</p>
<p hidden>Unseen</p><ul><li>Adelie</li></ul></main><footer>Legal</footer></body></html>"""


def test_a_page_is_reduced_to_its_text(server):
    url = server.serve("/birds/", PAGE.encode("gbk"), Content_Type="text/html")
    assert result(Page, url=url) == f"# 企鹅\n\nThey [dive]({url}dive).\n\n- Adelie"
    assert result(Page, url=url, raw_content=True) == PAGE


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        (b"<body><script>draw()</script></body>", "text/html", "JavaScript"),
        (b"%PDF", "application/pdf", "application/pdf"),
        (b"<p>Troms\xf8", "text/html", "utf-8"),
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
