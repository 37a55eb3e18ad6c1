"""Blocks that send requests and read pages."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ...core.credential_reference import CredentialsMetaInput
from ...core.firing.context import Context
from ...core.schemas.fields import CredentialsField
from ...core.secrets.redaction import clip
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    in_thread,
    tr,
)
from .._shared.plain import as_text, from_json, to_json
from .._shared.sources import MOST_FILE_BYTES, FileOrUrl, decode, encoding_field, read_source

if TYPE_CHECKING:
    from .._shared._http import Reply

T = TypeVar("T")

AT_ONCE = 4
LONGEST_LOGGED = 2_000


class WebLimits(BlockSchemaInput):
    timeout: float = SchemaField(default=30, gt=0, description="Seconds to wait for the whole answer")
    max_megabytes: float = SchemaField(
        default=20, gt=0, allow_inf_nan=False, title="Size limit in MB", description="A larger answer is refused"
    )
    retries: int = SchemaField(
        default=2, ge=0, le=10, description="How often to try again if the server is busy or cannot be reached"
    )

    def limits(self) -> dict[str, Any]:
        return {"timeout": self.timeout, "most_bytes": int(self.max_megabytes * 1e6), "retries": self.retries}


class _Request(BlockSchemaInput):
    url: str = SchemaField(title="URL", description="The web address", placeholder="https://example.com/api")
    method: Literal["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "HEAD"] = SchemaField(
        default="POST", description="GET fetches data; POST sends it", advanced=False
    )
    query: dict[str, Any] = SchemaField(default_factory=dict, description="Values to add to the address, after its ?")
    headers: dict[str, str] = SchemaField(default_factory=dict, description="Headers to send; keep secrets out of them")
    json_format: bool = SchemaField(default=True, title="Send as JSON", description="Else the body goes as form fields")
    body: dict[str, Any] | None = SchemaField(default=None, description="The data to send", advanced=False)
    files_name: str = SchemaField(default="file", description="The name of the form field that holds the files")
    files: list[FileOrUrl] = SchemaField(default_factory=list, description="Files to upload")
    retry_unsafe: bool = SchemaField(
        default=False, description="Also repeat POST, PUT, PATCH and DELETE, which may then take effect twice"
    )


class _RequestInput(WebLimits, _Request):
    pass


class _RequestBase(Block):
    class Output(BlockSchemaOutput):
        response: Any = SchemaField(description="The answer to a request that succeeded; JSON is decoded")
        client_error: Any = SchemaField(description="The answer, if its status is from 400 to 499")
        server_error: Any = SchemaField(description="The answer, if its status is any other")

    failure_pins = ("client_error", "server_error")

    def __init__(self, id: str, **options: Any) -> None:
        super().__init__(
            id=id,
            categories={BlockCategory.WEB},
            streams=False,
            auto_run=False,
            effects={"network"},
            needs_kernel=True,
            concurrency=AT_ONCE,
            test_input={"url": "https://example.com/api", "method": "GET"},
            test_output=[("response", {"ok": True})],
            test_mock={"send": lambda *_: (200, {"ok": True})},
            **options,
        )

    def acts_outside(self, values: Mapping[str, Any]) -> bool:
        return values.get("method") not in ("GET", "HEAD", "OPTIONS")

    async def run(self, input_data: Any, **kwargs: Any) -> BlockOutput:
        status, answer = await self.send(input_data, kwargs["context"], kwargs.get("credentials"))
        yield _pin_for(status), answer

    async def send(self, request: Any, context: Context, secret: str | None) -> tuple[int, Any]:
        from .._shared._http import fetch, parse_url
        from ._host_credentials import headers_for

        url = parse_url(request.url)
        if request.query:
            url = url.copy_merge_params(_fields(request.query))
        stored = {} if secret is None else headers_for(url, request.credentials.name, secret)
        own, body = await _body_of(request, context)
        headers = own | stored | request.headers
        options = request.limits() | body
        reply = await fetch(request.method, url, context, headers=headers, retry_unsafe=request.retry_unsafe, **options)
        answer = await in_thread(_decoded_body, reply)
        pin = _pin_for(reply.status)
        if pin != "response":
            if context._host.is_lost(pin):
                context.log(clip(str(answer), LONGEST_LOGGED))
                raise BlockExecutionError(_status_message(request, reply, pin))
            context.log(reply.summary)
        return reply.status, answer


def _pin_for(status: int) -> str:
    return {2: "response", 4: "client_error"}.get(status // 100, "server_error")


def _status_message(request: _Request, reply: Reply, pin: str) -> str:
    if request.method == "POST" and request.body is None and not request.files:
        return f"{reply.summary} {tr('The method is POST. To fetch data, choose GET.')}"
    return f"{reply.summary} {tr('To go on after such an answer, wire the output {pin}.', pin=pin)}"


def _fields(values: dict[str, Any]) -> dict[str, list[str]]:
    """A list repeats its name, and null is left out."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in values.items() if value is not None}
    return {
        name: [each.isoformat() if hasattr(each, "isoformat") else as_text(each) for each in items]
        for name, items in lists.items()
    }


