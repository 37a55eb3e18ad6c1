"""The class form, its lifecycle, and `check_block`."""

import asyncio

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import Block, BlockSchemaInput, BlockSchemaOutput, SchemaField


class SentencesBlock(Block):
    """Splits a text.

    More words that are no part of the description.
    """

    class Input(BlockSchemaInput):
        text: str = SchemaField()
        mark: str = SchemaField(default=".")

    class Output(BlockSchemaOutput):
        sentence: str = SchemaField()

    async def run(self, input_data, **kwargs):
        for part in input_data.text.split(input_data.mark):
            yield "sentence", part


class ScriptedBlock(SentencesBlock):
    """Yields or raises what it is told to, and notes each step."""

    def __init__(self, *script, **options):
        super().__init__(**options)
        self.script, self.steps = script, []

    def setup(self):
        self.steps.append("setup")

    def run(self, input_data, *, context):
        self.steps.append(f"run {input_data.text}")
        for entry in self.script:
            if isinstance(entry, BaseException):
                raise entry
            yield entry

    async def after_run(self):
        self.steps.append("after")


def gather(block, seen, **inputs):
    async def go():
        async for entry in block.execute(inputs):
            seen.append(entry)

    asyncio.run(go())
    return seen


def test_a_call_gives_last_values_and_execute_gives_all():
    assert SentencesBlock()(text="a.b", mark=...) == {"sentence": "b"}
    assert gather(SentencesBlock(), [], text="a.b") == [("sentence", "a"), ("sentence", "b")]
    assert SentencesBlock().info() == ("Sentences", "Splits a text.")


def test_the_lifecycle_sets_up_once_and_only_for_valid_approved_inputs():
    block = ScriptedBlock(is_sensitive_action=True)
    for inputs, cause in [
        ({"text": 1, "approve": True}, "text: Must be text"),
        ({"txet": "a"}, "Did you mean 'text'"),
        ({"text": "a"}, "needs approval"),
        ({"text": "a", "approve": lambda review: False}, "Rejected"),
    ]:
        with pytest.raises(jb.BlockExecutionError, match=cause):
            block(**inputs)
    assert block.steps == []
    block(text="a", approve=True)
    block(text="b", approve=lambda review: {"text": "edited"})
    assert block.steps == ["setup", "run a", "after", "run edited", "after"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (("error", "It broke"), "^It broke$"),
        (ValueError("It broke"), "^It broke$"),
        (KeyError("name"), "^KeyError: 'name'$"),
        (SystemExit(), "^SystemExit$"),
        (FileNotFoundError(2, "No such file", "a.csv"), "^No such file: a.csv$"),
        (("sentence", 1), "'sentence' should be str, but the block gave int"),
        (("sentense", "x"), "Did you mean 'sentence'"),
        ("sentence", "must yield pairs"),
    ],
)
def test_a_failure_ends_the_firing_and_earlier_outputs_stand(entry, message):
    block, seen = ScriptedBlock(("sentence", "first"), entry, ("sentence", "never")), []
    with pytest.raises(jb.BlockExecutionError, match=message) as raised:
        gather(block, seen, text="a")
    assert (seen, block.steps[-1]) == ([("sentence", "first")], "after")
    assert raised.value.__cause__ is (entry if isinstance(entry, BaseException) else None)


def test_a_block_that_says_it_does_not_stream_may_not():
    with pytest.raises(jb.BlockExecutionError, match="twice"):
        ScriptedBlock(("sentence", "a"), ("sentence", "b"), streams=False)(text="")


def test_a_failed_setup_is_tried_again():
    class FlakyBlock(SentencesBlock):
        tries = 0

        async def setup(self):
            self.tries += 1
            if self.tries == 1:
                raise OSError("not yet")

    block = FlakyBlock()
    with pytest.raises(jb.BlockExecutionError, match="not yet"):
        block(text="a")
    assert (block(text="a"), block(text="b"), block.tries) == ({"sentence": "a"}, {"sentence": "b"}, 2)


def test_a_run_that_returns_is_told_to_yield():
    class ReturningBlock(SentencesBlock):
        async def run(self, input_data, **kwargs):
            return "sentence", "a"

    with pytest.raises(jb.BlockExecutionError, match="must yield its outputs"):
        ReturningBlock()(text="a")


def test_a_waiting_call_on_the_engines_thread_raises_instead_of_hanging():
    class NestedBlock(SentencesBlock):
        async def run(self, input_data, **kwargs):
            yield "sentence", SentencesBlock()(text="a")["sentence"]

    with pytest.raises(jb.BlockExecutionError, match="engine's own thread"):
        NestedBlock()(text="a")


def test_bad_options_are_refused():
    with pytest.raises(jb.BlocksError, match=r'not a UUID.*id="[-0-9a-f]{36}"'):
        SentencesBlock(id="one")
    with pytest.raises(jb.BlocksError, match="Did you mean 'writes_files'"):
        SentencesBlock(effects={"write_files"})


@pytest.mark.parametrize(
    ("expected", "complaint"),
    [
        ([("sentence", "a"), ("sentence", str)], None),
        ([("sentence", str.islower), ("sentence", "b")], None),
        ([("sentence", "a"), ("sentence", "c")], "output 2 should be sentence='c', but is sentence='b'"),
        ([("sentence", int), ("sentence", "b")], "output 1"),
        ([("sentence", str.isupper), ("sentence", "b")], "output 1"),
        (("sentence", "a"), "also yielded sentence='b'"),
        ([("sentence", str)] * 3, "ended without"),
        (None, "has no example"),
    ],
)
def test_check_block(expected, complaint):
    block = SentencesBlock(test_input={"text": "a.b"}, test_output=expected)
    if complaint is None:
        jb.check_block(block)
    else:
        with pytest.raises(AssertionError, match=complaint):
            jb.check_block(block)


def test_check_block_uses_mocks_and_credentials_and_leaves_the_block_as_it_was():
    class FetchBlock(Block):
        class Input(BlockSchemaInput):
            credentials: jb.CredentialsMetaInput = jb.CredentialsField()

        class Output(BlockSchemaOutput):
            table: pd.DataFrame = SchemaField()

        async def fetch(self, key):
            raise ConnectionError

        async def run(self, input_data, *, credentials, **kwargs):
            yield "table", await self.fetch(credentials)

    block = FetchBlock(
        test_input={},
        test_output=("table", pd.DataFrame({"length": [8]})),
        test_credentials="stand-in",
        test_mock={"fetch": lambda key: pd.DataFrame({"length": [len(key)]})},
        is_sensitive_action=True,
    )
    jb.check_block(block)
    assert block.fetch.__func__ is FetchBlock.fetch
