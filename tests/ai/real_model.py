"""Tries every model feature on a real model: python -m tests.ai.real_model [words of a trial's name]

It asks the server that OPENAI_BASE_URL and OPENAI_MODEL name or, with `--serve PROGRAM`, starts
`PROGRAM serve` on loopback with a small model. A wrong answer is the model's, and is reported; the exit status
is 1 only if something other than the package's own errors was raised, or if no trial came right.
"""

import argparse
import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time

import jupyter_blocks as jb
from jupyter_blocks import blocks

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
START_SECONDS = 900
PENGUINS = (
    "Emperor penguins breed on the sea ice in the Antarctic winter. The male keeps the egg on his feet for two "
    "months and eats nothing meanwhile. The female walks back to the sea, and returns with food for the chick."
)
FIELDS = {"name": "the person's name", "age": "their age, as a number"}


@jb.block
def stock_of(item: str) -> int:
    """Gives how many of an item are in stock."""
    return {"flour": 417}.get(item.lower(), 0)


@jb.block
def capital_of(country: str) -> str:
    """Gives the capital of a country."""
    return {"zubrowka": "Lutz"}.get(country.lower(), "unknown")


@jb.block(enable_filling=True)
def book_room(city: str, nights: int = jb.SchemaField(ge=1)) -> str:
    """Books a hotel room."""
    return f"{city}, {nights}"


def agent(calling, task, word):
    inputs = {"task": task, "tools": [stock_of, capital_of], "max_steps": 4, "max_tokens": 80, "tool_calls": calling}
    return blocks.AgentBlock, inputs, "answer", lambda answer: word in answer


def judged(value, wanted):
    return blocks.AIConditionBlock, {"input_value": value, "condition": "It is an animal"}, "result", wanted.__eq__


def text(prompt, word, **more):
    inputs = {"prompt": prompt, "max_tokens": 30, **more}
    return blocks.AITextGeneratorBlock, inputs, "response", lambda reply: word in reply


# The block, its inputs, the pin to read, and whether that value is right.
TRIALS = {
    "text": text("What is the capital of France?", "Paris"),
    "text, cut": text("Count from 1 to 50.", "1", max_tokens=12),
    "text, retired model": text("What is the capital of Italy?", "Rome", model="retired-9"),
    "conversation": (
        blocks.AIConversationBlock,
        {
            "messages": ["My name is Ada.", {"role": "assistant", "content": "Hello!"}],
            "prompt": "What is my name?",
            "max_tokens": 30,
        },
        "response",
        lambda reply: "Ada" in reply,
    ),
    "structured": (
        blocks.AIStructuredResponseGeneratorBlock,
        {"prompt": "Ada is 36 years old.", "expected_format": FIELDS, "max_tokens": 60},
        "response",
        lambda record: (record["name"], str(record["age"])) == ("Ada", "36"),
    ),
    "list": (
        blocks.AIListGeneratorBlock,
        {"focus": "the fruits", "source_data": "We bought apples, pears and a hammer.", "max_tokens": 60},
        "generated_list",
        lambda items: sorted(item.lower() for item in items) == ["apples", "pears"],
    ),
    "summary": (
        blocks.AITextSummarizerBlock,
        {"text": PENGUINS},
        "summary",
        lambda summary: "penguin" in summary.lower() and len(summary) < len(PENGUINS),
    ),
    "condition, true": judged("a penguin", True),
    "condition, false": judged("a teapot", False),
    "filling": (book_room, {}, "result", "Oslo, 3".__eq__),
    "agent, auto": agent("auto", "How much flour is in stock?", "417"),
    "agent, json": agent("json", "What is the capital of Zubrowka?", "Lutz"),
}


def attempt(name, block, inputs, pin, is_right):
    flow = jb.Flow()
    flow.add(blocks.AgentInputBlock, name="wish", value="I want to stay in Oslo for 3 nights.")
    node, started = flow.add(block, "it", **inputs), time.monotonic()
    run = flow.run(check=False)
    if run.errors and not isinstance(run.errors[0].exception, jb.BlocksError):
        raise run.errors[0].exception
    got = run.errors[0].message if run.errors else run[node.outputs[pin]]
    verdict = "failed" if run.errors else "right" if is_right(got) else "wrong"
    print(f"{name}: {verdict} ({time.monotonic() - started:.0f} s, {run.tokens.get('it')})\n  {got!r}", flush=True)
    for line in [*run.notes.values(), *(run.values(node.outputs.log) if block is blocks.AgentBlock else ())]:
        print(f"  {line}", flush=True)
    return verdict == "right"


@contextlib.contextmanager
def served(program):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"The server did not start:\n{log.read().decode()}")
                time.sleep(0.5)
            os.environ.pop("OPENAI_API_KEY", None)
            jb.settings.ai_base_url, jb.settings.ai_model = f"http://127.0.0.1:{port}/v1", MODEL
            yield
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", metavar="PROGRAM", help="the path of `transformers`")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    names = [name for name in TRIALS if not arguments.words or any(word in name for word in arguments.words)]
    with served(arguments.serve) if arguments.serve else contextlib.nullcontext():
        right = sum(attempt(name, *TRIALS[name]) for name in names)
    print(f"{right} of {len(names)} right")
    return int(not right)


if __name__ == "__main__":
    sys.exit(main())
