import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { deskOf, graph, node, traitsOf } from "./parts";

const placed = () => graph([node("a", "read", [0, 0]), node("b", "sort", [300, 0])]);

describe("the desk", () => {
  it("fixes the automatic layout before an edit, but not before a run", () => {
    const { desk, card, commands } = deskOf(graph([node("a", "read", [0, 0]), node("b", "sort")]));
    const { x, y } = card("b").position;
    desk.send({ type: "run" });
    desk.send({ type: "duplicate", nodes: ["a"] });
    assert.deepEqual(commands(), [
      { type: "run" },
      { type: "place", positions: { b: [x, y] } },
      { type: "duplicate", nodes: ["a"] },
    ]);
  });

  it("reports a selection once", () => {
    const { desk, commands } = deskOf(placed());
    desk.select(["a"]);
    desk.select(["a"]);
    assert.deepEqual(commands(), [{ type: "select", nodes: ["a"] }]);
  });

  it("takes another view's selection without sending it back, and ignores the echo of its own", () => {
    const { desk, model, commands } = deskOf(placed());
    model.change("selection", { nodes: ["b"], view: "another view", serial: 1 });
    model.change("selection", { nodes: ["a"], view: "this view", serial: 2 });
    desk.reportSelection();
    assert.deepEqual([desk.selectedIds, commands()], [["b"], []]);
  });

  it("shows only its own notices, until the next command that is no selection", () => {
    const { desk, model } = deskOf(placed());
    model.reply({ view: "this view", notice: { text: "Mine" } });
    model.reply({ view: "another view", notice: { text: "Theirs" } });
    desk.select(["a"]);
    assert.equal(desk.state.notice?.text, "Mine");
    desk.send({ type: "undo" });
    assert.equal(desk.state.notice, null);
  });

  it("puts the shards' nodes in the kernel's order", () => {
    const { desk, receive } = deskOf(placed());
    receive(graph(["c", "a", "b"].map((id) => node(id, "read"))));
    assert.equal(desk.state.cards.map(({ id }) => id).join(""), "cab");
  });

  it("asks for a shard that it missed", () => {
    const { desk, model, commands } = deskOf(placed());
    const { shard_0, ...rest } = traitsOf(graph([node("c", "read")]), 2);
    model.update(rest);
    assert.deepEqual([desk.state.cards.length, commands()[0]], [2, { type: "send_again" }]);
    model.update({ shard_0 });
    assert.deepEqual([desk.state.cards.map(({ id }) => id), commands()], [["c"], []]);
  });

  it("remembers unfolded nodes through edits, but not into another flow", () => {
    const { desk, receive, card } = deskOf(placed());
    desk.toggleFold("b");
    receive(placed());
    assert.equal(card("b").data.isUnfolded, true);
    receive({ ...placed(), scene: 1 });
    assert.equal(card("b").data.isUnfolded, false);
  });
});
