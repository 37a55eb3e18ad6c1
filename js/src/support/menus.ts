// The menus of a table's columns and cells. The kernel writes them as they open: see widgets/steps/menus.py.
import type { AnyModel } from "@anywidget/types";
import type { Action, Menu } from "../messages";

const ITEMS = "[role=menuitem], input";
const CELL = "table[data-cells] > tbody > tr > td";
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const MARGIN = 4;
const TIME_TO_READ = 700; // milliseconds for which "Copied" shows before the menu closes

function placeOf(cell: HTMLTableCellElement): [row: number, column: number] {
  return [(cell.parentElement as HTMLTableRowElement).sectionRowIndex, cell.cellIndex];
}

function goTo(cell: HTMLElement | undefined) {
  if (!cell) return;
  cell.tabIndex = -1;
  cell.focus();
}

class StepMenu {
  private readonly popup = Object.assign(document.createElement("div"), {
    className: "jb-html jb-step-menu",
    popover: "manual",
    tabIndex: -1,
  });
  private asked: { target: string; opener: HTMLElement; box: DOMRect; pane: Element | null } | null = null;

  constructor(
    private readonly model: Pick<AnyModel, "send">,
    private readonly root: HTMLElement,
  ) {
    this.popup.addEventListener("keydown", (event) => this.pressed(event));
    this.popup.addEventListener("click", (event) => this.clicked(event));
    this.popup.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget && !this.popup.contains(relatedTarget as Node)) this.close();
    });
  }

  holds(target: EventTarget | null): boolean {
    return this.popup.contains(target as Node);
  }

  isOpenFor(opener: Element | null): boolean {
    return this.popup.isConnected && this.asked?.opener === opener;
  }

  ask(opener: HTMLElement, target: string, argument: string): void {
    this.close();
    this.asked = { target, opener, box: opener.getBoundingClientRect(), pane: opener.closest(".jb-html") };
    this.model.send({ target, action: "menu", argument } satisfies Action);
  }

  hear({ menu_of, html }: Partial<Menu>): void {
    const { asked, popup } = this;
    if (!asked || asked.target !== menu_of || html === undefined) return;
    popup.innerHTML = html; // the kernel has escaped the table's own text
    this.root.append(popup);
    popup.showPopover();
    const { left, top, bottom } = asked.box;
    const fitsBelow = bottom + popup.offsetHeight + MARGIN <= innerHeight;
    popup.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - popup.offsetWidth - MARGIN))}px`;
    popup.style.top = `${fitsBelow ? bottom : Math.max(MARGIN, top - popup.offsetHeight)}px`;
    asked.opener.setAttribute("data-has-menu", "");
    (this.items[0] ?? popup).focus({ preventScroll: true });
  }

  /** With `goesBack`, the focus returns to where the menu came from, and never falls to the notebook. */
  close(goesBack = false): void {
    const { asked, popup } = this;
    this.asked = null;
    if (!asked) return;
    asked.opener.removeAttribute("data-has-menu");
    const back = asked.opener.isConnected ? asked.opener : asked.pane?.querySelector<HTMLElement>(".jb-scroll");
    if (goesBack) back?.focus({ preventScroll: true });
    popup.remove();
  }

  private get items(): HTMLElement[] {
    return [...this.popup.querySelectorAll<HTMLElement>(ITEMS)];
  }

  private choose({ dataset }: HTMLElement, typed = "") {
    const [serial, number] = JSON.parse(dataset.argument ?? "");
    this.close(true);
    leaveForCanvas(this.root);
    const argument = JSON.stringify([serial, number, typed]);
    this.model.send({ target: dataset.target ?? "", action: "choose", argument } satisfies Action);
  }

  private clicked(event: MouseEvent) {
    const item = (event.target as Element).closest<HTMLElement>("[role=menuitem]");
    const { asked } = this;
    if (item?.dataset.copy) setTimeout(() => this.asked === asked && this.close(true), TIME_TO_READ);
    else if (item) {
      event.stopPropagation();
      if (event.detail < 2) this.choose(item); // else the menu has opened under the second click of two
    }
  }

  private pressed(event: KeyboardEvent) {
    const { key } = event;
    const [{ items }, target] = [this, event.target as HTMLElement];
    const box = target instanceof HTMLInputElement ? target : null;
    const [down = 0, right = 0] = MOVES[key] ?? [];
    if (event.isComposing) return;
    if (key === "Escape" || key === "Tab") this.close(true);
    else if (key === "Enter" && (box || event.repeat)) {
      if (box?.value.trim()) this.choose(box, box.value);
    } else if (down) {
      const lineOf = (item: HTMLElement) => item.closest("[role=group]") ?? item;
      const lines = [...new Set(items.map(lineOf))];
      const line = lines.at((lines.indexOf(lineOf(target)) + down) % lines.length);
      items.find((item) => lineOf(item) === line)?.focus();
    } else if (box?.value) return;
    else if (right) items.at((items.indexOf(target) + right) % items.length)?.focus();
    else if (key === "Home" || key === "End") items.at(key === "Home" ? 0 : -1)?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

/** What has the focus in an editor is about to go. On the canvas, the keys for Undo work at once. */
function leaveForCanvas(root: HTMLElement) {
  root.querySelector<HTMLElement>(".jb-canvas")?.focus({ preventScroll: true });
}

export function offerMenus(model: Pick<AnyModel, "send" | "on">, root: HTMLElement, signal: AbortSignal): void {
  const menu = new StepMenu(model, root);
  const own = <Found extends HTMLElement>({ target }: Event, selector: string) => {
    const found = (target as Element).closest<Found>(selector);
    return found?.closest(".jb-root") === root ? found : null;
  };
  const isSelecting = (element: Element) => {
    const selection = getSelection();
    return !!selection && !selection.isCollapsed && selection.containsNode(element, true);
  };
  const openFor = (cell: HTMLTableCellElement) => {
    const { cells = "", corner = "" } = (cell.closest("table") as HTMLElement).dataset;
    const [[top, left], [row, column]] = [JSON.parse(corner), placeOf(cell)];
    goTo(cell);
    menu.ask(cell, cells, JSON.stringify([left + column, top + row]));
  };
  const clicked = (event: MouseEvent) => {
    const [opener, cell] = [own(event, "button[data-menu]"), own<HTMLTableCellElement>(event, CELL)];
    const pick = own(event, "button[data-action=pick_part], .jb-again");
    const row = own(event, ".jb-stream-rows tbody tr");
    if (opener && event.detail < 2) {
      if (menu.isOpenFor(opener)) menu.close(true);
      else menu.ask(opener, opener.dataset.menu ?? "", opener.dataset.argument ?? "");
    } else if (cell) {
      if (isSelecting(cell) || menu.isOpenFor(cell)) menu.close();
      else openFor(cell);
    } else if (pick) {
      if (event.detail > 1 || (event.detail && isSelecting(pick))) event.stopPropagation();
      else leaveForCanvas(root);
    } else if (row && !own(event, "button") && !isSelecting(row)) row.querySelector("button")?.click();
  };
  const pressed = (event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const [cell, move] = [own<HTMLTableCellElement>(event, CELL), MOVES[event.key]];
    const opens = ["Enter", " ", "ContextMenu"].includes(event.key) && !event.ctrlKey && !event.metaKey;
    const first = target.matches(".jb-scroll") ? target.querySelector<HTMLElement>(CELL) : null;
    if (first && (opens || event.key === "ArrowDown")) goTo(first);
    else if (cell && opens) {
      if (!event.repeat) openFor(cell);
    } else if (cell && move) {
      const [row, column] = placeOf(cell);
      goTo(cell.closest("tbody")?.rows[row + move[0]]?.cells[column + move[1]]);
    } else return;
    event.preventDefault();
  };
  const elsewhere = (event: Event) => {
    const isOnOpener = event.type === "pointerdown" && menu.isOpenFor(own(event, "[data-has-menu]"));
    if (!menu.holds(event.target) && !isOnOpener) menu.close(event.type === "wheel");
  };
  root.addEventListener("click", clicked, { capture: true, signal });
  root.addEventListener("keydown", pressed, { signal });
  document.addEventListener("pointerdown", elsewhere, { capture: true, signal });
  document.addEventListener("wheel", elsewhere, { capture: true, passive: true, signal });
  signal.addEventListener("abort", () => menu.close());
  model.on("msg:custom", (message: Partial<Menu>) => menu.hear(message));
}
