"""The blocks for text, beyond their own examples."""

import pytest

from jupyter_blocks import blocks as b
from tests.blocks.helpers import failure, outputs


@pytest.mark.parametrize(
    ("block", "inputs", "expected"),
    [
        (b.TextSplitBlock, {"text": "a, b,", "delimiter": ",", "strip": False}, {"texts": ["a", " b", ""]}),
        (
            b.CodeExtractionBlock,
            {"text": "```JSON\r\n{}\r\n```\n```go\nx\n```"},
            {"json_code": "{}", "remaining_text": "```go\nx\n```"},
        ),
        (b.CodeExtractionBlock, {"text": "````md\n```py\nx\n```\n````"}, {"markdown": "```py\nx\n```"}),
    ],
)
def test_results(block, inputs, expected):
    assert outputs(block, **inputs) == list(expected.items())


@pytest.mark.parametrize(
    ("block", "inputs", "cause"),
    [
        (b.TextReplaceBlock, {"text": "a", "old": "", "new": "b"}, "old:"),
    ],
)
def test_what_would_be_a_quiet_wrong_result_fails(block, inputs, cause):
    assert cause in failure(block, **inputs)
