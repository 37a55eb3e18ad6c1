import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { guardKeys } from "../../src/support/keys";
import { find, NEVER_ABORTED, press, show } from "../page";

function start(kind: "jb-form" | "jb-editor") {
  const notebook = show(
    `<div><div class="${kind}"><input><p class="jb-actions"><button class="jb-primary"></button></p></div></div>`,
  );
  const heard: string[] = [];
  notebook.addEventListener("keydown", (event) => heard.push(event.key));
  find("button").addEventListener("click", () => heard.push("Run"));
  guardKeys(find(`.${kind}`), NEVER_ABORTED);
  return heard;
}

describe("the guard on keys", () => {
  it("lets the notebook hear only saving, modifiers and Escape from a form", () => {
    const heard = start("jb-form");
    for (const key of ["d", "x", "s", "Enter", "Shift", "Escape"]) press("button", key);
    press("button", "s", { ctrlKey: true });
    assert.deepEqual(heard, ["Shift", "Escape", "s"]);
  });

  it("runs a form in place of its cell", () => {
    const heard = start("jb-form");
    press("input", "Enter", { shiftKey: true });
    assert.deepEqual(heard, ["Run"]);
  });

  it("leaves Escape and running to the editor", () => {
    const heard = start("jb-editor");
    press("input", "Escape");
    press("input", "Enter", { shiftKey: true });
    assert.deepEqual(heard, []);
  });
});
