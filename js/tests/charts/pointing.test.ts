import assert from "node:assert/strict";
import { test } from "node:test";
import { insetOf, markAt, pointAt } from "../../src/charts/geometry";
import { Queue } from "../../src/charts/queue";
import type { ChartArea } from "../../src/messages";

const area: ChartArea = { x: [0, 8], y: [0, 100] };
const pixels = { x: 800, y: 100 };

test("a place on a panel is a position, and a drag past its edge ends there", () => {
  assert.deepEqual(pointAt(area, false, 0.25, 0.25), { x: 2, y: 75 });
  assert.deepEqual(pointAt(area, true, 3, 0.25), { x: 8, y: 25 });
  assert.deepEqual(insetOf(area, false, { x: [2, 99], y: [0, 75] }), [0.25, 0, 0, 0.25]);
});

test("the nearest mark of the facet is pointed at, and never a gap", () => {
  const points = { x: [1, 1.1, 1.02, 1], y: [50, 50, 50, null], f: [0, 0, 1, 0] };
  assert.equal(markAt(points, 0, { x: 1.02, y: 50 }, area, pixels), 0);
  assert.equal(markAt(points, 0, { x: 1, y: 0 }, area, pixels), -1);
  assert.equal(markAt({ x: [1], x2: [3], y: [60], y2: [0] }, 0, { x: 2, y: 30 }, area, pixels), 0);
});

test("of one drag's waiting steps only the last is sent, and no other gesture is lost", async () => {
  const sent: string[] = [];
  await new Promise<void>((resolve) => {
    const queue = new Queue(0, resolve);
    for (const step of ["a1", "a2", "a3", "b1"]) queue.add(async () => sent.push(step), step[0]);
  });
  assert.deepEqual(sent, ["a1", "a3", "b1"]);
});
