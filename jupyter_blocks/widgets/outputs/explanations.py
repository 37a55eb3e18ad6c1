"""A record's note and failures, with the nodes in them called by their titles."""

from __future__ import annotations

from ...engine.results.records import Failure, NodeRecord
from ...engine.sub_flow import SubFlowBlock
from ...graph.graph import Graph
from ...graph.titles import full_name, without_uuids


def note_text(record: NodeRecord, graph: Graph | None) -> str:
    """`graph` has the titles as they are now."""
    if graph is None:
        return record.note
    blame = record.blame
    node = graph.nodes.get(blame.node_id) if blame else None
    return blame.note(full_name(node)) if blame and node else without_uuids(record.note, graph)


def failure_text(record: NodeRecord, failure: Failure) -> str:
    """A sub-flow's failure starts with the path of ids to the node that failed, such as `group/read: `."""
    ids, names = [record.step.id], []
    while isinstance(record.step.block, SubFlowBlock) and record.inner_run_failed and record.inner_run:
        graph, records = record.step.block.graph, record.inner_run.records.values()
        culprit = next((each for each in records if each.failures and not each.step.handles_errors), None)
        if culprit is None:
            break
        record = culprit
        ids.append(record.step.id)
        names.append(full_name(graph.nodes.get(record.step.id, record.step.data)))
    path, separator, reason = failure.message.partition(f"{'/'.join(ids)}: ")
    is_placed = names and separator and (not path or path.endswith("/"))
    return f"{' › '.join(names)}: {reason}" if is_placed else failure.message
