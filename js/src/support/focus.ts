// Goes where the kernel asks (widgets/forms/focus.py), in the view that the person is using, unless they have moved on.
import type { AnyModel } from "@anywidget/types";
import { focusFirstControl, isTyping } from "../dom";
import type { Focus } from "../messages";

const LONGEST_WAIT = 10_000; // milliseconds for the element to be drawn
const BETWEEN_LOOKS = 20;

function takesText(target: EventTarget | null): boolean {
  return isTyping(target) && !(target as Element).matches("[type=file]");
}

/** Says whether the element was ready. */
function goTo(element: HTMLElement): boolean {
  const isMessage = element.matches(".jb-html");
  if (!element.checkVisibility()) return false;
  element.scrollIntoView({ block: "nearest" });
  if (element.matches("button")) element.focus();
  else if (!isMessage) focusFirstControl(element);
  element.querySelector<HTMLInputElement>("input[type=text]:focus")?.select(); // as Tab does, so typing replaces it
  return isMessage || element.contains(document.activeElement);
}

export function followFocus(model: Pick<AnyModel, "on">, root: HTMLElement, signal: AbortSignal): void {
  let isWanted = false;
  let typedAhead = "";
  let timer: ReturnType<typeof setTimeout> | undefined;

  const want = (wanted: boolean) => {
    clearTimeout(timer);
    isWanted = wanted;
    typedAhead = "";
  };
  const clicked = ({ target, isTrusted }: Event) => {
    if (isTrusted) want(root.contains(target as Node) && !takesText(target));
  };
  const pressed = (event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey } = event;
    const target = event.target as Element;
    const isLetter = key.length === 1 && !ctrlKey && !metaKey && (key !== " " || typedAhead !== "");
    if (key === "Enter") want(root.contains(target));
    else if (key === "Tab" || takesText(target)) want(false);
    else if (isWanted && isLetter && target.matches(".jb-group > .jb-icon-add")) {
      typedAhead += key; // the new item's box is still on its way
      event.preventDefault();
    }
  };
  const options = { capture: true, signal };
  document.addEventListener("click", clicked, options);
  document.addEventListener("keydown", pressed, options);
  document.addEventListener("input", ({ target }) => takesText(target) && want(false), options);
  let isMoving = false;
  document.addEventListener("focusin", ({ target }) => !isMoving && takesText(target) && want(false), options);

  const look = (name: string, deadline: number) => {
    if (!isWanted || signal.aborted) return;
    const element = root.querySelector<HTMLElement>(`.${name}`);
    isMoving = true;
    const hasArrived = element !== null && goTo(element);
    isMoving = false;
    if (hasArrived && typedAhead) document.execCommand("insertText", false, typedAhead);
    if (!hasArrived && Date.now() < deadline) timer = setTimeout(look, BETWEEN_LOOKS, name, deadline);
  };
  model.on("msg:custom", ({ focus }: Partial<Focus>) => {
    if (!focus) return;
    clearTimeout(timer);
    look(focus, Date.now() + LONGEST_WAIT);
  });
}
