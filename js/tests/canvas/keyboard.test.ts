import assert from "node:assert/strict";
import { describe, it, type TestContext } from "node:test";
import { ACTIONS } from "../../src/canvas/actions";
import { listenToKeys } from "../../src/canvas/keyboard";
import { find, press } from "../page";
import { deskOf, graph, node } from "./parts";

/** `a`, `b` and `d` stand in a row, and `c` under `b`. */
function start(context: TestContext, ...selected: string[]) {
  const places = { a: [0, 0], b: [300, 0], c: [280, 250], d: [600, 0] } satisfies Record<string, [number, number]>;
  const made = deskOf(graph(Object.entries(places).map(([id, place]) => node(id, "sort", place))));
  const view = new AbortController();
  listenToKeys(made.desk, view.signal);
  context.after(() => view.abort());
  made.desk.select(selected);
  made.commands();
  return made;
}

describe("the keyboard", () => {
  it("gives no chord two meanings", () => {
    const chords = ACTIONS.flatMap((action) => action.keys ?? []);
    assert.deepEqual([...new Set(chords)], chords);
  });

  it("walks to the nearest node in line, and stays at the edge", (context) => {
    const { desk } = start(context);
    const visited = ["Right", "Right", "Down", "Up", "Right", "Right"].flatMap((way) => {
      press("#canvas", `Arrow${way}`);
      return desk.selectedIds;
    });
    assert.deepEqual(visited, ["a", "b", "c", "b", "d", "d"]);
  });

  it("extends the selection with Shift", (context) => {
    const { desk } = start(context, "a");
    press("#canvas", "ArrowRight", { shiftKey: true });
    press("#canvas", "ArrowRight", { shiftKey: true });
    assert.deepEqual(desk.selectedIds, ["a", "b", "d"]);
  });

  it("moves the selection with Alt", (context) => {
    const { commands } = start(context, "b");
    press("#canvas", "ArrowDown", { altKey: true });
    assert.deepEqual(commands(), [{ type: "move", positions: { b: [300, 16] } }]);
  });

  it("takes Ctrl and Cmd alike", (context) => {
    const { commands } = start(context);
    press("#canvas", "z", { ctrlKey: true });
    press("#canvas", "Z", { metaKey: true, shiftKey: true });
    assert.deepEqual(commands(), [{ type: "undo" }, { type: "redo" }]);
  });

  it("deletes only when something is selected", (context) => {
    const { desk, commands } = start(context);
    press("#canvas", "Delete");
    assert.deepEqual(commands(), []);
    desk.select(["c"]);
    press("#canvas", "Delete");
    assert.deepEqual(commands().at(-1), { type: "remove", nodes: ["c"], links: [] });
  });

  it("leaves a text box its keys, but for those that run", (context) => {
    const { commands } = start(context, "a");
    const events = [
      press("#field", "Backspace"),
      press("#field", "ArrowLeft"),
      press("#field", "z", { ctrlKey: true }),
    ];
    assert.ok(events.every((event) => !event.defaultPrevented));
    press("#field", "Enter", { shiftKey: true });
    assert.deepEqual(commands(), [{ type: "run" }]);
  });

  it("undoes from the inspector, but deletes nothing from there", (context) => {
    const { commands } = start(context, "a");
    press("#button", "Delete");
    press("#button", "z", { ctrlKey: true });
    assert.deepEqual(commands(), [{ type: "undo" }]);
  });

  it("keeps out of a popup and of an input method", (context) => {
    const { commands } = start(context, "a");
    press(".jb-popup", "Delete");
    press("#canvas", "Delete", { isComposing: true });
    assert.deepEqual(commands(), []);
  });

  it("steps back one thing for each Escape", (context) => {
    const { desk } = start(context, "a");
    desk.set({ isFullWindow: true });
    desk.say("Saved");
    const after = (selector: string) => {
      press(selector, "Escape");
      return [desk.state.notice !== null, desk.selected.length > 0, desk.state.isFullWindow];
    };
    assert.deepEqual(after("#field"), [true, true, true]);
    assert.ok(document.activeElement === find("#canvas"));
    assert.deepEqual(after("#canvas"), [false, true, true]);
    assert.deepEqual(after("#canvas"), [false, false, true]);
    assert.deepEqual(after("#canvas"), [false, false, false]);
  });

  it("pastes onto the canvas, but not from a text box", (context) => {
    const { commands } = start(context);
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "nodes");
    for (const selector of ["#field", "#canvas"]) {
      find(selector).focus();
      find(selector).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }
    assert.deepEqual(commands(), [{ type: "paste", text: "nodes" }]);
  });
});
