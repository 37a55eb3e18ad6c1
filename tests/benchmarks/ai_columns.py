"""AI columns beside a bare asyncio client, on a server that waits 50 ms: `python -m tests.benchmarks.ai_columns`."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time

import httpx2
import pandas as pd

import jupyter_blocks as jb
from tests.benchmarks.timing import machine, medians, ready

ROWS, WAIT, ROUNDS = 1_000, 0.05, 3
COLUMNS = [{"name": "mood", "choices": ["good", "bad"]}, {"name": "stars", "type": "integer"}]
COMPLETION = {
    "choices": [{"message": {"role": "assistant", "content": '{"mood": "good", "stars": 4}'}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 40, "completion_tokens": 12},
}


def http_message(first_line, content):
    body = json.dumps(content).encode()
    return b"%s\r\nHost: here\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        first_line,
        len(body),
        body,
    )


async def body_from(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    return json.loads(await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1])))


async def serve():
    """In a process of its own, so that it takes no time from either client."""

    async def answer(reader, writer):
        try:
            while await body_from(reader):
                await asyncio.sleep(WAIT)
                writer.write(http_message(b"HTTP/1.1 200 OK", COMPLETION))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


async def bare_client(port, texts, at_once):
    """No HTTP library, no template and no checks: a socket for each worker."""
    queue, answers = enumerate(texts), {}

    async def work():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, text in queue:
            request = {"model": "any", "messages": [{"role": "user", "content": f"Review: {text}"}]}
            writer.write(http_message(b"POST /v1/chat/completions HTTP/1.1", request))
            answers[number] = json.loads((await body_from(reader))["choices"][0]["message"]["content"])
        writer.close()

    await asyncio.gather(*(work() for _ in range(at_once)))
    assert len(answers) == len(texts)


async def httpx_client(port, texts, at_once):
    queue, answers = enumerate(texts), {}

    async def work():
        for number, text in queue:
            request = {"model": "any", "messages": [{"role": "user", "content": f"Review: {text}"}]}
            response = await client.post(f"http://127.0.0.1:{port}/v1/chat/completions", json=request)
            answers[number] = json.loads(response.json()["choices"][0]["message"]["content"])

    limits = httpx2.Limits(max_keepalive_connections=at_once)
    async with httpx2.AsyncClient(trust_env=False, limits=limits, timeout=60) as client:
        await asyncio.gather(*(work() for _ in range(at_once)))
    assert len(answers) == len(texts)


def compare(port, table, at_once):
    flow = jb.Flow()
    node = flow.add(jb.blocks.AIColumnsBlock, table=table, prompt="Review: {{ text }}", columns=COLUMNS)
    node.set(concurrency=at_once)
    processor = []

    def run():
        started = time.process_time()
        assert flow.run()[node.outputs.table]["stars"].sum() == 4 * ROWS
        processor.append(time.process_time() - started)

    def ours(cache):
        node.configure(cache=cache).invalidate()
        return run

    texts = table["text"].tolist()
    cases = {
        "sockets": ready(lambda: asyncio.run(bare_client(port, texts, at_once))),
        "httpx2": ready(lambda: asyncio.run(httpx_client(port, texts, at_once))),
        "AI columns": lambda: ours(False),
        "keeping each row": lambda: ours(True),
    }
    took = medians(cases, ROUNDS)
    print(f"{at_once} at once; AI columns takes {min(processor) / ROWS * 1e3:.2f} ms of processor a row")
    for name, seconds in took.items():
        ratios = (f"{seconds / took[peer]:.2f} of {peer}" for peer in ("sockets", "httpx2"))
        print(f"  {name}: {seconds:.2f} s", *ratios, sep=", ")


def main(widths):
    print(f"{machine()}; {ROWS:,} rows, medians of {ROUNDS}")
    table = pd.DataFrame({"text": [f"Order {number} came on time, and all of it was fresh." for number in range(ROWS)]})
    command = [sys.executable, "-m", "tests.benchmarks.ai_columns", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        port = int(server.stdout.readline())
        os.environ["OPENAI_API_KEY"] = "none"
        jb.settings.ai_base_url, jb.settings.ai_model = f"http://127.0.0.1:{port}/v1", "any"
        for at_once in widths:
            compare(port, table, at_once)


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        asyncio.run(serve())
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["JUPYTER_BLOCKS_HOME"] = folder
            main([int(each) for each in sys.argv[1:]] or [8, 32])
