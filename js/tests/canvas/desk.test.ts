import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { deskOf, graph, node } from "./parts";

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

  it("remembers unfolded nodes through edits, but not into another flow", () => {
    const { desk, model, card } = deskOf(placed());
    desk.toggleFold("b");
    model.change("graph", placed());
    assert.equal(card("b").data.isUnfolded, true);
    model.change("graph", { ...placed(), scene: 1 });
    assert.equal(card("b").data.isUnfolded, false);
  });
});
