"""One HTTP exchange, bounded in time and size, with its redirects and retries.

The retries are written out: with tenacity they are no shorter, and httpx-retries cuts a long Retry-After short.
The underscore keeps the search for blocks from importing this module, and httpx2 with it.
"""

from __future__ import annotations

import asyncio
import contextlib
import datetime
import email.utils
import logging
import random
import re
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

import httpx2
from socksio import SOCKSError

from ...core.firing.context import Context
from ...core.proxies import proxy_note, reading_proxies
from ...core.tls import advice_on, tls_context
from .._authoring import BlockExecutionError, in_thread, tr

MOST_REDIRECTS = 10
LONGEST_PAUSE = 60
FIRST_PAUSE = 0.5

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_TRANSIENT_STATUSES = (429, 502, 503, 504)
_TRANSIENT_ERRORS = (httpx2.NetworkError, httpx2.RemoteProtocolError)
_OWN_HEADERS = {"User-Agent": "jupyter_blocks", "Accept-Encoding": "gzip, deflate"}
_FOR_ANY_HOST = {"accept", "accept-language", "content-type", "user-agent"}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Reply(NamedTuple):
    url: httpx2.URL
    status: int
    headers: Mapping[str, str]
    content: bytes
    charset: str | None

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def summary(self) -> str:
        status = f"{self.status} {httpx2.codes.get_reason_phrase(self.status)}".strip()
        return tr("{url} answered {status}.", url=public_url(self.url), status=status)


def public_url(url: httpx2.URL) -> str:
    """The address without the parts that may hold a secret."""
    return str(url.copy_with(username=None, password=None, query=None, fragment=None))


def _keep_secrets_out(record: logging.LogRecord) -> bool:
    """httpx2 logs each address whole, with its password and query. Requests that are not ours are left alone."""
    if _is_ours.get() and isinstance(record.args, tuple):
        record.args = tuple(public_url(each) if isinstance(each, httpx2.URL) else each for each in record.args)
    return True


_is_ours = ContextVar("jupyter_blocks_request", default=False)
logging.getLogger("httpx2").addFilter(_keep_secrets_out)


def parse_url(text: str) -> httpx2.URL:
    with contextlib.suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise BlockExecutionError(tr("Enter a full web address that starts with https:// or http://."))


async def download(url: str, context: Context, **limits: Any) -> Reply:
    """GET, where any answer but a success is a failure."""
    reply = await fetch("GET", parse_url(url), context, **limits)
    if not httpx2.codes.is_success(reply.status):
        raise BlockExecutionError(reply.summary)
    return reply


async def fetch(
    method: str,
    url: httpx2.URL,
    context: Context,
    *,
    timeout: float,
    most_bytes: int,
    retries: int = 2,
    retry_unsafe: bool = False,
    headers: Mapping[str, str] | None = None,
    **body: Any,
) -> Reply:
    """`timeout` bounds each try as a whole, so a server that answers a byte at a time cannot stretch it."""
    given = _checked(headers or {})
    retries = retries if retry_unsafe or method in _SAFE_METHODS else 0
    async with await in_thread(_client) as client:
        tries = 0
        while True:
            # The random part keeps the requests of a stream from all coming back at once.
            pause = min(FIRST_PAUSE * 2**tries * random.uniform(1, 1.5), LONGEST_PAUSE)
            tries = tries + 1
            is_last = tries > retries
            try:
                async with asyncio.timeout(timeout):
                    request = client.build_request(method, url, headers=given, **body)
                    reply = await _follow(client, request, set(given) - _FOR_ANY_HOST, most_bytes)
            except TimeoutError:
                message = tr(
                    "{url} did not answer in full within {seconds} s.", url=public_url(url), seconds=f"{timeout:g}"
                )
                raise BlockExecutionError(message) from None
            except (httpx2.RequestError, SOCKSError) as error:
                reason = _reason(error)
                problem = tr("The request to {url} failed: {reason}.", url=public_url(url), reason=reason)
                # httpx2 reports a bad certificate as a connection error, but trying again cannot mend it.
                advice = advice_on(reason)
                if is_last or not isinstance(error, _TRANSIENT_ERRORS) or advice:
                    raise BlockExecutionError(f"{problem} {advice or proxy_note(str(url))}".strip()) from None
            else:
                if is_last or reply.status not in _TRANSIENT_STATUSES:
                    return reply
                problem, pause = reply.summary, max(pause, _retry_after(reply.headers))
                if pause > LONGEST_PAUSE:
                    context.log(
                        tr("The server asks for a pause of {seconds} s: too long to wait.", seconds=f"{pause:.0f}")
                    )
                    return reply
            context.log(problem, tr("Trying again in {seconds} s.", seconds=f"{pause:.1f}"))
            await asyncio.sleep(pause)


