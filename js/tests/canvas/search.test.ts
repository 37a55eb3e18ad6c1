import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { importPath, matching } from "../../src/canvas/search";

const CHOICES = [
  { label: "Load a sheet", search: "read table excel" },
  { label: "Table to read" },
  { label: "Read table rows" },
  { label: "Read table" },
  { label: "Read a file", search: "text" },
].map((choice) => ({ ...choice, group: "Files", act() {} }));

const found = (query: string) => matching(CHOICES, query).map((choice) => choice.label);

describe("searching", () => {
  it("ranks the exact label, then its start, then its words, then other text", () => {
    assert.deepEqual(found(" READ table "), ["Read table", "Read table rows", "Table to read", "Load a sheet"]);
  });

  it("needs every word, from the label or the other text", () => {
    assert.deepEqual(found("text fil"), ["Read a file"]);
    assert.deepEqual(found("text excel"), []);
  });

  it("knows an import path when it is whole", () => {
    const typed = [" scipy.stats.t ", "np.add()", "scipy.", "read table", "1.5", "a.b(c)"];
    assert.deepEqual(typed.map(importPath), ["scipy.stats.t", "np.add", ...Array(4).fill(undefined)]);
  });

  it("takes signs literally", () => {
    assert.deepEqual(found(".*"), []);
  });

  it("keeps the order and the groups only while nothing is typed", () => {
    assert.deepEqual(matching(CHOICES, "  "), CHOICES);
    assert.deepEqual(
      matching(CHOICES, "excel").map((choice) => choice.group),
      [undefined],
    );
  });
});
