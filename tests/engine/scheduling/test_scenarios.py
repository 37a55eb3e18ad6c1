"""Graphs with the results that AutoGPT Platform's routing gave for them. Skipped without the recordings."""

import json
import re
from typing import Any

import pytest

import jupyter_blocks as jb
from tests.paths import AUTOGPT

RECORDINGS = AUTOGPT / "scenarios.json"
SCENARIOS = json.loads(RECORDINGS.read_text(encoding="utf-8")) if RECORDINGS.exists() else []

# Where this engine differs on purpose; all else is as recorded.
DIFFERENCES: dict[str, dict[str, Any]] = {
    "null_into_required_stalls": {"outputs": {"out": [None, 1]}, "fired": {"v": 2, "o": 2}, "waiting": set()},
    "error_wired": {"outputs": {"out": ["x"], "err": ["Index 9 is out of range for a list of length 1."]}},
    "error_unwired": {"errors": ["g"]},
    "schema_mismatch_stalls": {
        "outputs": {"out": [3.0], "err": ["The input operation takes"]},
        "fired": {"c": 2, "e": 1},
        "waiting": set(),
    },
    "coerce_to_float": {"outputs": {"out": [2.5]}, "fired": {"o": 1}, "errors": ["c", "c", "c"]},
    "coerce_to_str": {"outputs": {"out": ['{"a": "é"}', "true", "1.0", "[1]"]}},
    "input_without_value": {"refusal": "The input 'x' has no value"},
    "output_records_unformatted": {"outputs": {"n": ["<v>"], "formatted": ["<v>"]}},
}


def pin_of(pins: Any, name: str) -> Any:
    whole, *parts = re.split(r"_([#$@])_", name)
    pin = pins[whole]
    for kind, key in zip(parts[::2], parts[1::2], strict=True):
        pin = pin[int(key) if kind == "$" else key]
    return pin


def flow_of(graph: dict[str, Any]) -> jb.Flow:
    flow = jb.Flow(graph["name"])
    for node in graph["nodes"]:
        flow.add(node["block_id"], node["id"], **node["input_default"])
    for link in graph["links"]:
        source = pin_of(flow[link["source_id"]].outputs, link["source_name"])
        flow.connect(source, pin_of(flow[link["sink_id"]].inputs, link["sink_name"]), static=link["is_static"])
    return flow


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["name"])
def test_a_graph_gives_its_recorded_result(scenario: dict[str, Any]) -> None:
    assert ("here" in scenario) == (scenario["name"] in DIFFERENCES)
    ours, flow = DIFFERENCES.get(scenario["name"], {}), flow_of(scenario["graph"])
    if "refusal" in ours:
        with pytest.raises(jb.FlowError, match=ours["refusal"]):
            flow.run()
        return

    run = flow.run(check=False)

    outputs, expected = run.outputs, ours.get("outputs", scenario["outputs"])
    if "err" in expected:
        outputs["err"] = [message[: len(expected["err"][0])] for message in outputs["err"]]
    if scenario["name"] == "fan_in_merges":
        outputs["out"].sort()
    assert json.dumps(outputs, sort_keys=True) == json.dumps(expected, sort_keys=True)  # as text, 1 is not 1.0
    counts = scenario["executions"]
    fired = {node: each.get("COMPLETED", 0) + each.get("FAILED", 0) for node, each in counts.items()}
    assert run.fired == fired | ours.get("fired", {})
    assert set(run.waiting) == ours.get("waiting", {node for node, each in counts.items() if "INCOMPLETE" in each})
    assert [failure.node_id for failure in run.errors] == ours.get("errors", [])
    assert run.status == ("failed" if "errors" in ours else "completed")
