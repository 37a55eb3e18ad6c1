// Reading the pointer over a chart. It listens on an element that stays, so a new drawing does not end a drag.
import { freshId } from "../dom";
import type { ChartArea } from "../messages";
import { changed, contains, markAt, type Point, pointAt, type Span, scaled } from "./geometry";
import { addsToSelection } from "./parts";
import type { Scene } from "./scene";

export type Brush = { area: ChartArea; facet: number; gesture: string };

export interface Target {
  readonly scene: Scene | undefined;
  /** The element over a facet's marks. */
  panel(facet: number): Element | undefined;
  /** The selection's box, if it is one that can be moved. */
  movable(facet: number): ChartArea | undefined;
  brush(brush: Brush, isDone: boolean): void;
  /** At -1 is no mark. */
  click(index: number, adds: boolean): void;
  hover(index: number, event: MouseEvent): void;
  zoom(area: ChartArea): void;
}

interface Press {
  event: PointerEvent;
  facet: number;
  start: Point;
  area: ChartArea;
  moved: ChartArea | undefined;
  gesture: string;
  brush?: Brush;
  isDrag?: boolean;
}

const LEAST_DRAG = 4; // pixels

function facetOf({ target }: Event): number | undefined {
  const facet = (target as HTMLElement).closest<HTMLElement>(".jb-chart-panel")?.dataset.facet;
  return facet === undefined ? undefined : Number(facet);
}

export function readGestures(plot: HTMLElement, target: Target, signal: AbortSignal): void {
  let press: Press | undefined;

  const locate = (event: MouseEvent, facet: number | undefined, within?: ChartArea) => {
    const { scene } = target;
    const box = facet === undefined ? undefined : target.panel(facet)?.getBoundingClientRect();
    if (!scene || !box || facet === undefined) return undefined;
    const [across, down] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const point = pointAt(within ?? scene.area, scene.drawing.is_upside_down, across, down);
    const mark = () => markAt(scene.marks, facet, point, scene.area, { x: box.width, y: box.height });
    return { scene, facet, point, mark };
  };

  const down = (event: PointerEvent) => {
    const at = event.button === 0 && !press ? locate(event, facetOf(event)) : undefined;
    if (!at) return;
    const box = target.movable(at.facet);
    const moved = box && contains(box, at.point) ? box : undefined;
    press = { event, facet: at.facet, start: at.point, area: at.scene.area, moved, gesture: freshId() };
    getSelection()?.removeAllRanges(); // or the browser would drag the selected text, and cancel this drag
    plot.setPointerCapture(event.pointerId);
    target.hover(-1, event);
  };

  const drag = (event: PointerEvent, held: Press) => {
    const { start, facet, gesture } = held;
    const at = locate(event, facet, held.area);
    held.isDrag ||= Math.hypot(event.clientX - held.event.clientX, event.clientY - held.event.clientY) >= LEAST_DRAG;
    if (!at || !held.isDrag) return;
    const { directions } = at.scene.drawing;
    const shifted = (area: ChartArea, sign: number) =>
      changed(
        area,
        directions,
        (span, along) => span.map((end) => end + sign * (at.point[along] - start[along])) as Span,
      );
    if (held.event.shiftKey) return target.zoom(shifted(held.area, -1));
    const between = (_: Span, along: "x" | "y") => [start[along], at.point[along]].sort((a, b) => a - b) as Span;
    held.brush = {
      area: held.moved ? shifted(held.moved, 1) : changed(held.area, directions, between),
      facet,
      gesture,
    };
    target.brush(held.brush, false);
  };

  const move = (event: PointerEvent) => {
    if (press) drag(event, press);
    else target.hover(locate(event, facetOf(event))?.mark() ?? -1, event);
  };

  let lastClick: PointerEvent | undefined;
  const up = (event: PointerEvent) => {
    const held = press;
    press = undefined;
    if (held?.brush) target.brush(held.brush, true);
    if (!held || held.isDrag || event.type !== "pointerup") return;
    // The second half of a double click would take the first back.
    const isRepeat = lastClick && event.timeStamp - lastClick.timeStamp < 350 && Math.abs(event.x - lastClick.x) < 3;
    lastClick = event;
    if (!isRepeat) target.click(locate(event, held.facet)?.mark() ?? -1, addsToSelection(event));
  };

  // The plain wheel scrolls the page. A pinch arrives as a wheel with Ctrl.
  const wheel = (event: WheelEvent) => {
    const at = (event.ctrlKey || event.metaKey) && !press ? locate(event, facetOf(event)) : undefined;
    if (!at) return;
    event.preventDefault();
    const factor = 2 ** (Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 50, 0.5));
    target.hover(-1, event);
    target.zoom(
      changed(at.scene.area, at.scene.drawing.directions, (span, along) => scaled(span, at.point[along], factor)),
    );
  };

  plot.addEventListener("pointerdown", down, { signal });
  plot.addEventListener("pointermove", move, { signal });
  plot.addEventListener("pointerup", up, { signal });
  plot.addEventListener("pointercancel", up, { signal });
  plot.addEventListener("pointerleave", (event) => target.hover(-1, event), { signal });
  plot.addEventListener("wheel", wheel, { signal, passive: false });
  // With Shift, the notebook would select cells.
  const keep = (event: MouseEvent) => event.shiftKey && facetOf(event) !== undefined && event.preventDefault();
  plot.addEventListener("mousedown", keep, { signal });
}
