"""HTTP, against real servers on loopback."""

import datetime
import email
import email.utils
import gzip
import json
import logging
import threading
import time
from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.blocks.helpers import cells, failure, outputs, result

Send, SendAuthenticated = blocks.SendWebRequestBlock, blocks.SendAuthenticatedWebRequestBlock
Page, Feed = blocks.ExtractWebsiteContentBlock, blocks.ReadRSSFeedBlock
JSON = {"Content_Type": "application/json"}
TOKEN = "tok-6f1d2c9e77"


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("jupyter_blocks.blocks._shared._http.FIRST_PAUSE", 0.02)


@pytest.fixture
def credential():
    names = []
    yield lambda name, secret=TOKEN: names.append(name) or jb.credentials.set(name, secret)
    for name in names:
        jb.credentials.delete(name)


@pytest.mark.parametrize(("status", "pin"), [(201, "response"), (404, "client_error"), (500, "server_error")])
def test_the_status_chooses_the_pin(server, status, pin):
    url = server.serve("/", '{"id": 12345678901234567890}', status, **JSON)
    assert outputs(Send, url=url, method="GET") == [(pin, {"id": 12345678901234567890})]


@pytest.mark.parametrize(("status", "pin"), [(404, "client_error"), (501, "server_error")])
def test_a_refusal_fails_the_node_unless_its_pin_is_wired(server, status, pin):
    flow = jb.Flow()
    send = flow.add(Send, "send", url=server.serve("/", "no such order", status))
    with pytest.raises(jb.FlowError, match=f"answered {status} .* choose GET"):
        flow.run()
    send.set(method="GET")
    with pytest.raises(jb.FlowError, match=f"wire the output {pin}"):
        flow.run()
    assert "no such order" in flow.last_run.logs["send"]
    kept = flow.add(jb.registry.get("StoreValueBlock"), input=send.outputs[pin])
    assert flow.update()[kept.outputs.output] == "no such order"


@pytest.mark.parametrize(
    ("content", "kind", "expected"),
    [
        ("Tromsø".encode("latin-1"), "text/plain; charset=iso-8859-1", "Tromsø"),
        (b"\x89PNG\0\xff", "image/png", b"\x89PNG\0\xff"),
        (b"", "application/json", None),
        (b"[1]", "application/problem+json", [1]),
    ],
)
def test_an_answer_is_decoded_by_its_type(server, content, kind, expected):
    assert result(Send, url=server.serve("/", content, Content_Type=kind)) == expected


def test_broken_json_fails_a_success_but_an_error_page_is_passed_on(server):
    assert "not valid JSON" in failure(Send, url=server.serve("/a", "{oops", **JSON))
    assert outputs(Send, url=server.serve("/b", "<h1>Down", 500, **JSON)) == [("server_error", "<h1>Down")]


def test_a_body_goes_as_json_as_fields_or_beside_files(server):
    url = server.serve("/")
    Path("a.txt").write_text("content of a")
    outputs(Send, url=url, body={"day": datetime.date(2026, 1, 31), "n": [1]})
    outputs(Send, url=url, body={"q": "a&b=c", "n": [1, 2]}, json_format=False)
    outputs(Send, url=url, body={"q": "x"}, files=["a.txt", "data:image/png;base64,SGk="], files_name="up")
    as_json, as_fields, with_files = server.requests
    assert (as_json.headers["Content-Type"], json.loads(as_json.body)) == (
        "application/json",
        {"day": "2026-01-31", "n": [1]},
    )
    assert as_fields.body == b"q=a%26b%3Dc&n=1&n=2"
    form = email.message_from_bytes(
        f"Content-Type: {with_files.headers['Content-Type']}\n\n".encode() + with_files.body
    )
    parts = [(part.get_filename(), part.get_payload()) for part in form.get_payload()]
    assert parts == [(None, "x"), ("a.txt", "content of a"), ("file.png", "Hi")]


