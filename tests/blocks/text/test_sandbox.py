"""Templates, patterns and XML from someone else's flow can neither reach Python nor hang the kernel."""

import dataclasses
import datetime
import sys
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks.helpers import failure, outputs, result

Fill, Extract = blocks.FillTextTemplateBlock, blocks.ExtractTextInformationBlock


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("jupyter_blocks.blocks.text._sandbox.MOST_SECONDS", 0.3)


@dataclasses.dataclass
class Bird:
    name: str


@pytest.mark.parametrize(
    ("template", "value", "text"),
    [
        ("{{ x }}|{{ unknown }}|{x}\n", "<b>", "<b>||{x}\n"),
        ("{{ x }}", "{{ 1 + 1 }}", "{{ 1 + 1 }}"),
        ("{{ x.name }}", Bird("企鹅"), "企鹅"),
        ("{{ x.strftime('%d.%m.%Y') }}", datetime.date(2026, 1, 31), "31.01.2026"),
        ("{{ x | tojson }}", {"city": "Tromsø"}, '{"city": "Tromsø"}'),
        (
            "{% for r in x %}{{ r.kg }} {{ r.day.year }};{% endfor %}",
            pd.DataFrame({"kg": [3], "day": pd.to_datetime(["2026-01-31"])}),
            "3 2026;",
        ),
        ("{% set all = [] %}{% for n in x %}{{ all.append(n) or '' }}{% endfor %}{{ all | sum }}", [1, 2], "3"),
    ],
)
def test_templates(template, value, text):
    assert result(Fill, format=template, values={"x": value}) == text


def test_html_is_escaped_if_asked():
    assert result(Fill, format="<p>{{ x }}", values={"x": "<b>"}, escape_html=True) == "<p>&lt;b&gt;"


@pytest.mark.parametrize(
    "template",
    [
        "{{ ''.__class__ }}",
        "{{ cycler.__init__.__globals__ }}",
        "{{ path.unlink() }}",
        "{{ table.to_csv('made.csv') }}",
        "{{ function() }}",
        "{% include 'kept.txt' %}",
    ],
)
def test_a_template_cannot_reach_python(template):
    (path := Path("kept.txt")).write_text("kept")
    values = {"path": path, "table": pd.DataFrame({"a": [1]}), "function": path.unlink}
    assert "template" in failure(Fill, format=template, values=values)
    assert list(Path().iterdir()) == [path]


@pytest.mark.parametrize(
    "template",
    ["{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "{{ 9 ** (9 ** 9) }}"],
)
def test_an_endless_template_is_stopped_and_the_next_one_works(impatient, template):
    assert "stopped after 0.3 s" in failure(Fill, format=template)
    assert result(Fill, format="{{ 1 + 1 }}") == "2"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
@pytest.mark.parametrize(
    "template", ["{{ 'a' * 2 * 10**9 }}", "{% for a in range(9999) %}{{ 'a' | center(a * 99) }}{% endfor %}"]
)
def test_a_huge_template_is_refused(template):
    assert "too much text" in failure(Fill, format=template)


def test_a_mistake_in_a_template_is_a_failure_with_its_line():
    assert "line 2" in failure(Fill, format="fine\n{{ x + }}")
    assert "line 1" in failure(blocks.AgentOutputBlock, name="x", value=1, format="{% if %}")


def test_a_slow_pattern_fails_while_other_nodes_go_on(impatient):
    flow = jb.Flow()
    flow.add(blocks.MatchTextPatternBlock, "slow", text="a" * 60 + "!", match="(a+)+$")
    quick = flow.add(Extract, text="a1", pattern=r"\d")
    run = flow.run(check=False)
    assert [(error.node_id, "was stopped" in error.message) for error in run.errors] == [("slow", True)]
    assert run[quick.outputs.positive] == "1"


def test_patterns():
    nothing = [("negative", "abc"), ("matched_results", []), ("matched_count", 0)]
    assert outputs(Extract, text="abc", pattern="B") == nothing
    assert outputs(Extract, text="abc b", pattern="B", case_sensitive=False)[1] == ("matched_results", ["b"])
    assert outputs(Extract, text={"名": 7}, pattern=r'"名": (\d)', group=1)[0] == ("positive", "7")
    assert outputs(Extract, text="a\nb", pattern="a.b", dot_all=False)[0][0] == "negative"
    assert "mistake" in failure(Extract, text="a", pattern="(")
    assert "no group 2" in failure(Extract, text="a", pattern="(a)", group=2)
    assert "more than 100,000" in failure(Extract, text="a" * 100_001, pattern="a", find_all=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><r>&b;</r>', "entities"),
        ('<!DOCTYPE r [<!ENTITY a SYSTEM "kept.txt">]><r>&a;</r>', "entities"),
        ("<r>\n<a></b></r>", "line 2"),
        ("Here: <r/>", "line 1"),
        ('<r><a id="1"/></r>', "<a> has attributes"),
        ("<r>lost<a/></r>", "would be lost"),
        ("<a>" * 5000 + "</a>" * 5000, "too deeply"),
    ],
    ids=range(7),
)
def test_xml_that_cannot_be_read_whole_fails(text, cause):
    assert cause in failure(blocks.XMLParserBlock, input_xml=text)


def test_loose_xml_is_read():
    text = "<r><a>1 < 2 & 3 &amp; 4</a><b><![CDATA[x & <y>]]></b><c/></r>"
    assert result(blocks.XMLParserBlock, input_xml=text) == {"r": {"a": "1 < 2 & 3 & 4", "b": "x & <y>", "c": ""}}
