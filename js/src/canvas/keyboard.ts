import { isTyping } from "../dom";
import { ACTIONS, isOffered } from "./actions";
import { Desk } from "./desk";
import type { Card } from "./elements";
import type { Point } from "./layout";

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const NUDGE = 16;
const WHILE_TYPING = ["run", "run_all", "stop"];
const IN_THE_INSPECTOR = [...WHILE_TYPING, "undo", "redo"];

function chordOf(event: KeyboardEvent): string {
  const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), event.key.length === 1 ? event.key.toUpperCase() : event.key].join("+");
}

function nearest(cards: Card[], from: Card, { x, y }: Point): Card | undefined {
  const cost = ({ position }: Card) => {
    const [dx, dy] = [position.x - from.position.x, position.y - from.position.y];
    const ahead = dx * x + dy * y;
    return ahead > 0 ? ahead + 2 * Math.abs(dx * y + dy * x) : Infinity;
  };
  return cards.filter((card) => cost(card) < Infinity).sort((one, other) => cost(one) - cost(other))[0];
}

/** Arrows go from node to node; with Shift they add to the selection, and with Alt they move it. */
function followArrow(desk: Desk, direction: Point, event: KeyboardEvent) {
  const { selected } = desk;
  if (event.altKey) {
    const moved = ({ position }: Card) => ({
      x: position.x + direction.x * NUDGE,
      y: position.y + direction.y * NUDGE,
    });
    desk.set({ cards: desk.state.cards.map((card) => (card.selected ? { ...card, position: moved(card) } : card)) });
    desk.move(new Map(desk.selected.map((card) => [card.id, card.position])));
    return;
  }
  const along = ({ position }: Card) => position.x * direction.x + position.y * direction.y;
  const from = selected.toSorted((one, other) => along(other) - along(one))[0];
  const next = from ? nearest(desk.state.cards, from, direction) : desk.state.cards[0];
  if (!next) return;
  desk.focus();
  desk.select(event.shiftKey ? [...desk.selectedIds, next.id] : [next.id]);
  desk.camera.reveal([next]);
}

function stepBack(desk: Desk, isOnCanvas: boolean) {
  if (!isOnCanvas) desk.focus();
  else if (desk.state.notice) desk.set({ notice: null });
  else if (desk.selected.length || desk.selectedLinks.length) desk.select([]);
  else desk.set({ isFullWindow: false });
}

export function listenToKeys(desk: Desk, signal: AbortSignal): void {
  const pressed = (event: KeyboardEvent) => {
    const target = event.target as Element;
    if (event.isComposing || target.closest(".jb-popup, .jb-step-menu, .jb-splitter, .jb-preview")) return;
    const isOnCanvas = !!target.closest(".jb-canvas-host");
    const chord = chordOf(event);
    if (chord === "Enter" && target.closest("button")) return;
    const allowed = isTyping(target) ? WHILE_TYPING : isOnCanvas ? null : IN_THE_INSPECTOR;
    const action = ACTIONS.find((each) => each.keys?.includes(chord) && (allowed?.includes(each.label) ?? true));
    const direction = DIRECTIONS[event.key];
    if (action?.label === "paste") return; // the browser's paste event brings the text without asking for leave
    if (chord === "Escape") stepBack(desk, isOnCanvas);
    else if (direction && isOnCanvas) followArrow(desk, direction, event);
    else if (!action) return;
    else if (isOffered(desk, action)) action.act(desk);
    event.preventDefault();
  };
  const pasted = (event: ClipboardEvent) => {
    const focused = document.activeElement;
    if (!desk.canvas?.contains(focused) || isTyping(focused)) return;
    event.preventDefault();
    event.stopPropagation();
    desk.send({ type: "paste", text: event.clipboardData?.getData("text/plain") || Desk.copied });
  };
  // Captured, since ipywidgets' text boxes let no key through.
  desk.kernel.root.addEventListener("keydown", pressed, { capture: true, signal });
  document.addEventListener("paste", pasted, { capture: true, signal });
}
