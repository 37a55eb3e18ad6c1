// A chart on the page. The kernel makes its marks, keeps its zoom, and turns what is pointed at into a selection.
import { freshId } from "../dom";
import type { ChartArea, ChartDrawing, ChartMarking, ChartReply } from "../messages";
import { changed, insetOf, scaled } from "./geometry";
import { type Brush, readGestures, type Target } from "./gestures";
import { ask, type ChartModel, type Mount, type Question } from "./kernel";
import { element, iconButton, isIn, Legend, Tooltip } from "./parts";
import { Queue } from "./queue";
import { Scene } from "./scene";

const SELECTION_REST = 70; // milliseconds
const ZOOM_DELAY = 180;
const MOST_BOXES = 50;

class Chart implements Target {
  scene: Scene | undefined;
  private marking: ChartMarking | undefined;
  /** The box under the hand. It stays until the kernel has said what it selects. */
  private held: (Brush & { isDone: boolean }) | undefined;
  private zoomTimer: number | undefined;
  private pointed: { index: number; event: MouseEvent; lines: Array<[string, string]> } | undefined;
  private size = "";
  private readonly panels = new Map<number, HTMLElement>();
  private readonly plot = element("div", "jb-chart-plot");
  private readonly tools = element("div", "jb-chart-tools");
  private readonly tooltip = new Tooltip();
  private readonly legend = new Legend((index, adds) => this.select({ type: "color", index, adds }));
  private readonly reset: HTMLButtonElement;
  private readonly drawings = new Queue();
  private readonly tooltips = new Queue(30);
  private readonly selections = new Queue(SELECTION_REST, () => this.settle());

  constructor(
    private readonly model: ChartModel,
    private readonly el: HTMLElement,
    private readonly signal: AbortSignal,
  ) {
    const texts = model.get("texts");
    this.reset = iconButton("fit", texts.reset, () => this.askToZoom(undefined));
    this.tools.append(
      iconButton("add", texts.in, () => this.zoomBy(0.5)),
      iconButton("minus", texts.out, () => this.zoomBy(2)),
      this.reset,
    );
    this.plot.role = "img";
    el.append(this.plot, this.legend.element, this.tools, this.tooltip.element);
    this.legend.show(model.get("legend"));
    this.listen();
  }

