"""An agent's loop: think, call, observe."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncGenerator, Collection
from typing import Any, Literal, NamedTuple

from ..core.errors import BlockExecutionError
from ..core.firing.host import Host
from ..core.firing.review import Place
from ..core.language import tr
from .describing import describe
from .model import Model, NoToolsError
from .replies import ReplyError, extract_json, first_that_fits
from .stream import Call, Message, Reply
from .toolbox import FAILED, Toolbox

Calling = Literal["auto", "native", "json"]

MOST_CALLS = 32  # in one step
LONGEST_LOGGED = 1_000

_PURPOSE = "Do the user's task. Call a tool whenever one can find or work out something, instead of guessing."
_ACTIONS = """Each of your replies is one JSON object, and nothing else. To call a tool:
{"action": "call_tool", "name": "<the tool's name>", "args": {"<argument>": <value>}}
Its result comes back in the next message. When the task is done:
{"action": "finish", "answer": "<your answer to the user>"}"""
# A small model follows what it read last. Without these it copies a tool's definition, or repeats its call.
_FIRST_CUE = 'Which action comes next? Reply with its JSON, which starts with {"action":'
_LATER_CUE = 'If that settles the task, reply with the "finish" action and your answer. If not, call a tool.'
_AN_ACTION = re.compile(r"""<tool_call>|action["']\s*:\s*["'](call_tool|finish)|["']args["']\s*:""")
_CUT = "Your reply was cut at the length limit, so nothing was done. Reply more briefly."


class _Decision(NamedTuple):
    """What a reply comes to: calls, an answer, or a complaint about it."""

    calls: tuple[Call, ...] = ()
    answer: str | None = None
    complaint: str = ""


class Agent:
    def __init__(self, model: Model, toolbox: Toolbox, host: Host, calling: Calling) -> None:
        self._model, self._toolbox, self._host, self._calling = model, toolbox, host, calling
        self._schemas = toolbox.schemas()
        self._has_called = False
        self.messages: list[Message] = []
        self.answer = ""

    async def work(self, task: str, instructions: str, most_steps: int) -> AsyncGenerator[str, None]:
        """Yield a line for all that happens, and leave the `answer`."""
        self._task, self._instructions = task, instructions
        self.messages = self._opening()
        for step in range(1, most_steps + 1):
            self._host.progress(None, tr("Step {step} of at most {most}", step=step, most=most_steps))
            reply = await self._think()
            decision = self._move_of(reply)
            is_native = bool(reply.calls and decision.calls)
            self.messages.append(
                _with_calls(reply) if is_native else {"role": "assistant", "content": reply.said or "…"}
            )
            if decision.answer is not None:
                self.answer = decision.answer
                yield tr("Step {step}: answers: {text}", step=step, text=_for_log(decision.answer))
                return
            if decision.complaint:
                if reply.said.strip():
                    yield tr("Step {step}: says: {text}", step=step, text=_for_log(reply.said))
                self.messages.append({"role": "user", "content": decision.complaint})
                yield tr(
                    "Step {step}: the reply cannot be used. {text}", step=step, text=decision.complaint.split("\n")[0]
                )
                continue
            if is_native and reply.said.strip():
                yield tr("Step {step}: thinks: {text}", step=step, text=_for_log(reply.said))
            results = []
            for number, call in enumerate(decision.calls, 1):  # in turn, since one may depend on what another did
                name = _for_log(call.name)
                yield tr("Step {step}: calls {tool} with {text}", step=step, tool=name, text=_for_log(call.arguments))
                place = Place(number, len(decision.calls))
                result = await self._toolbox._dispatch(call.name, call.arguments, self._host, place)
                results.append(result)
                self._has_called = self._has_called or not result.startswith(FAILED)
                yield tr("Step {step}: {tool} gives: {text}", step=step, tool=name, text=_for_log(result))
            self.messages += _observations(decision.calls, results, is_native=is_native)
            if self._calling == "json":
                self.messages[-1]["content"] += f"\n\n{_LATER_CUE}"
        raise BlockExecutionError(
            tr("The agent has no answer at step {most}, its last. See its log, or raise Max steps.", most=most_steps)
        )

    def _opening(self) -> list[Message]:
        parts, task = [_PURPOSE, self._instructions], self._task
        if self._calling == "json":
            tools = (json.dumps(each["function"], ensure_ascii=False) for each in self._schemas)
            parts += ["\n".join(["The tools:", *tools]), _ACTIONS]
            task = f"Task: {task}\n\n{_FIRST_CUE}"
        return [{"role": "system", "content": "\n\n".join(filter(None, parts))}, {"role": "user", "content": task}]

    async def _think(self) -> Reply:
        if self._calling != "json":
            try:
                reply = await self._model.ask(self.messages, tools=self._schemas)
                if self._calling == "native" or not await self._ignored_tools(reply):
                    return reply
            except NoToolsError:
                if self._calling == "native":
                    raise
            self._model.remark(tr("Used JSON actions, as the model takes no native tool calls."))
            self._calling = "json"
            self.messages[:2] = self._opening()
        return await self._model.ask(self.messages)

    async def _ignored_tools(self, reply: Reply) -> bool:
        """Some servers drop the tools without a word. Then the prompt counts as many tokens without them."""
        words = sum(len(each["content"].split()) for each in self.messages)
        is_short = 0 < reply.prompt_tokens < words + len(json.dumps(self._schemas)) // 4
        if reply.calls or len(self.messages) > 2 or not is_short:
            return False
        try:
            return (await self._model.ask(self.messages, max_tokens=1)).prompt_tokens == reply.prompt_tokens
        except BlockExecutionError:  # such as a reasoning model, which needs more than a token
            return False

    def _move_of(self, reply: Reply) -> _Decision:
        if reply.is_cut:
            return _Decision(complaint=_CUT)
        if len(reply.calls) > MOST_CALLS:
            return _Decision(complaint=f"Nothing was done: make at most {MOST_CALLS} calls at a time.")
        if reply.calls:
            return _Decision(reply.calls)
        said = reply.said.strip()
        if not said:
            return _Decision(complaint="Your reply is empty. Call a tool, or give your answer.")
        if self._calling == "native":
            return _Decision(answer=said)
        names = [each["function"]["name"] for each in self._schemas]
        try:
            return first_that_fits(reply.text, lambda value: _action(value, names))
        except ReplyError as error:
            # Models often drop the format for their last word. Before any result, that would be a guess.
            tried_action = _AN_ACTION.search(said) is not None
            if (self._calling == "auto" or self._has_called) and not tried_action:
                return _Decision(answer=said)
            return _Decision(complaint=f"{error}\n{_ACTIONS}")