async def _body_of(request: _Request, context: Context) -> tuple[dict[str, str], dict[str, Any]]:
    """The headers that describe the body, and the body as httpx2 takes it."""
    if request.json_format and not request.files:
        if request.body is None:
            return {}, {}
        return {"Content-Type": "application/json"}, {"content": to_json(request.body).encode()}
    contents = [await read_source(source, context, MOST_FILE_BYTES) for source in request.files]
    files = [(request.files_name, (each.name, each.data, each.best_media_type)) for each in contents]
    return {}, {"data": _fields(request.body or {}), "files": files}


def _decoded_body(reply: Reply) -> Any:
    """JSON as data, text as text and the rest as bytes."""
    is_json = reply.media_type.endswith(("/json", "+json"))
    if is_json and not reply.content:
        return None
    try:
        text = decode(reply.content, reply.charset or "utf-8")
    except BlockExecutionError:
        return reply.content
    if "\0" in text:
        return reply.content
    try:
        return from_json(text) if is_json else text
    except BlockExecutionError:
        if reply.status // 100 == 2:
            raise
        return text


class SendWebRequestBlock(_RequestBase):
    """Sends an HTTP request, such as to a web API, and passes on the answer."""

    Input = _RequestInput

    def __init__(self) -> None:
        super().__init__("6595ae1f-b924-42cb-9a41-551a0611c4b4", is_common=True)


class SendAuthenticatedWebRequestBlock(_RequestBase):
    """Sends an HTTP request with a stored credential, which goes only to its own host."""

    class Input(_RequestInput):
        credentials: CredentialsMetaInput = CredentialsField(
            description="A token stored under the name of its host, such as api.example.com"
        )

    def __init__(self) -> None:
        super().__init__("fff86bcd-e001-4bad-a7f6-2eae4720c8dc", test_credentials="example-token")


class DownloadingBase(Block):
    def __init__(self, id: str, example_answer: str, **options: Any) -> None:
        def answer(url: str, *_: Any) -> Reply:
            from .._shared._http import Reply, parse_url

            return Reply(parse_url(url), 200, {}, example_answer.encode(), None)

        super().__init__(
            id=id,
            categories={BlockCategory.WEB},
            auto_run=False,
            effects={"network"},
            needs_kernel=True,
            test_mock={"download": answer},
            **options,
        )

    async def download(self, url: str, options: WebLimits, context: Context) -> Reply:
        from .._shared._http import download

        return await download(url, context, **options.limits())

    async def read(self, work: Callable[[Callable[[], None]], T], options: WebLimits) -> T:
        """Turn an answer into outputs, within the timeout. `work` gets a check that raises once nobody waits for it."""
        is_over = threading.Event()

        def check() -> None:
            if is_over.is_set():
                raise TimeoutError

        reading = asyncio.ensure_future(in_thread(work, check))
        try:
            await asyncio.wait([reading], timeout=options.timeout)
            if reading.done():
                return reading.result()
        finally:
            is_over.set()  # before the cancellation, which gives the thread a moment to end
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        message = tr(
            "The answer came, but reading it took over {seconds} s: raise 'Timeout' under Advanced.",
            seconds=f"{options.timeout:g}",
        )
        raise BlockExecutionError(message)


class _PageInput(BlockSchemaInput):
    url: str = SchemaField(title="URL", description="The web address", placeholder="https://example.com")
    raw_content: bool = SchemaField(default=False, description="Give the page's HTML as it is")


class ExtractWebsiteContentBlock(DownloadingBase):
    """Fetches a web page and gives its main text as Markdown."""

    class Input(WebLimits, _PageInput):
        encoding: str = encoding_field()

    class Output(BlockSchemaOutput):
        content: str = SchemaField(description="The page's text")

    def __init__(self) -> None:
        super().__init__(
            id="436c3984-57fd-4b85-8e9a-459b356883bd",
            streams=False,
            concurrency=AT_ONCE,
            example_answer="<nav>Home</nav><h1>Puffins</h1>They dive.",
            test_input={"url": "https://example.com"},
            test_output=[("content", "# Puffins\n\nThey dive.")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        from ._pages import text_of

        reply = await self.download(input_data.url, input_data, kwargs["context"])
        yield (
            "content",
            await self.read(partial(text_of, reply, input_data.raw_content, input_data.encoding), input_data),
        )
