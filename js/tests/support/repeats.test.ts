import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { ignoreRepeats } from "../../src/support/repeats";
import { find, NEVER_ABORTED, press, show } from "../page";

function start() {
  const root = show(`
    <div>
      <button id="run" class="jupyter-button jb-button"></button>
      <button id="add" class="jupyter-button jb-button jb-repeats"></button>
      <div class="jb-field"><div class="jb-html"><button id="folder"></button></div></div>
      <div class="jb-toolbar">
        <button id="run-all" class="jb-button"></button><button id="undo" class="jb-button jb-icon-only"></button>
      </div>
      <button id="next-page"></button>
    </div>`);
  ignoreRepeats(root, NEVER_ABORTED);
}

function clicksHeard(selector: string): number {
  let heard = 0;
  find(selector).addEventListener("click", () => heard++);
  for (const detail of [1, 2]) find(selector).dispatchEvent(new MouseEvent("click", { detail, bubbles: true }));
  return heard;
}

describe("repeats", () => {
  it("makes one click of a double click, except on buttons that are meant to be pressed again", () => {
    start();
    assert.deepEqual(
      ["#run", "#folder", "#run-all", "#add", "#undo", "#next-page"].map(clicksHeard),
      [1, 1, 1, 2, 2, 2],
    );
  });

  it("makes one press of a held Enter", () => {
    start();
    const prevented = [false, true].map((repeat) => press("#run", "Enter", { repeat }).defaultPrevented);
    assert.deepEqual(prevented, [false, true]);
  });
});
