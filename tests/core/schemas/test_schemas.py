"""Fields and schemas."""

import json

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import BlockSchemaInput, BlockSchemaOutput, CredentialsField, CredentialsMetaInput, SchemaField


class Input(BlockSchemaInput):
    text: str = SchemaField(description="Words", placeholder="Paste", advanced=True)
    mark: str = SchemaField(default=".", depends_on=["text"])
    times: int = SchemaField(default=2, ge=1, advanced=False)
    tags: list[str] = SchemaField(default_factory=list, hidden=True, json_schema_extra={"x-own": 1})
    key: str = SchemaField(default="default-secret", secret=True, min_length=12)
    table: pd.DataFrame | None = SchemaField(default=None)
    dots: str = SchemaField(..., format="long-text")


def test_a_field_is_advanced_if_it_has_a_default_and_does_not_say_otherwise():
    fields = Input.jsonschema()["properties"]
    assert [name for name, field in fields.items() if not field["advanced"]] == ["text", "times", "dots"]
    assert Input.jsonschema()["required"] == ["text", "dots"]


def test_the_json_schema_has_the_options_but_no_secret():
    fields = Input.jsonschema()["properties"]
    assert (fields["text"]["placeholder"], fields["mark"]["depends_on"], fields["times"]["minimum"]) == (
        "Paste",
        ["text"],
        1,
    )
    assert (fields["tags"]["hidden"], fields["tags"]["x-own"], fields["key"]["secret"]) == (True, 1, True)
    assert "default-secret" not in json.dumps(Input.jsonschema(), allow_nan=False)


def test_validate_data_names_each_field_at_fault_and_quotes_no_value():
    assert Input.validate_data({"text": "", "dots": "", "table": pd.DataFrame()}) is None
    message = Input.validate_data({"times": 0, "dots": "", "key": "too-short", "table": []})
    assert [name for name in Input.model_fields if f"{name}:" in message] == ["text", "times", "key", "table"]
    assert "too-short" not in message


def test_an_output_brings_the_error_pin():
    assert BlockSchemaOutput.jsonschema()["properties"]["error"]["type"] == "string"


def test_a_misspelled_option_is_refused():
    with pytest.raises(jb.BlocksError, match="Did you mean 'description'"):
        SchemaField(descripton="x")
    with pytest.raises(jb.BlocksError, match="Did you mean 'text'"):

        class Wrong(BlockSchemaInput):
            text: str = SchemaField(depends_on=["txet"])


@pytest.mark.parametrize(
    ("name", "annotation", "is_allowed"),
    [
        ("credentials", CredentialsMetaInput, True),
        ("mail_credentials", CredentialsMetaInput | None, True),
        ("credentials", str, False),
        ("mail_credentials", dict, False),
        ("key", CredentialsMetaInput, False),
    ],
)
def test_credentials_are_named_so_exactly_when_typed_so(name, annotation, is_allowed):
    def create():
        return type("Input", (BlockSchemaInput,), {"__annotations__": {name: annotation}, name: CredentialsField()})

    if is_allowed:
        assert list(create().model_fields) == [name]
    else:
        with pytest.raises(jb.BlocksError, match=name):
            create()