def _client() -> httpx2.AsyncClient:
    certificates = tls_context()
    with reading_proxies():
        return httpx2.AsyncClient(verify=certificates, timeout=None, headers=_OWN_HEADERS)


def _checked(headers: Mapping[str, str]) -> httpx2.Headers:
    checked = httpx2.Headers()
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise BlockExecutionError(tr("A header's name takes only letters, digits and hyphens, with no colon."))
        if not re.fullmatch(r"[\t -~]*", value.strip()):
            raise BlockExecutionError(tr("The header {name} must be one line of ASCII text.", name=name))
        checked[name] = value.strip()
    return checked


async def _follow(client: httpx2.AsyncClient, request: httpx2.Request, private: set[str], most_bytes: int) -> Reply:
    """Follow redirects. httpx2 would take only `Authorization` off, and leave a header such as `X-Api-Key` on."""
    first = request.url
    for _ in range(MOST_REDIRECTS + 1):
        mark = _is_ours.set(True)
        try:
            response = await client.send(request, stream=True)
        finally:
            _is_ours.reset(mark)
        async with contextlib.aclosing(response):
            following = response.next_request
            if following is None:
                content = await _read(response, most_bytes)
                return Reply(request.url, response.status_code, response.headers, content, response.charset_encoding)
        if not _is_same_origin(request.url, following.url):
            for name in private:
                following.headers.pop(name, None)
        request = following
    raise BlockExecutionError(tr("{url} redirects more than {most} times.", url=public_url(first), most=MOST_REDIRECTS))


def _is_same_origin(url: httpx2.URL, following: httpx2.URL) -> bool:
    is_upgrade = url.port is None and following.scheme == "https"
    return (url.host, url.port) == (following.host, following.port) and (url.scheme == following.scheme or is_upgrade)


async def _read(response: httpx2.Response, most_bytes: int) -> bytes:
    if response.request.method == "HEAD":
        return b""
    url, headers = public_url(response.request.url), response.headers
    # httpx2 unpacks a piece whole: gzip makes it at most a thousand times larger, but other packings have no bound.
    encoding = headers.get("content-encoding", "").lower()
    # "utf-8" is no content encoding, but some servers send it as one.
    if encoding not in ("", "identity", "gzip", "deflate", "utf-8"):
        raise BlockExecutionError(tr("{url} packs its answer as {name}, not as gzip.", url=url, name=repr(encoding)))
    message = tr("The answer of {url} is larger than the limit of {most} MB.", url=url, most=f"{most_bytes / 1e6:g}")
    declared = headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > most_bytes:
        raise BlockExecutionError(message)
    pieces, size = [], 0
    async for piece in response.aiter_bytes():
        size = size + len(piece)
        if size > most_bytes:
            raise BlockExecutionError(message)
        pieces.append(piece)
    return b"".join(pieces)


def _retry_after(headers: Mapping[str, str]) -> float:
    """The pause that the server asks for, as seconds or as a date."""
    asked = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    try:
        moment = email.utils.parsedate_to_datetime(asked)
    except ValueError:
        return 0
    return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - datetime.datetime.now(datetime.UTC)).total_seconds()


def _reason(error: BaseException) -> str:
    if isinstance(error, httpx2.ConnectError) and "attempts failed" in str(error):
        return tr("nothing accepts a connection there")
    if isinstance(error, httpx2.LocalProtocolError):  # its text quotes the header
        return tr("its headers do not fit it")
    return str(error).rstrip(".") or tr("the connection was lost")
