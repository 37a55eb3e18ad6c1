import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { addBlock, addEntry, addFiles, linkChoices, openPalette, openWires } from "../../src/canvas/choices";
import { boxOf, type Card } from "../../src/canvas/elements";
import { GAP } from "../../src/canvas/layout";
import type { Row } from "../../src/canvas/shapes";
import type { AddNode } from "../../src/messages";
import { BLOCKS, CATALOGUE, deskOf, end, graph, link, node, TEXT } from "./parts";

const start = () =>
  deskOf(graph([node("a", "read", [0, 0]), node("b", "sort", [0, 400]), node("c", "fill", [0, 800])]));
const rowOf = (card: Card, label: string) => card.data.shape.rows.find((row) => row.label === label) as Row;

describe("the palette", () => {
  it("offers an output the blocks that take it, those of its very type first", () => {
    const { desk, card } = start();
    openPalette(desk, undefined, rowOf(card("a"), "table"));
    assert.deepEqual(
      desk.state.popup?.choices.map(({ label, group }) => [label, group]),
      [
        ["sort", "Table"],
        ["print", "All"],
        ["fill", "All"],
      ],
    );
  });

  it("offers an input no block for its error pin alone", () => {
    const { desk, card, offered } = start();
    openPalette(desk, undefined, rowOf(card("a"), "path"));
    assert.deepEqual(offered(), ["fill"]);
  });

  it("adds the chosen block where the wire was dropped", () => {
    const { desk, card, choose, commands } = start();
    openPalette(desk, { x: 500, y: 30 }, rowOf(card("a"), "table"));
    choose("sort");
    const wire = { end: end("a.table"), is_source: true };
    assert.deepEqual(commands(), [{ type: "search" }, { type: "add", block: "sort", position: [500, 30], wire }]);
  });

  it("wires a block that takes a table to the one selected node", () => {
    const { desk, choose, commands } = start();
    const wireOf = (block: string, ...selected: string[]) => {
      desk.select(selected);
      openPalette(desk);
      choose(block);
      return (commands().at(-1) as AddNode).wire;
    };
    assert.deepEqual(wireOf("sort", "a"), { end: end("a.table"), is_source: true });
    const others = [wireOf("sort"), wireOf("sort", "a", "b"), wireOf("sort", "c"), wireOf("read", "c")];
    assert.deepEqual(others, [null, null, null, null]);
  });

  it("offers an input first the block that asks for its very type", () => {
    const { desk, assets, card, offered } = start();
    const entry = (name: string) => ({ block: { ...BLOCKS.slider, name }, category: "All", search: "" });
    assets.change("catalogue", { ...CATALOGUE, palette: [entry("any"), { ...entry("file"), asks_for: TEXT }] });
    openPalette(desk, undefined, rowOf(card("a"), "path"));
    assert.deepEqual(offered(), ["file", "any"]);
  });

  it("takes types of one everyday name for the same, as all lists of choices are", () => {
    const { desk, assets, card, offered } = start();
    const entry = (name: string) => ({ block: { ...BLOCKS.slider, name }, category: "All", search: "" });
    const palette = [entry("any"), { ...entry("dropdown"), asks_for: CATALOGUE.types.length }];
    assets.change("catalogue", { ...CATALOGUE, palette, types: [...CATALOGUE.types, "Text"] });
    openPalette(desk, undefined, rowOf(card("a"), "path"));
    assert.deepEqual(offered(), ["dropdown", "any"]);
  });

  it("follows the catalogue only while it is open", () => {
    const { desk, assets, offered } = start();
    openPalette(desk);
    assert.deepEqual(offered(), ["print", "read", "sort", "fill", "note"]);
    assets.change("catalogue", { ...CATALOGUE, palette: CATALOGUE.palette.slice(0, 1) });
    assert.deepEqual(offered(), ["print"]);
    desk.set({ popup: null });
    assets.change("catalogue", CATALOGUE);
    assert.equal(offered(), undefined);
  });
});

describe("a new block", () => {
  it("covers no card on which its file was dropped", () => {
    const { desk, card, commands } = deskOf(graph([node("a", "read", [0, 0])]));
    addFiles(desk, ["a.csv"], { x: 10, y: 10 });
    const [[, y], { height }] = [(commands()[0] as AddNode).position, boxOf(card("a"))];
    assert.ok(y >= height);
  });

  it("goes right of the selected node", () => {
    const { desk, card, commands } = start();
    desk.select(["b"]);
    addBlock(desk, BLOCKS.print);
    assert.deepEqual((commands().at(-1) as AddNode).position, [boxOf(card("b")).width + GAP.x, 400]);
  });

  it("goes below a node that is in its way", () => {
    const { desk, card, commands } = start();
    addBlock(desk, BLOCKS.print, { x: 10, y: 810 });
    assert.deepEqual((commands()[0] as AddNode).position, [10, 800 + boxOf(card("c")).height + GAP.y]);
  });
});

describe("wiring by keyboard", () => {
  it("lists the inputs that fit, folded ones too, and the nodes to order", () => {
    const { desk, card, offered, choose, commands } = start();
    openWires(desk, card("a"));
    const byPin = ["table → sort (b) › table", "table → new_block", "error → sort (b) › by", "error → new_block"];
    assert.deepEqual(offered(), [...byPin, "then → sort (b)", "then → fill (c)"]);
    choose("then → fill (c)");
    assert.deepEqual(commands(), [{ type: "connect", link: link("a", "c") }]);
  });

  it("offers to make a link static, unless it only orders", () => {
    const { desk, commands } = start();
    const value = link("a.table", "b.table");
    linkChoices(desk, value)[0]?.act();
    assert.deepEqual(commands(), [{ type: "connect", link: { ...value, static: true } }]);
    assert.deepEqual(
      linkChoices(desk, link("a", "b")).map((choice) => choice.label),
      ["unwire"],
    );
  });

  it("asks for a dictionary's key, and counts a list's indexes", () => {
    const { desk, card } = start();
    const values = rowOf(card("c"), "values");
    addEntry(desk, values);
    desk.state.popup?.accept?.act("town");
    addEntry(desk, { ...values, entries: "indexes" });
    addEntry(desk, { ...values, entries: "indexes" });
    assert.deepEqual(
      card("c").data.shape.rows.flatMap((row) => row.end.path),
      ["town", 0, 1],
    );
  });
});
