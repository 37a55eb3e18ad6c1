import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { deskOf, graph, node } from "./parts";

const wideFlow = () => deskOf(graph([node("near", "read", [100, 100]), node("far", "read", [5000, 100])]));

describe("the camera", () => {
  it("tells its view in the flow's own units", () => {
    const { desk, viewport } = wideFlow();
    Object.assign(viewport, { x: -100, y: 50, zoom: 0.5 });
    assert.deepEqual(desk.camera.view, { x: 200, y: -100, width: 1600, height: 1200 });
  });

  it("centres a small flow without enlarging it", () => {
    const { desk, viewport } = wideFlow();
    desk.camera.fit([{ x: 100, y: 100, width: 200, height: 100 }]);
    assert.deepEqual(viewport, { x: 200, y: 150, zoom: 1 });
  });

  it("shrinks a large flow to fit inside the margins", () => {
    const { desk, viewport } = wideFlow();
    desk.camera.fit([{ x: 0, y: 0, width: 3040, height: 400 }]);
    assert.deepEqual(viewport, { x: 20, y: 250, zoom: 0.25 });
  });

  it("frames a flow too large to read from its start", () => {
    const { desk, viewport } = wideFlow();
    desk.camera.frame();
    assert.deepEqual([viewport.zoom, viewport.x + 100 * viewport.zoom], [0.5, 20]);
  });

  it("frames an import whole, however large", () => {
    const { desk, viewport, receive } = wideFlow();
    receive({ ...desk.state.graph, scene: 1, is_import: true });
    assert.ok(viewport.zoom < 0.2 && desk.camera.view.width > 5000);
  });

  it("stops framing once it is steered, until asked afresh", () => {
    const { desk, viewport } = wideFlow();
    desk.camera.zoomBy(2);
    desk.camera.frame();
    assert.equal(viewport.zoom, 2);
    desk.camera.frame(true);
    assert.equal(viewport.zoom, 0.5);
  });

  it("pans as little as reveals a card", () => {
    const { desk, viewport, card } = wideFlow();
    desk.camera.reveal([card("near")]);
    assert.deepEqual(viewport, { x: 0, y: 0, zoom: 1 });
    desk.camera.reveal([card("far")]);
    assert.equal(viewport.x + 5000 + card("far").data.shape.width, 780);
    desk.camera.reveal([card("near")]);
    assert.equal(viewport.x + 100, 20);
  });

  it("keeps the selected card in view as the canvas shrinks, unless it was out of view", () => {
    for (const [id, moves] of [
      ["near", true],
      ["far", false],
    ] as const) {
      const { desk, viewport, card } = wideFlow();
      desk.camera.isSteered = true;
      desk.select([id]);
      desk.camera.resized();
      Object.assign(desk.canvas as object, { clientHeight: 150 });
      desk.camera.resized();
      assert.equal(viewport.y, moves ? Math.max(-80, 30 - card(id).data.shape.height) : 0);
    }
  });

  it("frames the flow again after showing all of it", () => {
    const { desk } = deskOf(graph([node("only", "read", [100, 900])]));
    desk.camera.zoomBy(2);
    desk.camera.showAll();
    Object.assign(desk.canvas as object, { clientHeight: 250 });
    desk.camera.resized();
    const { y, height } = desk.camera.view;
    assert.ok(y < 900 && y + height > 900 + (desk.card("only")?.data.shape.height ?? Infinity));
  });

  it("stays still while the canvas has no size", () => {
    const { desk, viewport } = wideFlow();
    desk.canvas = null;
    desk.camera.fit();
    assert.deepEqual(viewport, { x: 0, y: 0, zoom: 1 });
  });
});
