import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { arrange, type Box, boundsOf, Floor, GAP, type Pair, type Piece, type Point } from "../../src/canvas/layout";
import { overlap } from "./parts";

const SIZE = { width: 100, height: 50 };
const piece = (id: string, position?: Point): Piece => ({ id, ...SIZE, position });

function boxesOf(pieces: Piece[], links: Pair[]): Box[] {
  const places = arrange(pieces, links);
  return pieces.map((each) => ({ ...each, ...((each.position ?? places.get(each.id)) as Point) }));
}

describe("bounds", () => {
  it("hold every box", () => {
    const boxes = [
      { x: -30, y: 10, ...SIZE },
      { x: 200, y: -5, ...SIZE },
    ];
    assert.deepEqual(boundsOf(boxes), { x: -30, y: -5, width: 330, height: 65 });
  });

  it("of nothing are empty", () => {
    assert.deepEqual(boundsOf([]), { x: 0, y: 0, width: 0, height: 0 });
  });
});

describe("the floor", () => {
  const floor = new Floor([
    { x: 0, y: 70, ...SIZE },
    { x: 0, y: 0, ...SIZE },
    { x: 0, y: 400, ...SIZE },
  ]);

  it("gives a free place as it was wanted", () => {
    assert.deepEqual(floor.roomFor({ x: 100, y: 0, ...SIZE }), { x: 100, y: 0 });
  });

  it("goes down to the first gap that is large enough", () => {
    assert.deepEqual(floor.roomFor({ x: -50, y: 0, ...SIZE }), { x: -50, y: 120 + GAP.y });
    assert.deepEqual(floor.roomFor({ x: 0, y: 0, width: 100, height: 300 }), { x: 0, y: 450 + GAP.y });
  });
});

describe("arranging", () => {
  for (const count of [7, 300]) {
    it(`puts each of ${count} nodes right of its feeder and over no other, the same each time`, () => {
      const pieces = Array.from({ length: count }, (_, index) => piece(String(index)));
      const links = pieces.slice(1).map(({ id }, index): Pair => [String(Math.floor(index / 2)), id]);
      const boxes = boxesOf(pieces, links);
      const xOf = (id: string) => (boxes[Number(id)] as Box).x;
      for (const [source, target] of links) assert.equal(xOf(target), xOf(source) + SIZE.width + GAP.x);
      assert.ok(boxes.every((one) => boxes.every((other) => one === other || !overlap(one, other))));
      assert.deepEqual(boxesOf(pieces, links), boxes);
    });
  }

  it("leaves placed nodes alone and puts new ones beside their neighbours", () => {
    const pieces = [piece("before"), piece("placed", { x: 500, y: 300 }), piece("after")];
    const places = arrange(pieces, [
      ["before", "placed"],
      ["placed", "after"],
    ]);
    assert.deepEqual(Object.fromEntries(places), {
      before: { x: 400 - GAP.x, y: 300 },
      after: { x: 600 + GAP.x, y: 300 },
    });
  });

  it("lines up the tops of cards that are nearly as tall", () => {
    const [first, second] = boxesOf([piece("a"), { ...piece("b"), height: 60 }], [["a", "b"]]) as [Box, Box];
    assert.equal(first.y, second.y);
  });

  it("takes loops, and ids that every object has as properties", () => {
    const links: Pair[] = [
      ["constructor", "__proto__"],
      ["__proto__", "constructor"],
      ["__proto__", "__proto__"],
    ];
    const boxes = boxesOf([piece("constructor"), piece("__proto__")], links);
    assert.deepEqual(boxes.map((box) => box.x).sort(), [0, SIZE.width + GAP.x]);
  });
});
