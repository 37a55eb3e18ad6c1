// The list under a box for a column, a value or a formula. The kernel fills it: see widgets/forms/tables/suggesting.py.
import type { AnyModel } from "@anywidget/types";
import { freshId } from "../dom";
import type { Action, Question, Suggestion, Suggestions } from "../messages";

type Box = HTMLInputElement | HTMLTextAreaElement;

const BETWEEN_QUESTIONS = 300; // milliseconds, while the table is on its way
const TYPING_PAUSE = 60;
const PATIENCE = 250; // before a slow answer is said to be under way
const TALLEST = 260;

function boxOf(target: EventTarget | null): Box | null {
  const isBox =
    target instanceof Element && target.matches(".jb-suggesting > .jb-input > :is(input, textarea):enabled");
  return isBox ? (target as Box) : null;
}

function element(className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement("div"), { className, textContent: text });
}

class SuggestionList {
  box: Box | null = null;
  private readonly popup = Object.assign(element("jb-suggestions"), { id: freshId(), popover: "manual" });
  private question: Question | null = null;
  private acts: Array<() => void> = [];
  private active = -1;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isFilling = false;

  constructor(
    private readonly model: Pick<AnyModel, "send">,
    private readonly root: HTMLElement,
    private readonly waitingText: () => string,
  ) {
    this.popup.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  }

  get isOpen(): boolean {
    return this.popup.isConnected;
  }

  /** A formula is completed at the caret. In any other box, the list is narrowed only by what is being typed. */
  open(box: Box, isTyping: boolean): void {
    if (this.isFilling) return;
    if (box !== this.box) this.close();
    this.box = box;
    const isFormula = box instanceof HTMLTextAreaElement;
    const before = isFormula ? box.value.slice(0, box.selectionStart) : isTyping ? box.value : "";
    const after = isFormula ? box.value.slice(box.selectionEnd) : "";
    this.ask({ id: freshId(), before, after, is_typing: isTyping }, isTyping ? TYPING_PAUSE : 0);
  }

