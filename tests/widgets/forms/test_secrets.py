"""A secret reaches `run()` whole, and is found nowhere else."""

import json
import subprocess
import sys

import keyring
import keyring.backend
import keyring.backends.fail
import nbformat
import pydantic
import pytest

import jupyter_blocks as jb
from tests.kernel import Kernel
from tests.widgets.helpers import alerts_in, graph_on, labelled, pick, press, type_into, words_of

MARKER = 'canary-<91f3>-é"d7'
LEAKY_BLOCK = """
import os, hashlib, ipywidgets, pandas as pd, jupyter_blocks as jb
from pydantic import BaseModel, SecretStr, field_validator

class Login(BaseModel):
    user: str = "ada"
    word: SecretStr

class LeakyBlock(jb.Block):
    class Input(jb.BlockSchemaInput):
        key: str = jb.SchemaField(secret=True)
        token: SecretStr = jb.SchemaField()
        login: Login = jb.SchemaField()
        more: dict[str, SecretStr] = jb.SchemaField()

        @field_validator("key")
        @classmethod
        def whole(cls, key):
            if key.endswith("!"):
                raise ValueError(f"{key} is no key")
            return key

    class Output(jb.BlockSchemaOutput):
        digest: str = jb.SchemaField()
        text: str = jb.SchemaField()
        table: pd.DataFrame = jb.SchemaField()
        tree: dict = jb.SchemaField()

    async def run(self, input_data, context, **kwargs):
        given = input_data
        secrets = [given.key, *(s.get_secret_value() for s in (given.token, given.login.word, given.more["a"]))]
        yield "digest", hashlib.sha256("".join(secrets).encode()).hexdigest()
        print(*secrets, given)
        context.log(str(secrets))
        yield "text", " ".join(secrets)
        yield "table", pd.DataFrame({secrets[0]: secrets})
        yield "tree", {secret: [secret] for secret in secrets}
        raise RuntimeError(f"refused {secrets}")
"""
USES = """
def inputs(end=""):
    secret = os.environ["MARKER"]
    return dict(key=secret + "1" + end, token=secret + "2", login={"word": secret + "3"}, more={"a": secret + "4"})

flow = jb.Flow.open("leaky.flow.json")
node = flow.add(LeakyBlock, "leaky", **inputs("!"))
form, editor = jb.BlockForm(node), jb.FlowEditor(flow)
display(form, editor, form.value, form.errors, node.values)
node.set(**inputs())
editor.children[1]._handle_custom_msg({"view": "", "command": {"type": "select", "nodes": ["leaky"]}}, [])
run = form.run(check=False)
whole = "".join(os.environ["MARKER"] + digit for digit in "1234")
assert run[node.outputs.digest] == hashlib.sha256(whole.encode()).hexdigest()
display(run, run.errors, run.logs, flow, node, flow.history())
print(repr(run), repr(form), run.errors[0].traceback, flow.to_python())
for panel in list(ipywidgets.widgets.widget._instances.values()):
    if "Inputs of each firing" in str(getattr(panel, "value", "")):
        panel.act("toggle", "")
"""


def test_no_message_to_the_browser_holds_a_secret(tmp_path, monkeypatch, blocks_home):
    monkeypatch.setenv("MARKER", MARKER)
    with Kernel(tmp_path) as kernel:
        cells = [kernel.run(LEAKY_BLOCK), kernel.run(USES), kernel.run("flow.run()", check=False)]
    sent = json.dumps([message["content"] for cell in cells for message in cell.messages], default=str)
    assert "refused" in cells[2].error
    assert "**********" in sent
    assert "canary-" not in sent
    for file in (*tmp_path.rglob("*.json"), *blocks_home.rglob("*.*")):
        assert b"canary-" not in file.read_bytes(), file


def test_an_executed_notebook_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKER", MARKER)
    cells = [nbformat.v4.new_code_cell(code) for code in (LEAKY_BLOCK, USES)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path := tmp_path / "leaky.ipynb")
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to=notebook", "--stdout", path]
    executed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "widget-state" in executed
    assert "refused" in executed
    assert "canary-" not in executed


class SignInBlock(jb.Block):
    class Input(jb.BlockSchemaInput):
        credentials: jb.CredentialsMetaInput = jb.CredentialsField()

    class Output(jb.BlockSchemaOutput):
        is_right: bool = jb.SchemaField()

    async def run(self, input_data, credentials, **kwargs):
        yield "is_right", credentials.get_secret_value() == MARKER


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get((service, username))

    def set_password(self, service, username, password):
        self.entries[service, username] = password

    def delete_password(self, service, username):
        del self.entries[service, username]