  private listen() {
    const { model, signal } = this;
    readGestures(this.plot, this, signal);
    model.on("change:legend", () => this.legend.show(model.get("legend")));
    model.on("change:version", () => this.redraw());
    model.on("msg:custom", ({ marking }: ChartReply) => marking && this.mark(marking));
    const sizes = new ResizeObserver(() => this.size !== this.measure().join() && this.redraw());
    sizes.observe(this.plot);
    sizes.observe(this.tools);
    // The theme's name changes before its colours have loaded, so it is the colour that is watched: see charts.css.
    this.el.addEventListener("transitionend", ({ target }) => target === this.el && this.redraw(), { signal });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      clearTimeout(this.zoomTimer);
      this.scene?.close();
    });
  }

  /** The plot grows with a picture that needs more height, whereas the tools keep the height on offer. */
  private measure(): [number, number] {
    return [this.plot.offsetWidth, this.tools.offsetHeight];
  }

  private redraw() {
    this.drawings.add(async () => {
      const size = this.measure();
      this.size = size.join();
      if (!size[0] || this.signal.aborted) return;
      const [{ drawing }] = await ask(this.model, { type: "draw", size });
      if (drawing && !this.signal.aborted) await this.paint(drawing);
    }, "draw");
  }

  /** The old picture stays until the new one is whole. */
  private async paint(drawing: ChartDrawing) {
    const scene = new Scene(drawing, this.el);
    await scene.light(this.marking?.version === drawing.version ? this.marking.lit : "");
    if (this.scene && this.zoomTimer !== undefined) await scene.show(this.scene.area);
    this.scene?.close();
    this.scene = scene;
    this.plot.prepend(scene.element);
    this.placePanels(scene);
    this.plot.ariaLabel = this.model.get("label");
    this.reset.disabled = !drawing.is_zoomed;
    this.el.dataset.version = String(drawing.version);
    delete this.el.dataset.loading;
    this.pointed = undefined;
    if (this.marking) this.mark(this.marking);
  }

  private placePanels(scene: Scene) {
    const before = new Map(this.panels);
    this.panels.clear();
    for (const { facet, ...box } of scene.panels()) {
      const panel = before.get(facet) ?? this.plot.appendChild(element("div", "jb-chart-panel"));
      panel.dataset.facet = String(facet);
      for (const [side, pixels] of Object.entries(box)) panel.style.setProperty(side, `${pixels}px`);
      this.panels.set(facet, panel);
      before.delete(facet);
    }
    for (const panel of before.values()) panel.remove();
  }

  private mark(marking: ChartMarking) {
    this.marking = marking;
    if (marking.version !== this.scene?.drawing.version) return;
    void this.scene.light(marking.lit);
    this.legend.mark(marking);
    this.drawBoxes();
  }

  private boxes(facet: number): ChartArea[] {
    const { scene, held } = this;
    if (held) return held.facet === facet ? [held.area] : [];
    const { x, y, facet: facets } = this.marking?.spans ?? {};
    if (!scene || !(x || y) || (facets && !isIn(facets, facet))) return [];
    return (x ?? [scene.area.x]).flatMap((across) => (y ?? [scene.area.y]).map((up) => ({ x: across, y: up })));
  }

  private drawBoxes() {
    const { scene } = this;
    if (!scene) return;
    for (const [facet, panel] of this.panels) {
      const insets = this.boxes(facet).map((box) => insetOf(scene.area, scene.drawing.is_upside_down, box));
      const inView = insets.filter((inset) => !inset.includes(1)).slice(0, MOST_BOXES);
      while (panel.children.length > inView.length) panel.lastChild?.remove();
      inView.forEach((inset, index) => {
        const box = (panel.children[index] as HTMLElement) ?? panel.appendChild(element("div", "jb-chart-brush"));
        box.style.inset = inset.map((fraction) => `${100 * fraction}%`).join(" ");
      });
    }
  }

  private settle() {
    if (this.held?.isDone) this.held = undefined;
    this.drawBoxes();
  }

  private select(question: Question) {
    const version = this.scene?.drawing.version;
    if (version === undefined || !this.marking?.can_select) return;
    this.selections.add(() => ask(this.model, { ...question, version }), question.gesture ?? freshId());
  }

  private askToZoom(area: ChartArea | undefined) {
    clearTimeout(this.zoomTimer);
    this.zoomTimer = undefined;
    const version = this.scene?.drawing.version;
    if (version === undefined) return;
    this.drawings.add(() => ask(this.model, { type: "zoom", version, ...(area && { area }) }), "zoom");
  }

  /** Around the selection if there is one, else around the middle. */
  private zoomBy(factor: number) {
    if (!this.scene) return;
    const { area, drawing } = this.scene;
    const box = [...this.panels.keys()].map((facet) => this.movable(facet)).find(Boolean) ?? area;
    const zoomed = changed(area, drawing.directions, ([low, high], along) => {
      const [start, end] = box[along].map((each) => Math.min(Math.max(each, low), high)) as [number, number];
      const middle = factor < 1 ? (start + end) / 2 : (low + high) / 2;
      return scaled([middle - (high - low) / 2, middle + (high - low) / 2], middle, factor);
    });
    this.zoom(zoomed);
  }

  panel(facet: number) {
    return this.panels.get(facet);
  }

  movable(facet: number) {
    const boxes = this.boxes(facet);
    return boxes.length === 1 && this.marking?.can_select ? boxes[0] : undefined;
  }

  brush(brush: Brush, isDone: boolean) {
    this.held = { ...brush, isDone };
    if (this.marking?.can_select) this.select({ type: "drag", ...brush, is_held: !isDone });
    else if (isDone) this.zoom(brush.area);
    if (this.selections.isIdle) this.settle();
    else this.drawBoxes();
  }

  click(index: number, adds: boolean) {
    if (index >= 0) this.select({ type: "click", index, adds });
    else if (!adds) this.select({ type: "clear" });
  }

  hover(index: number, event: MouseEvent) {
    const version = this.scene?.drawing.version;
    if (index < 0 || version === undefined) {
      this.pointed = undefined;
      return this.tooltip.hide();
    }
    if (this.pointed?.index === index) {
      this.pointed.event = event;
      if (this.pointed.lines.length) this.tooltip.show(this.pointed.lines, event);
      return;
    }
    const pointed = { index, event, lines: [] as Array<[string, string]> };
    this.pointed = pointed;
    this.tooltips.add(async () => {
      pointed.lines = (await ask(this.model, { type: "tooltip", index, version }))[0].tooltip ?? [];
      if (this.pointed === pointed) this.tooltip.show(pointed.lines, pointed.event);
    });
  }

  /** The marks at hand move at once, and the kernel's follow when the hand rests. */
  zoom(area: ChartArea) {
    if (Object.values(area).some(([low, high]) => !(high > low))) return;
    void this.scene?.show(area);
    this.drawBoxes();
    clearTimeout(this.zoomTimer);
    this.zoomTimer = window.setTimeout(() => this.askToZoom(area), ZOOM_DELAY);
  }
}

export const mount: Mount = (model, el, signal) => void new Chart(model, el, signal);
