import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { holdClicks, TypingBarrier } from "../src/typing";
import { FakeModel } from "./model";
import { find, NEVER_ABORTED, show, typeIn } from "./page";

function start() {
  const root = show(`
    <div>
      <input id="field"><button class="jupyter-button jb-button"></button>
      <div class="jb-canvas-host"><input id="search"></div>
    </div>`);
  const model = new FakeModel({});
  const barrier = new TypingBarrier(model as never, root, NEVER_ABORTED);
  const done: string[] = [];
  const act = (name: string) => barrier.after(() => done.push(name));
  const echo = () => model.reply(model.sent.shift() as object);
  return { root, model, barrier, done, act, echo };
}

describe("the typing barrier", () => {
  it("acts at once if no field was typed in", () => {
    const { model, done, act } = start();
    typeIn("#search");
    act("run");
    assert.deepEqual([done, model.sent], [["run"], []]);
  });

  it("waits for its own echo after typing", () => {
    const { model, barrier, done, act, echo } = start();
    typeIn("#field");
    act("run");
    model.reply({ echo: "another view's" });
    assert.deepEqual([done, barrier.isClear], [[], false]);
    echo();
    assert.deepEqual([done, barrier.isClear], [["run"], true]);
  });

  it("keeps the order of acts, each after the typing before it", () => {
    const { done, act, echo } = start();
    typeIn("#field");
    act("first");
    act("second");
    typeIn("#field");
    act("third");
    echo();
    assert.deepEqual(done, ["first", "second"]);
    echo();
    assert.deepEqual(done, ["first", "second", "third"]);
  });

  it("holds a click back and then lets it through once", () => {
    const { root, barrier, done, echo } = start();
    holdClicks(barrier, root, NEVER_ABORTED);
    find("button").addEventListener("click", () => done.push("click"));
    typeIn("#field");
    find("button").click();
    assert.deepEqual(done, []);
    echo();
    assert.deepEqual(done, ["click"]);
  });
});
