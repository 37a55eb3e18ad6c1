"""The cost of a form, beside ipyautoui and hand-written ipywidgets: `python -m tests.benchmarks.forms`."""

import gc
import statistics
import time

import ipywidgets
from ipyautoui import AutoUi
from pydantic import create_model

import jupyter_blocks as jb
from tests.widgets.helpers import block_of

KINDS = [
    (str, "text", ipywidgets.Text),
    (int, 1, ipywidgets.IntText),
    (float, 0.5, ipywidgets.FloatText),
    (bool, True, ipywidgets.Checkbox),
]
ROUNDS = 41


def builders(count):
    kinds = {f"field_{number}": KINDS[number % len(KINDS)] for number in range(count)}
    fields = {name: kind[:2] for name, kind in kinds.items()}
    block, model = block_of(**fields), create_model("Model", **fields)
    return {
        "jupyter_blocks": lambda: jb.BlockForm(block),
        "by hand": lambda: ipywidgets.VBox(
            [widget(value=value, description=name) for name, (_, value, widget) in kinds.items()]
        ),
        "ipyautoui": lambda: AutoUi(model),
    }


def measure(build):
    models = ipywidgets.widgets.widget._instances
    gc.collect()
    before, started = set(models), time.process_time()
    build()
    seconds, made = time.process_time() - started, set(models) - before
    for model_id in made:
        if model_id in models:
            models[model_id].close()
    return seconds, len(made)


def main():
    for build in builders(4).values():
        build()  # imports, and the models that all forms share
    print("| Fields | Built by | Models a field | Time | Against by hand |\n|---|---|---|---|---|")
    for count in (10, 50, 200):
        ways = builders(count)
        rounds = [{name: measure(build) for name, build in ways.items()} for _ in range(ROUNDS)]
        medians = {name: statistics.median(each[name][0] for each in rounds) for name in ways}
        for name, seconds in medians.items():
            ratio = seconds / medians["by hand"]
            print(f"| {count} | {name} | {rounds[0][name][1] / count:.1f} | {seconds * 1000:.1f} ms | {ratio:.2f} |")


if __name__ == "__main__":
    main()
