// One drawing, painted by Vega. It only paints: the pointer is read in gestures.ts, which outlives any drawing.
import { parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, compile } from "vega-lite";
import type { ChartArea, ChartDrawing } from "../messages";
import type { Marks } from "./geometry";

/** Where a facet's marks are, in the pixels of the picture. */
export type Panel = { facet: number; left: number; top: number; width: number; height: number };

type Group = { x: number; y: number; width: number; height: number; datum: { f?: number }; items: Mark[] };
type Mark = { name?: string; items: Group[] };

const PADDING = 5;

/** The page's colours and font. */
function themeOf(element: Element): Config {
  const { color, fontFamily } = getComputedStyle(element);
  const text = { labelColor: color, titleColor: color };
  return {
    background: "transparent",
    font: fontFamily,
    padding: PADDING,
    axis: { ...text, domainColor: "#888", tickColor: "#888" },
    header: text,
    legend: text,
    title: { color },
  };
}

export class Scene {
  readonly element = document.createElement("div");
  readonly marks: Marks;
  /** What is in view. It runs ahead of the drawing while a person zooms. */
  area: ChartArea;
  private readonly view: View;
  private painting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly drawing: ChartDrawing,
    themed: Element,
  ) {
    const spec = JSON.parse(drawing.spec);
    this.marks = spec.data.values[0];
    this.area = drawing.area;
    // On the page, the legend of categories is made of buttons.
    for (const { encoding } of (spec.spec ?? spec).layer)
      if (encoding.color.field === "c") encoding.color.legend = null;
    // Interpreted, no expression is ever compiled to JavaScript.
    const runtime = parse(compile(spec, { config: themeOf(themed) }).spec, undefined, { ast: true });
    this.view = new View(runtime, { expr: expressionInterpreter, renderer: "canvas", container: this.element });
  }

  private paint(signals: Record<string, unknown>): Promise<unknown> {
    this.painting = this.painting.then(() => {
      for (const [name, value] of Object.entries(signals)) this.view.signal(name, value);
      return this.view.runAsync();
    });
    return this.painting;
  }

  light(lit: string): Promise<unknown> {
    return this.paint({ lit });
  }

  show(area: ChartArea): Promise<unknown> {
    this.area = area;
    return this.paint({ xSpan: area.x, ySpan: area.y });
  }

  panels(): Panel[] {
    const root = (this.view.scenegraph() as unknown as { root: Mark }).root.items[0] as Group;
    const [left, top] = this.view.origin();
    return (root.items.find(({ name }) => name === "cell")?.items ?? [root]).map((group) => ({
      facet: group.datum?.f ?? 0,
      left: PADDING + left + group.x,
      top: PADDING + top + group.y,
      width: group.width,
      height: group.height,
    }));
  }

  close(): void {
    this.element.remove();
    void this.painting.then(() => this.view.finalize());
  }
}
