"""Credentials in a real Secret Service. It has a bus and a home of its own, so the user's keyring is out of reach."""

import contextlib
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.keyring

SECRET = "hush-pässword-密码"
# With no folder of services, the bus starts nothing by itself: no second keyring, and no window that asks to unlock.
BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
PRELUDE = """
import sys, jupyter_blocks as jb

class Reveal(jb.Block):
    class Input(jb.BlockSchemaInput):
        credentials: jb.CredentialsMetaInput = jb.CredentialsField()

    class Output(jb.BlockSchemaOutput):
        reversed: str = jb.SchemaField()

    def __init__(self):
        super().__init__(id="5d0b7e1c-3a94-4f62-8c17-e2b9a6d4f035")

    def run(self, input_data, *, credentials, **kwargs):
        yield "reversed", credentials[::-1]

def read(name):
    flow = jb.Flow()
    node = flow.add(Reveal, credentials=jb.CredentialsMetaInput(name=name))
    return flow.run()[node.outputs.reversed][::-1]

def attempt(function, *arguments, **keywords):
    try:
        print(function(*arguments, **keywords), flush=True)
    except jb.BlocksError as error:
        print(str(error).splitlines()[-1].strip(), flush=True)
"""


class Desktop:
    def __init__(self, home):
        self.home = home
        folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), str(home))
        inherited = {name: os.environ[name] for name in ("PATH", "JUPYTER_BLOCKS_HOME")}
        self.environment = {
            **inherited,
            **folders,
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/bus",
            "PYTHONUTF8": "1",
        }
        self.processes = contextlib.ExitStack()
        self._keyring = None

    def start(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(command, env=self.environment, encoding="utf-8", **pipes)
        self.processes.enter_context(process)
        self.processes.callback(process.terminate)
        return process

    def start_bus(self):
        (self.home / "bus.conf").write_text(BUS.format(socket=self.home / "bus"))
        bus = self.start("dbus-daemon", "--nofork", "--print-address", f"--config-file={self.home}/bus.conf")
        assert bus.stdout.readline().startswith("unix:")

    def log_in(self, *, unlock=True):
        from jeepney.bus_messages import message_bus
        from jeepney.io.blocking import open_dbus_connection

        options = ["--foreground", "--components=secrets", *["--unlock"] * unlock]
        self._keyring = self.start("gnome-keyring-daemon", *options)
        with self._keyring.stdin as password:
            password.write("login password" * unlock)
        deadline = time.monotonic() + 30
        with open_dbus_connection(self.environment["DBUS_SESSION_BUS_ADDRESS"]) as bus:
            while not bus.send_and_get_reply(message_bus.NameHasOwner("org.freedesktop.secrets")).body[0]:
                assert time.monotonic() < deadline, "gnome-keyring did not come up"
                time.sleep(0.02)

    def log_out(self):
        self._keyring.terminate()
        self._keyring.wait()

    def kernel(self, code):
        return self.start(sys.executable, "-c", PRELUDE + textwrap.dedent(code))

    def run(self, code):
        """The lines that the code prints, in a process of its own."""
        return lines_of(self.kernel(code))


def lines_of(kernel):
    printed, _ = kernel.communicate(timeout=60)
    assert kernel.returncode == 0
    return printed.splitlines()


@pytest.fixture
def desktop():
    with tempfile.TemporaryDirectory() as home:  # pytest's own folders are too long for a socket's path
        desktop = Desktop(Path(home))
        with desktop.processes:
            desktop.start_bus()
            desktop.log_in()
            yield desktop


def test_a_credential_is_kept_read_and_removed(desktop, blocks_home):
    assert desktop.run(f"""
        import keyring
        print(type(keyring.get_keyring()).__module__)
        jb.credentials.set("api", "an earlier one", keyring=True)
        jb.credentials.set("api", {SECRET!r}, keyring=True)
        jb.credentials.set("天气", "another", keyring=True)
        jb.credentials.set("passing", "only in this kernel")
    """) == ["keyring.backends.SecretService"]
    desktop.log_out()
    files = [path for folder in (desktop.home, blocks_home) for path in folder.rglob("*") if path.is_file()]
    assert "login.keyring" in {path.name for path in files}
    assert not any(b"hush" in path.read_bytes() for path in files)

    desktop.log_in()
    assert desktop.run("""
        print(*jb.credentials.names(), read("api"))
        jb.credentials.delete("api")
    """) == [f"api 天气 {SECRET}"]
    left, gone = desktop.run("""
        import keyring
        print(*jb.credentials.names(), read("天气"), keyring.get_password("jupyter_blocks", "api"))
        attempt(read, "api")
    """)
    assert left == "天气 another None"
    assert "No credential named 'api' is stored" in gone


ALL_USES = """
        attempt(read, "api")
        attempt(jb.credentials.get, "api")
        attempt(jb.credentials.delete, "api")
        attempt(jb.credentials.set, "new", "a secret", keyring=True)
        jb.credentials.set("passing", "only in this kernel")
        print(*jb.credentials.names(), read("passing"))
        jb.credentials.delete("passing")
"""


def test_a_locked_keyring_is_not_taken_for_an_empty_one(desktop):
    desktop.run("jb.credentials.set('api', 'a secret', keyring=True)")
    desktop.log_out()
    desktop.log_in(unlock=False)
    *refusals, in_kernel = desktop.run(ALL_USES)
    assert ["The system keyring refused" in each and "unlock" in each for each in refusals] == [True] * 4
    assert in_kernel == "passing only in this kernel"
    desktop.log_out()
    desktop.log_in()
    assert desktop.run("print(*jb.credentials.names(), read('api'))") == ["api a secret"]


def test_a_keyring_that_ends_under_a_kernel_is_named_as_the_cause(desktop):
    kernel = desktop.kernel(
        """
        jb.credentials.set("api", "a secret", keyring=True)
        print(flush=True)
        sys.stdin.read()"""
        + ALL_USES
    )
    kernel.stdout.readline()
    desktop.log_out()
    *refusals, in_kernel = lines_of(kernel)
    assert ["The system keyring refused" in each for each in refusals] == [True] * 4
    assert in_kernel == "passing only in this kernel"


def test_a_credential_that_another_program_removed_can_be_deleted(desktop):
    assert desktop.run("""
        import keyring
        jb.credentials.set("api", "a secret", keyring=True)
        keyring.delete_password("jupyter_blocks", "api")
        jb.credentials.delete("api")
        print(jb.credentials.names())
    """) == ["[]"]
