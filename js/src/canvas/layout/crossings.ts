// Where wires cross each other or run under a card, judged by the lines as they are drawn.
import type { Box, Point } from "./index";

const STRETCHES = 8;
export const LOOP_CLEARANCE = 14;

/** A wire between two cards. Its ends are so far below their tops. */
export interface Strand {
  source: string;
  target: string;
  sourceY: number;
  targetY: number;
}

export interface Route extends Box {
  points: Point[];
}

/** A wire that runs backwards, as in a loop, goes round above its nodes rather than through them. */
export function goesRound(from: Point, to: Point): boolean {
  return to.x < from.x - 20 && Math.abs(to.y - from.y) < 180;
}

function curve(from: Point, to: Point): Point[] {
  const ahead = to.x - from.x;
  const pull = ahead >= 0 ? ahead / 2 : 6.25 * Math.sqrt(-ahead); // as the canvas library's getBezierPath
  return Array.from({ length: STRETCHES + 1 }, (_, index) => {
    const [t, u] = [index / STRETCHES, 1 - index / STRETCHES];
    const along = t * t * (3 * u + t);
    return { x: from.x + ahead * along + 3 * pull * t * u * (u - t), y: from.y + (to.y - from.y) * along };
  });
}

export function routeOf({ sourceY, targetY }: Strand, source: Box, target: Box): Route {
  const [from, to] = [
    { x: source.x + source.width, y: source.y + sourceY },
    { x: target.x, y: target.y + targetY },
  ];
  const [right, left] = [from.x + LOOP_CLEARANCE, to.x - LOOP_CLEARANCE];
  const top = Math.min(source.y, target.y) - LOOP_CLEARANCE;
  const points = goesRound(from, to)
    ? [from, { x: right, y: from.y }, { x: right, y: top }, { x: left, y: top }, { x: left, y: to.y }, to]
    : curve(from, to);
  const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { points, x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

function overlap(one: Box, other: Box): boolean {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

function isLeftOf(a: Point, b: Point, point: Point): boolean {
  return (b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x);
}

function linesMeet(one: Point[], other: Point[]): boolean {
  for (let i = 1; i < one.length; i++) {
    const [a, b] = [one[i - 1] as Point, one[i] as Point];
    for (let j = 1; j < other.length; j++) {
      const [c, d] = [other[j - 1] as Point, other[j] as Point];
      if (isLeftOf(a, b, c) !== isLeftOf(a, b, d) && isLeftOf(c, d, a) !== isLeftOf(c, d, b)) return true;
    }
  }
  return false;
}

/** Wires that share a pin only fan out from it. */
export function cross(one: Route, other: Route): boolean {
  const share = (index: number) => {
    const [mine, theirs] = [one.points.at(index) as Point, other.points.at(index) as Point];
    return Math.abs(mine.x - theirs.x) + Math.abs(mine.y - theirs.y) < 1;
  };
  return overlap(one, other) && !share(0) && !share(-1) && linesMeet(one.points, other.points);
}

/** A line through a box meets one of its diagonals, unless it only clips an edge. */
export function runsUnder(route: Route, box: Box): boolean {
  if (!overlap(route, box)) return false;
  const [left, right, top, bottom] = [box.x + 2, box.x + box.width - 2, box.y, box.y + box.height];
  const bowTie = [
    { x: left, y: top },
    { x: right, y: bottom },
    { x: right, y: top },
    { x: left, y: bottom },
  ];
  return linesMeet(route.points, bowTie);
}