@pytest.fixture
def use_keyring(monkeypatch):
    def use(backend):
        monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
        return backend

    yield use
    for name in jb.credentials.names():
        jb.credentials.delete(name)


def enter_credential(form, place):
    pick(form, "Credentials", "Enter a new one…")
    type_into(form, "Name", "work")
    labelled(form, "Secret")[0]._handle_custom_msg({"view": "test", "text": MARKER}, [])
    pick(form, "Keep it in", place)
    press(form, "Keep")


def signs_in(form):
    return form.run()[form.outputs.is_right]


def test_a_credential_is_kept_in_the_keyring_and_picked_in_another_form(use_keyring):
    system = use_keyring(MemoryKeyring())
    enter_credential(jb.BlockForm(SignInBlock), "The system keyring")
    assert system.entries["jupyter_blocks", "work"] == MARKER
    form = jb.BlockForm(SignInBlock)
    pick(form, "Credentials", "work")
    assert signs_in(form)
    assert form.value == {"credentials": jb.credentials.get("work")}


def test_with_no_keyring_the_other_two_ways_work(use_keyring, monkeypatch):
    use_keyring(keyring.backends.fail.Keyring())
    form = jb.BlockForm(SignInBlock)
    pick(form, "Credentials", "Enter a new one…")
    assert "no system keyring" in words_of(form)
    assert len(labelled(form, "Keep it in")[0].options) == 1
    enter_credential(form, "This kernel only")
    assert signs_in(form)
    with pytest.raises(jb.BlocksError, match="no system keyring"):
        jb.credentials.set("other", MARKER, keyring=True)

    pick(form, "Credentials", "From an environment variable…")
    type_into(form, "Name of the variable", "WORK_KEY")
    form.run(check=False)
    assert "WORK_KEY is not set" in alerts_in(form)[0]
    monkeypatch.setenv("WORK_KEY", MARKER)
    assert signs_in(form)
    assert form.value == {"credentials": jb.credentials.env("WORK_KEY")}


class Account(pydantic.BaseModel):
    host: str = ""
    word: pydantic.SecretStr


@jb.block
def sign_in(key: pydantic.SecretStr, account: Account | None = None) -> int:
    return len(key.get_secret_value())


def test_an_input_wired_to_a_secret_field_is_a_secret(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    key, host, word = (
        flow.add(jb.registry.get("AgentShortTextInputBlock"), name, name=name) for name in ("key", "host", "word")
    )
    user = flow.add(sign_in, key=key.outputs.result, account={"host": host.outputs.result, "word": word.outputs.result})
    with pytest.warns(UserWarning, match="value: a secret"):
        key.set(value="first-7c1e", secret=False)
        word.set(value="second-7c1e")
        host.set(value="plain.example")
        texts = [flow.path.read_text(), flow.to_python(), str(graph_on(jb.FlowEditor(flow).children[1]))]
    for text in texts:
        assert "7c1e" not in text and "plain.example" in text
    assert flow.run()[user.outputs.result] == 10
    flow.remove(user)
    assert key.values["secret"]
    assert not key.set(secret=False, value="").values["secret"]


def test_an_input_becomes_a_secret_when_its_field_is_redefined_as_one():
    @jb.block
    def takes_key(key: str) -> int:
        return 1

    flow = jb.Flow()
    key = flow.add(jb.registry.get("AgentInputBlock"), name="key")
    flow.add(takes_key, key=key.outputs.result)
    assert not key.values.get("secret")

    @jb.block
    def takes_key(key: pydantic.SecretStr) -> int:
        return 1

    assert key.values["secret"]


def test_a_credential_that_is_not_kept_yet_says_so():
    form = jb.BlockForm(SignInBlock)
    pick(form, "Credentials", "Enter a new one…")
    labelled(form, "Secret")[0]._handle_custom_msg({"view": "test", "text": MARKER}, [])
    assert alerts_in(form) == []
    press(form, "Run")
    assert "press Keep" in alerts_in(form)[0]


def test_a_variable_is_named_as_in_a_shell_and_other_text_is_not_stored():
    flow = jb.Flow()
    form = jb.BlockForm(flow.add(SignInBlock))
    pick(form, "Credentials", "From an environment variable…")
    for text in ("$WORK_KEY", "${WORK_KEY}", "%WORK_KEY%", " $env:WORK_KEY"):
        type_into(form, "Name of the variable", text)
        assert form.value == {"credentials": jb.credentials.env("WORK_KEY")}
    type_into(form, "Name of the variable", MARKER)
    assert "only letters, digits" in form.errors["credentials"]
    assert "canary" not in flow.to_python()
