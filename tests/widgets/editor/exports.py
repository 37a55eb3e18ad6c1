"""An AutoGPT export as real ones are: UUIDs for ids, far apart, with a block and a pin that do not exist here."""

import itertools
import uuid

from jupyter_blocks import blocks

SEARCH_THE_WEB = "87840993-2053-44b7-8da4-187ad4ee518c"


def wide_export(length=12):
    ids = [str(uuid.UUID(int=number + 1)) for number in range(length)]
    nodes = [
        {
            "id": id,
            "block_id": blocks.StoreValueBlock().id if number else SEARCH_THE_WEB,
            "metadata": {"position": {"x": 600 * number, "y": 500 * (number % 3)}},
        }
        for number, id in enumerate(ids)
    ]
    links = [
        {"source_id": one, "source_name": "output", "sink_id": other, "sink_name": "input"}
        for one, other in itertools.pairwise(ids)
    ]
    return {"name": "Imported", "nodes": nodes, "links": [*links, {**links[0], "sink_name": "gone"}]}
