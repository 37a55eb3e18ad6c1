"""Proxies and certificates, for the web blocks and the model client. Every server here is on loopback."""

import gc
import os
import select
import socket
import socketserver
import ssl
import threading

import pytest
import trustme

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.ai.conftest import no_model_is_set  # noqa: F401
from tests.ai.test_dialects import ChatServer

NAME = "behind-the-proxy.invalid"


class Tunnel(socketserver.StreamRequestHandler):
    """SOCKS 5. Whatever address is asked for, it leads to the test's own server."""

    rbufsize = 0

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0]).decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        self.server.hosts.append(host)
        with socket.create_connection(self.server.target) as onward:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other = {onward: self.connection, self.connection: onward}
            while True:
                source = select.select(other, [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                other[source].sendall(data)


@pytest.fixture(autouse=True)
def no_proxy_is_set(in_empty_folder, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_")]:
        monkeypatch.delenv(name)


class Site(ChatServer):
    certificate = None

    def get_request(self):
        connection, address = super().get_request()
        return self.certificate.wrap_socket(connection, server_side=True) if self.certificate else connection, address


@pytest.fixture
def site():
    with Site() as server:
        server.serve("/a.txt", "Hello.", Content_Type="text/plain")
        server.stream({"content": "Hello."})
        yield server


@pytest.fixture
def socks(site):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.hosts, proxy.target, proxy.host = [], site.server_address, f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.005,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def by_request(origin):
    return blocks.SendWebRequestBlock()(url=f"{origin}/a.txt", method="GET", retries=0)["response"]


def by_model(origin):
    jb.settings.ai_base_url, jb.settings.ai_model = f"{origin}/v1", "m"
    return blocks.AITextGeneratorBlock()(prompt="Hi", retry=1)["response"]


def failure_of(reach, origin):
    with pytest.raises(jb.BlockExecutionError) as failure:
        reach(origin)
    return str(failure.value)


both_clients = pytest.mark.parametrize("reach", [by_request, by_model])


@both_clients
@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used_whatever_no_proxy_holds(socks, monkeypatch, reach, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.host}")
    monkeypatch.setenv("NO_PROXY", "localhost, [::1],::1,[::1]:8888,fd00::/8,10.0.0.0/8,*.example.com,<local>")
    assert reach(f"http://{NAME}") == "Hello." and socks.hosts == [NAME]


def test_no_proxy_and_a_local_model_go_past_it(site, socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{socks.host}")
    assert by_model(f"http://{site.host}") == "Hello."
    monkeypatch.setenv("NO_PROXY", "[::1],127.0.0.1")
    assert by_request(f"http://{site.host}") == "Hello." and socks.hosts == []


@both_clients
def test_a_fault_of_the_proxy_is_not_laid_on_the_server_and_shows_no_password(site, monkeypatch, reach):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("ALL_PROXY", f"socks5://ann:hush@{host}")
        down = failure_of(reach, f"http://{NAME}")
        monkeypatch.setenv("ALL_PROXY", f"socks://ann:hush@{host}")
        misspelt = failure_of(reach, f"http://{NAME}")
    assert f"through the proxy {host}." in down and "Write it as http://host:port or socks5://" in misspelt
    assert "hush" not in down + misspelt


@both_clients
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # httpcore2 leaves the socket of a failed handshake open
def test_a_proxy_that_speaks_no_socks_is_named(site, monkeypatch, reach):
    site.finish_request = lambda connection, _: connection.recv(9) and connection.sendall(b"HTTP/1.0 400 Bad\r\n\r\n")
    monkeypatch.setenv("ALL_PROXY", f"socks5://{site.host}")
    assert f"through the proxy {site.host}." in failure_of(reach, f"http://{NAME}")
    gc.collect()


@both_clients
def test_a_certificate_is_trusted_once_its_issuer_is(site, monkeypatch, tmp_path, reach):
    issuer, origin = trustme.CA(), f"https://{site.host}"
    site.certificate = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("127.0.0.1").configure_cert(site.certificate)
    assert "If you trust its issuer" in failure_of(reach, origin)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "issuer.pem"))
    assert "issuer.pem', which is no file of certificates" in failure_of(reach, origin)
    issuer.cert_pem.write_to_path(tmp_path / "issuer.pem")
    assert reach(origin) == "Hello."
