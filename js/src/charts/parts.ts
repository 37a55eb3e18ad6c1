// What lies over and beside the picture. Users' text only ever goes into `textContent` and attributes.
import type { ChartLegend, ChartMarking } from "../messages";
import type { Span } from "./geometry";

export function element<Name extends keyof HTMLElementTagNameMap>(name: Name, className: string, text = "") {
  return Object.assign(document.createElement(name), { className, textContent: text });
}

export function isIn(spans: Span[] | undefined, position: number): boolean {
  return spans?.some(([low, high]) => low <= position && position <= high) ?? false;
}

export function addsToSelection({ shiftKey, ctrlKey, metaKey }: MouseEvent): boolean {
  return shiftKey || ctrlKey || metaKey;
}

export function iconButton(icon: string, label: string, onClick: () => void): HTMLButtonElement {
  const button = element("button", `jb-button jb-icon-only jb-icon-${icon}`, label);
  return Object.assign(button, { type: "button", title: label, onclick: onClick });
}

export class Legend {
  readonly element = element("div", "jb-chart-legend");
  private buttons: HTMLButtonElement[] = [];

  constructor(private readonly onPick: (index: number, adds: boolean) => void) {
    this.element.role = "group";
  }

  show(legend: ChartLegend | null): void {
    this.element.hidden = !legend;
    this.element.ariaLabel = legend?.title ?? null;
    this.buttons = (legend?.entries ?? []).map(([label, color], index) => {
      const button = Object.assign(element("button", "", label), { type: "button", title: label });
      button.style.setProperty("--jb-swatch", color);
      button.onclick = (event) => event.detail < 2 && this.onPick(index, addsToSelection(event));
      return button;
    });
    const title = Object.assign(element("b", "", legend?.title), { title: legend?.title });
    this.element.replaceChildren(title, ...this.buttons);
  }

  mark({ spans, can_select }: ChartMarking): void {
    this.element.classList.toggle("jb-filters", "color" in spans);
    this.buttons.forEach((button, index) => {
      button.ariaPressed = String(isIn(spans.color, index));
      button.disabled = !can_select;
    });
  }
}

export class Tooltip {
  readonly element = Object.assign(element("dl", "jb-chart-tooltip"), { role: "tooltip", popover: "manual" });

  /** In the top layer, so that no scrolling pane cuts it off. */
  show(lines: Array<[string, string]>, { clientX, clientY }: MouseEvent): void {
    this.element.replaceChildren(
      ...lines.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]),
    );
    if (!this.element.isConnected || !this.element.togglePopover(lines.length > 0)) return;
    const beside = (at: number, size: number, room: number) => (at + 14 + size < room ? at + 14 : at - 14 - size);
    this.element.style.left = `${Math.max(beside(clientX, this.element.offsetWidth, innerWidth), 0)}px`;
    this.element.style.top = `${Math.max(beside(clientY, this.element.offsetHeight, innerHeight), 0)}px`;
  }

  hide(): void {
    if (this.element.isConnected) this.element.togglePopover(false);
  }
}
