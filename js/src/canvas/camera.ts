// What part of the flow is in view.
import type { Viewport } from "@xyflow/react";
import type { Desk } from "./desk";
import { boxOf, type Card } from "./elements";
import { type Box, boundsOf, type Point } from "./layout";

const MARGIN = 20;
/** Below this a card shows only its title, in larger type. */
export const LEAST_READABLE_ZOOM = 0.5;
const LEAST_ZOOM_FOR_TITLES = 0.25;
export const LEAST_ZOOM = 0.05;

export class Camera {
  /** Until people pan or zoom, the view keeps the flow framed as it and the editor change size. */
  isSteered = false;
  private lastSize = { width: 0, height: 0 };

  constructor(private readonly desk: Desk) {}

  private get size() {
    return { width: this.desk.canvas?.clientWidth ?? 0, height: this.desk.canvas?.clientHeight ?? 0 };
  }

  /** The part of the flow that is in view. */
  get view(): Box {
    const { x, y, zoom } = this.desk.flow?.getViewport() ?? { x: 0, y: 0, zoom: 1 };
    return { x: -x / zoom, y: -y / zoom, width: this.size.width / zoom, height: this.size.height / zoom };
  }

  pointAt(screen: Point): Point {
    return this.desk.flow?.screenToFlowPosition(screen) ?? screen;
  }

  private zoomToFit(bounds: Box): number {
    return Math.min((this.size.width - 2 * MARGIN) / bounds.width, (this.size.height - 2 * MARGIN) / bounds.height);
  }

  /** Nothing while the canvas is hidden. */
  private fitting(bounds: Box, leastZoom: number): Viewport | undefined {
    const { width, height } = this.size;
    if (!width || !height) return undefined;
    const zoom = Math.max(leastZoom, Math.min(1, this.zoomToFit(bounds)));
    const x = Math.max(MARGIN, (width - bounds.width * zoom) / 2) - bounds.x * zoom;
    const y = Math.max(MARGIN, (height - bounds.height * zoom) / 2) - bounds.y * zoom;
    return { x, y, zoom };
  }

  private goTo(wanted: Viewport | undefined): void {
    const now = this.desk.flow?.getViewport();
    const isThere = now?.x === wanted?.x && now?.y === wanted?.y && now?.zoom === wanted?.zoom;
    if (wanted && !isThere) void this.desk.flow?.setViewport(wanted);
  }

  fit(boxes = this.desk.state.cards.map(boxOf)): void {
    this.goTo(this.fitting(boundsOf(boxes), LEAST_ZOOM));
  }

  /** A flow so large that not even its titles could be read is shown from its start, unless it was just imported. */
  framing(): Viewport | undefined {
    const bounds = boundsOf(this.desk.state.cards.map(boxOf));
    const showsAll = this.zoomToFit(bounds) >= LEAST_ZOOM_FOR_TITLES || this.desk.state.graph.is_import;
    return this.fitting(bounds, showsAll ? LEAST_ZOOM : LEAST_READABLE_ZOOM);
  }

  frame(afresh = false): void {
    if (afresh) this.isSteered = false;
    if (!this.isSteered) this.goTo(this.framing());
  }

  /** Show the whole flow, and go on doing so. */
  showAll(boxes = this.desk.state.cards.map(boxOf)): void {
    this.fit(boxes);
    this.isSteered = this.zoomToFit(boundsOf(boxes)) < LEAST_ZOOM_FOR_TITLES; // framing would zoom in again
  }

  /** A pane that opens or grows must not cover the card that people are working on. */
  resized(): void {
    const { x, y, zoom } = this.desk.flow?.getViewport() ?? { x: 0, y: 0, zoom: 1 };
    const { width, height } = this.lastSize;
    this.lastSize = this.size;
    this.frame();
    const [card, ...others] = this.desk.selected;
    if (!this.isSteered || !card || others.length || card.dragging || !this.size.height) return;
    const [left, top] = [x + card.position.x * zoom, y + card.position.y * zoom];
    if (left >= 0 && left < width && top >= 0 && top < height) this.reveal([card]);
  }

  /** Pan as little as brings the cards into view. */
  reveal(cards: Card[]): void {
    if (!cards.length || !this.desk.flow) return;
    const [wanted, view] = [
      boundsOf(cards.map((card) => ({ ...boxOf(card), height: card.data.shape.height }))),
      this.view,
    ];
    const start = (from: number, length: number, viewFrom: number, viewLength: number) => {
      const isInView = from >= viewFrom && from + length <= viewFrom + viewLength;
      return isInView ? viewFrom : Math.min(from - MARGIN, Math.max(viewFrom, from + length + MARGIN - viewLength));
    };
    const [x, y] = [
      start(wanted.x, wanted.width, view.x, view.width),
      start(wanted.y, wanted.height, view.y, view.height),
    ];
    if (x === view.x && y === view.y) return;
    const zoom = this.desk.flow.getZoom();
    void this.desk.flow.setViewport({ x: -x * zoom, y: -y * zoom, zoom });
  }

  zoomBy(factor: number): void {
    this.isSteered = true;
    void this.desk.flow?.zoomTo(this.desk.flow.getZoom() * factor);
  }
}
