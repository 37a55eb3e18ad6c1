import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { type Card, cardsOf, wiresOf, withSelection } from "../../src/canvas/elements";
import { graph, link, node } from "./parts";

const NO_EXTRAS = { unfolded: new Set<string>(), entries: [] };
const [a, b] = [node("a", "read", [0, 0]), node("b", "sort", [300, 40])];
const cards = cardsOf(graph([a, b]), NO_EXTRAS, []);

describe("cards", () => {
  it("stand where the kernel says, and are named for screen readers", () => {
    const [card] = cardsOf(graph([{ ...b, title: "Heaviest" }]), NO_EXTRAS, []);
    assert.deepEqual([card?.position, card?.ariaLabel], [{ x: 300, y: 40 }, "Heaviest (b)"]);
  });

  it("stay the same objects unless they change", () => {
    const later = cardsOf(graph([{ ...a }, { ...b, title: "New" }]), NO_EXTRAS, cards);
    assert.deepEqual(
      later.map((card, index) => card === cards[index]),
      [true, false],
    );
  });

  it("keep a drag and the selection until the kernel moves them", () => {
    const dragged = [{ ...(cards[0] as Card), position: { x: 7, y: 9 }, selected: true }];
    const [renamed] = cardsOf(graph([{ ...a, title: "New" }]), NO_EXTRAS, dragged);
    const [moved] = cardsOf(graph([{ ...a, position: [50, 60] }]), NO_EXTRAS, dragged);
    assert.deepEqual([renamed?.position, renamed?.selected], [{ x: 7, y: 9 }, true]);
    assert.deepEqual(moved?.position, { x: 50, y: 60 });
  });

  it("are replaced only where the selection changes", () => {
    const later = withSelection(cards, ["b"]);
    assert.deepEqual(
      later.map((card) => card.selected),
      [false, true],
    );
    assert.equal(later[0], cards[0]);
  });
});

describe("wires", () => {
  const value = link("a.table", "b.table");

  it("are drawn by their kind", () => {
    const wires = wiresOf(graph([a, b], [value, link("a.error", "b.by"), link("a", "b")]), []);
    assert.deepEqual(
      wires.map((wire) => [wire.className, wire.ariaLabel]),
      [
        ["jb-edge-value", "a.table → b.table"],
        ["jb-edge-error", "a.error → b.by"],
        ["jb-edge-order", "a → b"],
      ],
    );
  });

  it("are drawn again, still selected, only when they turn static", () => {
    const earlier = wiresOf(graph([a, b], [value]), []).map((wire) => ({ ...wire, selected: true }));
    assert.equal(wiresOf(graph([a, b], [{ ...value }]), earlier)[0], earlier[0]);
    const [wire] = wiresOf(graph([a, b], [{ ...value, static: true }]), earlier);
    assert.deepEqual([wire?.className, wire?.selected], ["jb-edge-value jb-edge-static", true]);
  });
});