def test_text_in_a_query_or_header_stays_text(server):
    url = server.serve("/")
    outputs(Send, url=f"{url}?page=1", method="GET", query={"q": "a&admin=1#x", "none": None})
    assert server.requests[0].path == "/?page=1&q=a%26admin%3D1%23x"
    message = failure(Send, url=url, headers={"X-Note": "hush-hush\r\nX-Admin: 1"})
    assert "X-Note" in message and "hush" not in message
    assert len(server.requests) == 1


@pytest.mark.parametrize("url", ["example", "file:///etc/hostname", "http://", "http://127.0.0.1:99999/"])
def test_only_a_full_web_address_is_taken(url):
    assert "https://" in failure(Send, url=url)


def test_the_timeout_bounds_an_answer_that_trickles(server):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not server.closing.wait(0.01):
            handler.wfile.write(b".")

    message = failure(Send, url=server.serve("/slow", trickle) + "?key=hush", method="GET", timeout=0.2)
    assert message == f"http://{server.host}/slow did not answer in full within 0.2 s."


def test_stop_closes_the_connection(server):
    asked, hung_up = threading.Event(), threading.Event()

    def hold(handler):
        asked.set()
        handler.rfile.read(1)
        hung_up.set()

    flow = jb.Flow()
    flow.add(Send, url=server.serve("/", hold))
    run = flow.start()
    assert asked.wait(20)
    run.cancel()
    assert hung_up.wait(20)


def test_the_size_cap_holds_however_the_answer_comes(server):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not server.closing.is_set():
            handler.wfile.write(bytes(65536))

    packed = gzip.compress(bytes(3_000_000))
    for url in (
        server.serve("/declared", Content_Length=10**12),
        server.serve("/endless", endless),
        server.serve("/packed", packed, Content_Encoding="gzip"),
    ):
        assert "larger than the limit of 1 MB" in failure(Send, url=url, max_megabytes=1)
    assert "gzip, gzip" in failure(
        Send, url=server.serve("/twice", gzip.compress(packed), Content_Encoding="gzip, gzip")
    )
    assert result(Send, url=server.serve("/fine", gzip.compress(b"ok"), Content_Encoding="gzip")) == "ok"


def test_a_safe_request_is_repeated_with_growing_pauses(server, short_pauses, capsys, monkeypatch):
    monkeypatch.setattr("jupyter_blocks.blocks._shared._http.FIRST_PAUSE", 0.1)
    server.serve("/", lambda handler: None)  # hangs up
    server.serve("/", status=503)
    assert outputs(Send, url=server.serve("/", "up"), method="GET") == [("response", "up")]
    first, second = (float(line.split()[-2]) for line in capsys.readouterr().out.splitlines())
    assert first < second


def test_retries_run_out(server, short_pauses):
    assert outputs(Send, url=server.serve("/", "busy", 429), method="GET", retries=3) == [("client_error", "busy")]
    assert len(server.requests) == 4


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_an_unsafe_method_is_repeated_only_if_asked(server, short_pauses, method):
    url = server.serve("/", status=503, Retry_After=0)
    outputs(Send, url=url, method=method)
    assert "failed" in failure(Send, url=server.serve("/gone", lambda handler: None), method=method)
    assert len(server.requests) == 2
    outputs(Send, url=url, method=method, body={"a": 1}, retry_unsafe=True)
    assert [request.body for request in server.requests[2:]] == [b'{"a":1}'] * 3


@pytest.mark.parametrize("as_date", [False, True])
def test_no_request_comes_before_retry_after(server, short_pauses, as_date):
    moment = int(time.time() + 1.3)
    server.serve("/", status=429, Retry_After=email.utils.formatdate(moment, usegmt=True) if as_date else "1")
    assert result(Send, url=server.serve("/", "now"), method="GET") == "now"
    first, second = server.requests
    assert second.at >= (moment if as_date else first.at + 1) - 0.02


