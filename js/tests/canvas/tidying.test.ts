import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { boxOf, cardsOf, strandsOf, tidied } from "../../src/canvas/elements";
import { type Box, boundsOf, GAP } from "../../src/canvas/layout";
import { cross, routeOf, runsUnder } from "../../src/canvas/layout/crossings";
import type { GraphView } from "../../src/messages";
import { end, graph, link, node, overlap } from "./parts";

const cardsIn = (flow: GraphView) => cardsOf(flow, { unfolded: new Set(), entries: [] }, []);
const automatic = (flow: GraphView) => new Map(cardsIn(flow).map((card) => [card.id, boxOf(card)]));

function faults(flow: GraphView, boxes: Map<string, Box>) {
  const [box, all] = [(id: string) => boxes.get(id) as Box, [...boxes.values()]];
  const routes = strandsOf(cardsIn(flow), flow.links).map((each) => routeOf(each, box(each.source), box(each.target)));
  return {
    crossings: routes.flatMap((one, index) => routes.slice(index + 1).filter((other) => cross(one, other))).length,
    underCards: routes.flatMap((route) => all.filter((each) => runsUnder(route, each))).length,
    overlaps: all.flatMap((one, index) => all.slice(index + 1).filter((other) => overlap(one, other))).length,
  };
}

const NONE = { crossings: 0, underCards: 0, overlaps: 0 };

describe("tidying up", () => {
  it("stacks the sources in the order of the pins that they feed, the same each time", () => {
    const links = ["b", "d", "a", "c"].map((id) => ({ ...link(`${id}.table`, "all"), target: end("all.values", id) }));
    const flow = graph([..."abcd"].map((id) => node(id, "read")).concat(node("all", "fill")), links);
    const boxes = tidied(cardsIn(flow), links);
    const downwards = [..."abcd"].sort((one, other) => (boxes.get(one) as Box).y - (boxes.get(other) as Box).y);
    assert.deepEqual(downwards, ["b", "d", "a", "c"]);
    assert.ok(faults(flow, automatic(flow)).crossings > 0);
    assert.deepEqual(faults(flow, boxes), NONE);
    assert.deepEqual(tidied(cardsIn(flow), links), boxes);
  });

  it("leads a wire past the cards that it skips", () => {
    const links = [link("a.table", "b.table"), link("b.table", "c.table"), link("c.table", "d.table")];
    const nodes = (y?: number) => [..."abcd"].map((id, x) => node(id, "sort", y === undefined ? null : [240 * x, y]));
    const flow = graph(nodes(0), [...links, link("a.error", "d.by")]);
    assert.equal(faults(flow, automatic(flow)).underCards, 2);
    assert.deepEqual(faults(flow, tidied(cardsIn(flow), flow.links)), NONE);
  });

  it("keeps parts that no wire joins close together", () => {
    for (const ids of ["ab", "abc", "abcd", "abcde"]) {
      const links = [...ids.slice(1)].map((id, index) => link(`${ids[index]}.table`, `${id}.table`));
      const flow = graph([...ids].map((id) => node(id, "sort")).concat(node("lone", "read")), links);
      const boxes = tidied(cardsIn(flow), links);
      const heights = [...boxes.values()].reduce((sum, box) => sum + box.height, 0);
      assert.ok(boundsOf([...boxes.values()]).height <= heights + 2 * GAP.y, ids);
      assert.deepEqual(faults(flow, boxes), NONE);
    }
  });

  it("takes a flow with no wires, and a node that feeds itself", () => {
    for (const links of [[], [link("a.table", "a.table")]]) {
      const flow = graph([node("a", "sort"), node("b", "note")], links);
      assert.deepEqual(faults(flow, tidied(cardsIn(flow), links)), NONE);
    }
  });
});