def _action(value: Any, names: Collection[str]) -> _Decision:
    """Besides our own form, this takes a native call that a server passed on as text."""
    if isinstance(value, dict):
        action, name = value.get("action"), value.get("name")
        arguments = [value[key] for key in ("args", "arguments", "parameters") if key in value]
        if action == "finish" and value.get("answer") is not None:
            answer = value["answer"]
            return _Decision(answer=answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
        if isinstance(name, str) and (action == "call_tool" or (action is None and arguments and name in names)):
            return _Decision((Call("", name, arguments[0] if arguments else {}),))
        if isinstance(action, str) and action in names and arguments:
            return _Decision((Call("", action, arguments[0]),))
    raise ReplyError('It needs "action": "call_tool" with a "name", or "action": "finish" with an "answer".')


def _with_calls(reply: Reply) -> Message:
    calls = [
        {
            **call.attached,
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": _as_valid_json(call.arguments)},
        }
        for call in reply.calls
    ]
    return {**reply.attached, "role": "assistant", "content": reply.said, "tool_calls": calls}


def _as_valid_json(arguments: str) -> str:
    """Servers parse the calls in the history, and would refuse every later request over a broken one."""
    try:
        value = extract_json(arguments)
    except ReplyError:
        value = None
    return json.dumps(value if isinstance(value, dict) else {}, ensure_ascii=False)


def _observations(calls: tuple[Call, ...], results: list[str], *, is_native: bool) -> list[Message]:
    pairs = zip(calls, results, strict=True)
    if is_native:
        return [{"role": "tool", "tool_call_id": call.id, "content": result} for call, result in pairs]
    return [{"role": "user", "content": f"Result of {call.name}: {result}"} for call, result in pairs]


def _for_log(value: Any) -> str:
    return describe(value, longest=LONGEST_LOGGED).strip()