def test_a_pause_of_an_hour_is_not_waited_for(server, capsys):
    assert outputs(Send, url=server.serve("/", "later", 503, Retry_After=3600), method="GET") == [
        ("server_error", "later")
    ]
    assert "3600 s" in capsys.readouterr().out


def test_endless_redirects_end(server):
    assert "redirects more than 10 times" in failure(Send, url=server.serve("/", status=302, Location="/"))


def test_a_credential_follows_a_redirect_on_its_host_only(server, other_server, credential):
    back = server.serve("/back", "done")
    away = other_server.serve("/", status=307, Location=back)
    server.serve("/second", status=307, Location=away)
    url = server.serve("/first", status=307, Location="/second")
    key = credential("work", json.dumps({"host": server.host, "headers": {"X-Api-Key": TOKEN, "X-Team": "stored"}}))
    assert result(SendAuthenticated, url=url, credentials=key, headers={"x-team": "explicit"}) == "done"
    seen = [(each.headers["X-Api-Key"], each.headers["X-Team"]) for each in server.requests + other_server.requests]
    assert seen == [(TOKEN, "explicit"), (TOKEN, "explicit"), (None, None), (None, None)]


def test_a_token_is_for_the_host_that_it_is_named_after(server, other_server, credential):
    key = credential(server.host)
    outputs(SendAuthenticated, url=server.serve("/"), credentials=key)
    assert server.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"
    for url in (
        other_server.serve("/"),
        f"http://localhost:{server.server_port}/",
        f"http://{server.host}@{other_server.host}/",
    ):
        assert "is not sent to" in failure(SendAuthenticated, url=url, credentials=key)
    assert (len(server.requests), other_server.requests) == (1, [])


def test_a_credential_for_https_is_not_sent_in_the_clear(server, credential):
    key = credential(f"https://{server.host}")
    assert "unencrypted" in failure(SendAuthenticated, url=server.serve("/"), credentials=key)
    assert server.requests == []


def test_a_secret_reaches_no_log_or_message(server, credential, capsys, caplog):
    caplog.set_level(logging.INFO)
    for number, secret in enumerate([f'{{"host": 1, "x": "{TOKEN}"}}', f"{TOKEN}\nmore"]):
        key = credential(server.host if number else "broken", secret)
        assert TOKEN not in failure(SendAuthenticated, url=server.serve("/"), credentials=key)
    url = server.serve("/private", status=403).replace("//", "//ada:hush-hush@") + "?key=hush-hush"
    assert failure(Page, url=url) == f"http://{server.host}/private answered 403 Forbidden."
    assert "hush" not in capsys.readouterr().out + caplog.text


def test_requests_of_a_stream_overlap(server):
    together = threading.Barrier(3, timeout=20)

    def meet(handler):
        together.wait()
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + handler.path.encode())

    url, flow = server.serve("/", meet), jb.Flow()
    each = flow.add(blocks.StepThroughItemsBlock, items=[f"{url}?{n}" for n in range(3)])
    send = flow.add(Send, url=each.outputs.item, method="GET")
    assert flow.run().values(send.outputs.response) == ["/?0", "/?1", "/?2"]


def test_a_table_is_read_from_a_wired_address(server):
    url = server.serve(
        "/a//b.csv", "city;kg\nTromsø;1,5".encode("cp1252"), Content_Type="text/csv; charset=windows-1252"
    )
    flow = jb.Flow()
    address = flow.add(blocks.AgentShortTextInputBlock, name="url", value=url)
    read = flow.add(blocks.ReadTableBlock, path=address.outputs.result)
    assert cells(flow.run()[read.outputs.table]) == {"city": ["Tromsø"], "kg": [1.5]}
    assert "404 Not Found" in failure(blocks.ReadTableBlock, path=f"http://{server.host}/gone.csv")
    assert "web page" in failure(blocks.ReadTableBlock, path=server.serve("/login.csv", "<!DOCTYPE html><p>Sign in"))
