// Between a panel's pixels and the positions of the kernel's marks.
import type { ChartArea } from "../messages";

export type Span = [number, number];
export type Point = { x: number; y: number };
export type Marks = Partial<Record<"x" | "y" | "x2" | "y2" | "f", Array<number | null>>>;

export const DIRECTIONS = ["x", "y"] as const;
const REACH = 14; // pixels

const width = ([low, high]: Span) => high - low;
const clamp = (fraction: number) => Math.min(Math.max(fraction, 0), 1);

/** The position at fractions of a panel, counted from its top left corner. */
export function pointAt(area: ChartArea, isUpsideDown: boolean, across: number, down: number): Point {
  const up = isUpsideDown ? down : 1 - down;
  return { x: area.x[0] + clamp(across) * width(area.x), y: area.y[0] + clamp(up) * width(area.y) };
}

/** How far a part of the area is from each side of the panel, as fractions: top, right, bottom, left. */
export function insetOf(area: ChartArea, isUpsideDown: boolean, part: ChartArea): number[] {
  const [x, y] = DIRECTIONS.map((each) => [
    clamp((part[each][0] - area[each][0]) / width(area[each])),
    clamp((area[each][1] - part[each][1]) / width(area[each])),
  ]) as [Span, Span];
  return isUpsideDown ? [y[0], x[1], y[1], x[0]] : [y[1], x[1], y[0], x[0]];
}

/** The area with new spans in these directions. */
export function changed(area: ChartArea, directions: string[], change: (span: Span, along: "x" | "y") => Span) {
  const [x, y] = DIRECTIONS.map((each) => (directions.includes(each) ? change(area[each], each) : area[each]));
  return { x, y } as ChartArea;
}

export function scaled([low, high]: Span, centre: number, factor: number): Span {
  return [centre + (low - centre) * factor, centre + (high - centre) * factor];
}

export function contains(area: ChartArea, point: Point): boolean {
  return DIRECTIONS.every((each) => area[each][0] <= point[each] && point[each] <= area[each][1]);
}

/** The index of the mark under a point or close to it, or -1. Of equals the last wins, which is drawn on top. */
export function markAt(marks: Marks, facet: number, point: Point, area: ChartArea, pixels: Point): number {
  const gap = (along: "x" | "y", index: number) => {
    const start = marks[along]?.[index] ?? Number.NaN;
    const end = marks[`${along}2`]?.[index] ?? start;
    const outside = Math.max(Math.min(start, end) - point[along], point[along] - Math.max(start, end), 0);
    return (outside / width(area[along])) * pixels[along];
  };
  let [nearest, least] = [-1, marks.x2 ? REACH / 3 : REACH];
  for (let index = 0; index < (marks.x?.length ?? 0); index++) {
    const distance = Math.hypot(gap("x", index), gap("y", index));
    if (distance <= least && (marks.f?.[index] ?? 0) === facet) [nearest, least] = [index, distance];
  }
  return nearest;
}
