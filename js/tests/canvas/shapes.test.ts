import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  type Ends,
  endLabel,
  endOf,
  fits,
  HEADER,
  handleId,
  handlesOf,
  linkId,
  ROW,
  type Shape,
  shapeOf,
} from "../../src/canvas/shapes";
import { ANY, BLOCKS, CATALOGUE, DICT, end, link, node, TABLE, TEXT } from "./parts";

const into = (name: string, ...path: string[]): Ends => ({ end: end(name, ...path), isSource: false, isWired: true });
const sortShape = (ends: Ends[] = [], isUnfolded = false) => shapeOf(node("a", "sort"), BLOCKS.sort, ends, isUnfolded);
const inputsOf = (shape: Shape) => shape.rows.filter((row) => !row.isSource).map((row) => row.label);

describe("the ends of wires", () => {
  it("come back from their handles, whatever their names hold", () => {
    for (const each of [end("a"), end("a.x"), end("a.@order"), end("a.x/y", "0", 0, 'a/"b"%', "企鹅")]) {
      assert.deepEqual(endOf("a", handleId(each)), each);
    }
  });

  it("are labelled as Python names them", () => {
    assert.equal(endLabel(end("a.item", "price", 0)), 'a.item["price"][0]');
    assert.equal(endLabel(end("a")), "a");
  });

  it("give different links different ids", () => {
    assert.notEqual(linkId(link("a:b.c", "d.e")), linkId(link("a.b:c", "d.e")));
    assert.notEqual(linkId(link("a.x", "b.x")), linkId(link("b.x", "a.x")));
  });

  it("fit unless the catalogue says that they do not", () => {
    assert.deepEqual(
      [TABLE, TEXT, ANY, -1].map((type) => fits(CATALOGUE, TABLE, type)),
      [true, false, true, true],
    );
  });
});

describe("a node's shape", () => {
  it("has outputs, then inputs, and the error pin in the footer", () => {
    const { rows, footerY } = sortShape();
    assert.deepEqual(
      rows.map((row) => [row.label, row.isSource, row.y]),
      [
        ["table", true, footerY - 2 * ROW],
        ["table", false, footerY - ROW],
        ["error", true, footerY],
      ],
    );
  });

  it("folds advanced pins away, and grows a row for each when unfolded", () => {
    const [folded, unfolded] = [sortShape(), sortShape([], true)];
    assert.deepEqual([inputsOf(folded), inputsOf(unfolded)], [["table"], ["table", "by"]]);
    assert.deepEqual([folded.foldable, unfolded.height - folded.height], [1, ROW]);
  });

  it("never folds a wired pin", () => {
    const shape = sortShape([into("a.by")]);
    assert.deepEqual([inputsOf(shape), shape.foldable], [["table", "by"], 0]);
  });

  it("keeps a wired pin that the block has lost", () => {
    assert.equal(sortShape([into("a.gone")]).rows.find((row) => row.label === "gone")?.type, -1);
  });

  it("has one row for each entry of a pin", () => {
    const ends = [into("a.values", "x"), { ...into("a.values", "x"), isWired: false }, into("a.values", "y", "z")];
    const rows = shapeOf(node("a", "fill"), BLOCKS.fill, ends, false).rows.filter((row) => !row.isSource);
    assert.deepEqual(
      rows.map((row) => [row.label, row.type, row.isWired]),
      [
        ["values", DICT, false],
        ['["x"]', ANY, true],
        ['["y"]["z"]', -1, true],
      ],
    );
  });

  it("shows a stored value on the input, not on the output of that name", () => {
    const { rows } = shapeOf({ ...node("a", "sort"), values: { table: "3 rows" } }, BLOCKS.sort, [], false);
    assert.deepEqual(
      rows.map((row) => row.value),
      [undefined, "3 rows", undefined],
    );
  });

  it("grows with a note's text up to a limit", () => {
    const heightOf = (lines: number) =>
      shapeOf({ ...node("a", "note"), values: { text: "line\n".repeat(lines) } }, BLOCKS.note, [], false).height;
    assert.ok(heightOf(1) < heightOf(5) && heightOf(5) < heightOf(50));
    assert.equal(heightOf(50), heightOf(500));
  });

  it("has handles centred on its edges, with two for ordering", () => {
    const shape = sortShape();
    const centres = handlesOf(shape, BLOCKS.sort).map(({ id, x, y, width = 0, height = 0 }) => [
      id,
      x + width / 2,
      y + height / 2,
    ]);
    assert.deepEqual(centres, [
      ["table", shape.width, shape.footerY - 2 * ROW],
      ["table", 0, shape.footerY - ROW],
      ["error", shape.width, shape.footerY],
      ["@order", shape.width, HEADER / 2],
      ["@order", 0, HEADER / 2],
    ]);
  });

  it("is only a header for a widget, which cannot be ordered", () => {
    const shape = shapeOf(node("a", "slider"), BLOCKS.slider, [], false);
    assert.deepEqual([shape.height, handlesOf(shape, BLOCKS.slider).map(({ id }) => id)], [HEADER, ["value"]]);
  });
});
