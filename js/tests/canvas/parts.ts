// Small blocks, graphs and a desk that the canvas's tests share.
import { Desk } from "../../src/canvas/desk";
import type { Card } from "../../src/canvas/elements";
import type { Kernel } from "../../src/canvas/kernel";
import type { Box } from "../../src/canvas/layout";
import type { BlockView, Catalogue, EndView, GraphView, LinkView, NodeView, Request } from "../../src/messages";
import { TypingBarrier } from "../../src/typing";
import { FakeModel } from "../model";
import { find, NEVER_ABORTED, show } from "../page";

export const [TABLE, TEXT, ANY, DICT] = [0, 1, 2, 3];

function block(key: string, parts: Partial<BlockView>): BlockView {
  return { key, kind: "block", name: key, description: "", inputs: [], outputs: [], ...parts };
}

const error = { name: "error", type: TEXT };
const table = { name: "table", type: TABLE };

export const BLOCKS = {
  print: block("print", { inputs: [{ name: "value", type: ANY }], outputs: [error] }),
  read: block("read", { inputs: [{ name: "path", type: TEXT }], outputs: [error, table] }),
  sort: block("sort", { inputs: [table, { name: "by", type: TEXT, advanced: true }], outputs: [error, table] }),
  fill: block("fill", {
    inputs: [{ name: "values", type: DICT, entries: "keys", entry_type: ANY }],
    outputs: [error, { name: "text", type: TEXT }],
  }),
  note: block("note", { kind: "note", inputs: [{ name: "text", type: TEXT }] }),
  slider: block("slider", { kind: "widget", outputs: [{ name: "value", type: ANY }] }),
};

export const CATALOGUE: Catalogue = {
  starters: [],
  palette: Object.values(BLOCKS)
    .filter(({ kind }) => kind !== "widget")
    .map((each) => ({ block: each, category: "All", search: "" })),
  types: ["Table", "Text", "Any", "Dictionary"],
  python_types: ["DataFrame", "str", "Any", "dict"],
  fits: ["1010", "0110", "1111", "0011"],
};

export function node(id: string, key: keyof typeof BLOCKS, position: NodeView["position"] = null): NodeView {
  return { id, block: key, title: null, position, values: {} };
}

/** From "node.pin", or "node" for the end of an ordering link. */
export function end(name: string, ...path: EndView["path"]): EndView {
  const [id = "", pin = null] = name.split(".");
  return { node: id, pin, path };
}

export function link(source: string, target: string): LinkView {
  return { source: end(source), target: end(target), static: false };
}

export function graph(nodes: NodeView[], links: LinkView[] = []): GraphView {
  return { scene: 0, is_import: false, trail: ["Flow"], blocks: BLOCKS, nodes, links };
}

export function overlap(one: Box, other: Box): boolean {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

/** With the nodes in two shards by turns, and the links in the first. */
export function traitsOf({ nodes, links, ...rest }: GraphView, revision: number) {
  const outline = { node_shards: nodes.map((_, index) => index % 2), link_shards: links.map(() => 0) };
  return {
    shard_0: { revision, nodes: nodes.filter((_, index) => index % 2 === 0), links },
    shard_1: { revision, nodes: nodes.filter((_, index) => index % 2 === 1), links: [] },
    outline: { ...rest, ...outline, revisions: [revision, revision] },
  };
}

/** A desk with a canvas of 800 × 600, and no kernel or React behind it. */
export function deskOf(shown: GraphView) {
  const root = show(`
    <div class="jb-root jb-editor">
      <div class="jb-canvas-host"><div id="canvas" tabindex="0"></div><div class="jb-popup"></div></div>
      <div class="jb-inspector"><input id="field"><button id="button"></button></div>
    </div>`);
  const model = new FakeModel({
    ...traitsOf(shown, 1),
    selection: { nodes: [] as string[], view: "", serial: 0 },
    toolbar: { problems: [] },
  });
  const labels = new Proxy({}, { get: (_, name) => name }); // each label reads as its own name
  const assets = new FakeModel({ catalogue: CATALOGUE, labels });
  const typing = new TypingBarrier(model as never, root, NEVER_ABORTED);
  const desk = new Desk({ model, assets, root, typing, view: "this view" } as unknown as Kernel);
  const viewport = { x: 0, y: 0, zoom: 1 };
  const size = { clientWidth: { value: 800 }, clientHeight: { value: 600, writable: true } };
  desk.canvas = Object.defineProperties(find("#canvas"), size);
  desk.flow = {
    getViewport: () => viewport,
    getZoom: () => viewport.zoom,
    setViewport: (wanted: object) => Object.assign(viewport, wanted),
    zoomTo: (zoom: number) => Object.assign(viewport, { zoom }),
    screenToFlowPosition: (point: object) => point,
  } as unknown as Desk["flow"];
  return {
    desk,
    model,
    assets,
    viewport,
    receive: (next: GraphView) => model.update(traitsOf(next, model.get("shard_0").revision + 1)),
    card: (id: string) => desk.card(id) as Card,
    /** What was sent since the last call. */
    commands: () => model.sent.splice(0).map((request) => (request as Request).command),
    offered: () => desk.state.popup?.choices.map((choice) => choice.label),
    choose: (label: string) => desk.state.popup?.choices.find((choice) => choice.label === label)?.act(),
  };
}