  private ask(question: Question, delay: number): void {
    this.question = question;
    this.activate(-1);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const opener = this.box?.closest(".jb-suggesting")?.querySelector<HTMLElement>("[data-suggest]");
      if (!opener) return this.close();
      const target = opener.dataset.suggest ?? "";
      this.model.send({ target, action: "suggest", argument: JSON.stringify(question) } satisfies Action);
      if (!question.takes_offer && (this.isOpen || question.is_typing)) return;
      this.timer = setTimeout(() => this.draw({ options: [], note: this.waitingText() }), PATIENCE);
    }, delay);
  }

  hear(answer: Suggestions): void {
    const question = this.question;
    if (!question || answer.answers !== question.id) return;
    clearTimeout(this.timer);
    this.draw(answer);
    if (answer.is_coming) this.ask({ ...question, id: freshId(), takes_offer: false }, BETWEEN_QUESTIONS);
  }

  private draw(answer: Suggestions): void {
    const { box, question, popup } = this;
    if (!box?.isConnected || !question || !(answer.options.length || answer.note)) {
      this.hide();
      return;
    }
    const list = Object.assign(element("jb-options"), { role: "listbox", ariaLabel: box.labels?.[0]?.textContent });
    this.acts = [];
    const add = (label: string, act: () => void) => {
      const row = Object.assign(element("jb-option"), { role: "option", id: `${popup.id}-${this.acts.length}` });
      row.append(Object.assign(element("jb-option-label", label), { title: label }));
      row.addEventListener("click", act);
      this.acts.push(act);
      return list.appendChild(row);
    };
    if (answer.offer) {
      const take = () => this.ask({ ...question, id: freshId(), takes_offer: true }, 0);
      add(answer.offer, take).classList.add("jb-glyph", "jb-icon-run");
    }
    for (const option of answer.options) {
      add(option.label ?? option.text, () => this.fill(option, answer)).append(element("jb-help", option.detail));
    }
    const note = Object.assign(element("jb-help", answer.note), { role: "status", hidden: !answer.note });
    popup.replaceChildren(note, list);
    if (!this.isOpen) this.root.appendChild(popup).showPopover();
    box.setAttribute("aria-expanded", "true");
    box.setAttribute("aria-controls", popup.id);
    this.place();
    // Elsewhere, Enter and Tab must leave what was typed as it is.
    const mayComplete = box instanceof HTMLTextAreaElement || answer.completes;
    const completes = mayComplete && question.is_typing && answer.options.length > 0;
    this.activate(completes ? 0 : -1);
  }

  place(): void {
    if (!this.box || !this.isOpen) return;
    const { left, top, bottom, width } = this.box.getBoundingClientRect();
    const below = window.innerHeight - bottom;
    const goesUp = below < TALLEST && top > below;
    Object.assign(this.popup.style, {
      left: `${left}px`,
      width: `${width}px`,
      top: goesUp ? "auto" : `${bottom + 2}px`,
      bottom: goesUp ? `${window.innerHeight - top + 2}px` : "auto",
      maxHeight: `${Math.min(TALLEST, (goesUp ? top : below) - 8)}px`,
    });
  }

  private activate(index: number): void {
    this.active = index;
    this.box?.removeAttribute("aria-activedescendant");
    this.popup.querySelectorAll(".jb-option").forEach((row, place) => {
      row.ariaSelected = String(place === index);
      if (place !== index) return;
      this.box?.setAttribute("aria-activedescendant", row.id);
      row.scrollIntoView({ block: "nearest" });
    });
  }

  private fill({ text }: Suggestion, { before = "", after = "" }: Suggestions): void {
    const box = this.box;
    if (!box) return;
    this.close();
    this.isFilling = true;
    box.setSelectionRange(before.length, box.value.length - after.length);
    document.execCommand("insertText", false, text); // as if typed, so that the box's own undo works
    this.isFilling = false;
  }

  /** Says whether the key was the list's. */
  press(box: Box, { key, ctrlKey, shiftKey, metaKey }: KeyboardEvent): boolean {
    const opens = (key === " " && ctrlKey) || (key === "ArrowDown" && box instanceof HTMLInputElement);
    if (!this.isOpen) {
      if (opens) this.open(box, false);
      else if (key === "Enter" || key === "Escape") this.close(); // a list that is still on its way
      return opens;
    }
    const count = this.acts.length;
    const act = shiftKey || ctrlKey || metaKey ? undefined : this.acts[this.active];
    if (key === "ArrowDown" && count) this.activate((this.active + 1) % count);
    else if (key === "ArrowUp" && count) this.activate((Math.max(this.active, 0) + count - 1) % count);
    else if ((key === "Enter" || key === "Tab") && act) act();
    else {
      if (["Escape", "Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) this.close();
      return key === "Escape";
    }
    return true;
  }

  private hide(): void {
    this.activate(-1);
    this.popup.remove();
    this.box?.setAttribute("aria-expanded", "false");
  }

  close(): void {
    clearTimeout(this.timer);
    this.hide();
    this.box = this.question = null;
  }
}

export function offerSuggestions(
  model: Pick<AnyModel, "on" | "send">,
  root: HTMLElement,
  waitingText: () => string,
  signal: AbortSignal,
): void {
  const list = new SuggestionList(model, root, waitingText);
  const own = (target: EventTarget | null) => {
    const box = boxOf(target);
    return box?.closest(".jb-root") === root ? box : null;
  };
  const focused = ({ target }: Event) => {
    const box = own(target);
    if (box instanceof HTMLInputElement && !box.value) list.open(box, false);
  };
  const typed = ({ target }: Event) => {
    const box = own(target);
    if (box) list.open(box, true);
  };
  const pressed = (event: MouseEvent) => {
    const opener = (event.target as Element).closest("[data-suggest]");
    const box = own(
      opener ? (opener.closest(".jb-suggesting")?.querySelector("input, textarea") ?? null) : event.target,
    );
    if (!box) return;
    const closes = opener ? list.isOpen && list.box === box : box instanceof HTMLTextAreaElement;
    if (opener) {
      event.preventDefault();
      box.focus();
    }
    if (closes) list.close();
    else list.open(box, false);
  };
  const keyed = (event: KeyboardEvent) => {
    const box = own(event.target);
    if (!box || event.isComposing || !list.press(box, event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const options = { capture: true, signal };
  root.addEventListener("focusin", focused, options);
  root.addEventListener("focusout", ({ target }) => target === list.box && list.close(), options);
  root.addEventListener("input", typed, options);
  root.addEventListener("mousedown", pressed, options);
  window.addEventListener("keydown", keyed, options); // before the editor's and the notebook's keys
  window.addEventListener("scroll", () => list.place(), { ...options, passive: true });
  model.on("msg:custom", (answer: Suggestions) => list.hear(answer));
  signal.addEventListener("abort", () => list.close());
}
