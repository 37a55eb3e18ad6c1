// The kernel's graph as the canvas library's nodes and edges.
import type { Edge, Node } from "@xyflow/react";
import type { BlockView, EndView, GraphView, LinkView, NodeView } from "../messages";
import { arrange, type Box, type Pair, type Piece, type Point } from "./layout";
import type { Strand } from "./layout/crossings";
import { untangle } from "./layout/untangle";
import { type Ends, endLabel, GLIMPSE, HEADER, handleId, handlesOf, linkId, type Shape, shapeOf } from "./shapes";

export type Card = Node<{
  view: NodeView;
  block: BlockView;
  shape: Shape;
  isUnfolded: boolean;
  /** Where the kernel or the layout last put it. A drag holds until that changes. */
  anchor: Point;
  signature?: string;
}>;
export type Wire = Edge<{ link: LinkView }>;

/** What one view shows beyond the flow itself. */
export interface Extras {
  unfolded: ReadonlySet<string>;
  entries: Ends[];
}

/** With room for the glimpse that a run will add. */
export function pieceOf(id: string, { shape, block }: Pick<Card["data"], "shape" | "block">): Piece {
  const hasGlimpse = block.kind === "block" || block.kind === "flow";
  return { id, width: shape.width, height: shape.height + (hasGlimpse ? GLIMPSE : 0) };
}

export function boxOf({ id, data, position }: Card): Box {
  const { width, height } = pieceOf(id, data);
  return { x: position.x, y: position.y, width, height };
}

function pairsOf(links: LinkView[]): Pair[] {
  return links.map((link) => [link.source.node, link.target.node]);
}

export function titleOf({ view, block }: Pick<Card["data"], "view" | "block">): string {
  return view.title ?? block.name;
}

export function strandsOf(cards: Card[], links: LinkView[]): Strand[] {
  const shapes = new Map(cards.map((card) => [card.id, card.data.shape]));
  const yOf = (end: EndView, isSource: boolean) =>
    shapes.get(end.node)?.rows.find((row) => row.isSource === isSource && handleId(row.end) === handleId(end))?.y ??
    HEADER / 2;
  return links.map(({ source, target }) => ({
    source: source.node,
    target: target.node,
    sourceY: yOf(source, true),
    targetY: yOf(target, false),
  }));
}

/** New places for all the cards, with few crossings. */
export function tidied(cards: Card[], links: LinkView[]): Map<string, Box> {
  const pieces = cards.map((card) => pieceOf(card.id, card.data));
  const places = arrange(pieces, pairsOf(links));
  const boxes = new Map(pieces.map(({ id, width, height }) => [id, { ...(places.get(id) as Point), width, height }]));
  return untangle(boxes, strandsOf(cards, links));
}

function endsByNode(graph: GraphView, added: Ends[]): Map<string, Ends[]> {
  const found = new Map<string, Ends[]>(graph.nodes.map((node) => [node.id, []]));
  for (const { source, target } of graph.links) {
    found.get(source.node)?.push({ end: source, isSource: true, isWired: true });
    found.get(target.node)?.push({ end: target, isSource: false, isWired: true });
  }
  for (const entry of added) found.get(entry.end.node)?.push(entry);
  return found;
}

/** Worked out at the first comparison, which the first paint does not need. */
function signatureOf(data: Card["data"]): string {
  const { view, block, shape, anchor, isUnfolded } = data;
  data.signature ??= JSON.stringify([view, block.name, block.description, shape, anchor, isUnfolded]);
  return data.signature;
}

/** A card that did not change stays the same object, and is not drawn again. */
export function cardsOf(graph: GraphView, extras: Extras, earlier: Card[]): Card[] {
  const ends = endsByNode(graph, extras.entries);
  const before = new Map(earlier.map((card) => [card.id, card]));
  const parts = graph.nodes.map((view) => {
    const block = graph.blocks[view.block] as BlockView;
    const isUnfolded = extras.unfolded.has(view.id);
    return { view, block, isUnfolded, shape: shapeOf(view, block, ends.get(view.id) ?? [], isUnfolded) };
  });
  const pieces = parts.map((part) => {
    const { id, position } = part.view;
    const piece = pieceOf(id, part);
    if (position) piece.position = { x: position[0], y: position[1] };
    return piece;
  });
  const arranged = arrange(pieces, pairsOf(graph.links));
  return parts.map((part, index) => {
    const { view, block, shape } = part;
    const anchor = pieces[index]?.position ?? (arranged.get(view.id) as Point);
    const data = { view, block, shape, anchor, isUnfolded: part.isUnfolded };
    const old = before.get(view.id);
    if (old && signatureOf(old.data) === signatureOf(data)) return old;
    const stays = old?.data.anchor.x === anchor.x && old.data.anchor.y === anchor.y;
    return {
      id: view.id,
      type: "card",
      position: stays ? old.position : anchor,
      selected: old?.selected ?? false,
      width: shape.width,
      height: shape.height,
      measured: { width: shape.width, height: shape.height },
      handles: handlesOf(shape, block),
      ariaLabel: view.hides_id ? titleOf(part) : `${titleOf(part)} (${view.id})`,
      data,
    };
  });
}

export function wiresOf(graph: GraphView, earlier: Wire[]): Wire[] {
  const before = new Map(earlier.map((wire) => [wire.id, wire]));
  return graph.links.map((link) => {
    const id = linkId(link);
    const old = before.get(id);
    if (old?.data?.link.static === link.static) return old;
    const kind = link.source.pin === null ? "order" : link.source.pin === "error" ? "error" : "value";
    return {
      id,
      type: "wire",
      source: link.source.node,
      target: link.target.node,
      sourceHandle: handleId(link.source),
      targetHandle: handleId(link.target),
      selected: old?.selected ?? false,
      className: `jb-edge-${kind}${link.static ? " jb-edge-static" : ""}`,
      ariaLabel: `${endLabel(link.source)} → ${endLabel(link.target)}`,
      data: { link },
    };
  });
}

export function withSelection<Element extends Card | Wire>(elements: Element[], ids: Iterable<string>): Element[] {
  const wanted = new Set(ids);
  return elements.map((each) =>
    !!each.selected === wanted.has(each.id) ? each : { ...each, selected: !each.selected },
  );
}
