// Where nodes go that nobody has placed. The same flow always gets the same layout, so two views agree.
import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Piece {
  id: string;
  width: number;
  height: number;
  position?: Point;
}

export type Pair = readonly [source: string, target: string];

export const GAP = { x: 44, y: 20 };
const MOST_FOR_DAGRE = 120; // beyond this it takes longer than the first paint may
const COLUMN = 128;

export function boundsOf(boxes: Box[]): Box {
  if (!boxes.length) return { x: 0, y: 0, width: 0, height: 0 };
  const edge = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y, width, height } of boxes) {
    edge.left = Math.min(edge.left, x);
    edge.top = Math.min(edge.top, y);
    edge.right = Math.max(edge.right, x + width);
    edge.bottom = Math.max(edge.bottom, y + height);
  }
  return { x: edge.left, y: edge.top, width: edge.right - edge.left, height: edge.bottom - edge.top };
}

/** The boxes placed so far, by column, so that finding room does not look at them all. */
export class Floor {
  private readonly columns = new Map<number, Box[]>();

  constructor(boxes: Box[] = []) {
    for (const box of boxes) this.add(box);
  }

  private spanned(box: Box): Box[][] {
    const found = [];
    for (let index = Math.floor(box.x / COLUMN); index <= (box.x + box.width) / COLUMN; index++) {
      if (!this.columns.has(index)) this.columns.set(index, []);
      found.push(this.columns.get(index) as Box[]);
    }
    return found;
  }

  add(box: Box): void {
    for (const column of this.spanned(box)) column.push(box);
  }

  /** The first free place at or below the wanted one. */
  roomFor(wanted: Box): Point {
    const mayBeInTheWay = (box: Box) =>
      wanted.y < box.y + box.height + GAP.y && box.x < wanted.x + wanted.width && wanted.x < box.x + box.width;
    const beside = this.spanned(wanted)
      .flatMap((column) => column.filter(mayBeInTheWay))
      .sort((one, other) => one.y - other.y);
    let { y } = wanted;
    for (const box of beside) {
      if (box.y < y + wanted.height + GAP.y && y < box.y + box.height + GAP.y) y = box.y + box.height + GAP.y;
    }
    return { x: wanted.x, y };
  }
}

function byDagre(pieces: Piece[], links: Pair[]): Map<string, Point> {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y, edgesep: 4 });
  const numbers = new Map(pieces.map((piece, index) => [piece.id, `n${index}`])); // an id may be "constructor"
  const tallest = Math.max(...pieces.map((piece) => piece.height));
  for (const { id, width, height } of pieces) {
    // dagre lines up middles. Given one height, cards that are nearly alike get their title bars in line.
    graph.setNode(numbers.get(id) as string, { width, height: height > 0.72 * tallest ? tallest : height });
  }
  for (const [source, target] of links) {
    if (source !== target) graph.setEdge(numbers.get(source) as string, numbers.get(target) as string, {});
  }
  layout(graph);
  return new Map(
    pieces.map(({ id }) => {
      const { x, y, width, height } = graph.node(numbers.get(id) as string);
      return [id, { x: Math.round(x - width / 2), y: Math.round(y - height / 2) }];
    }),
  );
}

/** Each node right of what feeds it, or else left of what it feeds. Pieces come after their feeders. */
function oneByOne(pieces: Piece[], links: Pair[]): Map<string, Point> {
  const boxes = new Map<string, Box>();
  for (const { id, width, height, position } of pieces) if (position) boxes.set(id, { ...position, width, height });
  const floor = new Floor([...boxes.values()]);
  const corner = boundsOf([...boxes.values()]);
  const neighbours = new Map(pieces.map(({ id }) => [id, { sources: [] as string[], targets: [] as string[] }]));
  for (const [source, target] of links) {
    neighbours.get(target)?.sources.push(source);
    neighbours.get(source)?.targets.push(target);
  }
  const found = new Map<string, Point>();
  for (const { id, width, height } of pieces.filter((piece) => !piece.position)) {
    const placed = (side: "sources" | "targets") =>
      neighbours.get(id)?.[side].flatMap((each) => boxes.get(each) ?? []) ?? [];
    const [feeders, fed] = [boundsOf(placed("sources")), boundsOf(placed("targets"))];
    let wanted: Point = corner;
    if (feeders.width) wanted = { x: feeders.x + feeders.width + GAP.x, y: feeders.y };
    else if (fed.width) wanted = { x: fed.x - width - GAP.x, y: fed.y };
    const position = floor.roomFor({ x: wanted.x, y: wanted.y, width, height });
    found.set(id, position);
    const box = { x: position.x, y: position.y, width, height };
    boxes.set(id, box);
    floor.add(box);
  }
  return found;
}

/** Positions for the pieces that have none. Those that have one stay. */
export function arrange(pieces: Piece[], links: Pair[]): Map<string, Point> {
  const unplaced = pieces.filter((piece) => !piece.position).length;
  if (!unplaced) return new Map();
  const isSmall = pieces.length <= MOST_FOR_DAGRE && links.length <= 2 * MOST_FOR_DAGRE;
  return unplaced === pieces.length && isSmall ? byDagre(pieces, links) : oneByOne(pieces, links);
}
