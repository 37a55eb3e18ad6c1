// Gives the tests a document.
import { GlobalRegistrator } from "@happy-dom/global-registrator";

GlobalRegistrator.register();

/** Puts the HTML on the page in place of what was there, and returns its first element. */
export function show(html: string): HTMLElement {
  document.body.innerHTML = html;
  return document.body.firstElementChild as HTMLElement;
}

export function find(selector: string): HTMLElement {
  const found = document.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`Nothing on the page matches ${selector}`);
  return found;
}

export function press(selector: string, key: string, held: KeyboardEventInit = {}): KeyboardEvent {
  const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true, ...held });
  find(selector).dispatchEvent(event);
  return event;
}

export function typeIn(selector: string): void {
  find(selector).dispatchEvent(new Event("input", { bubbles: true }));
}

/** For listeners that go with their elements. */
export const NEVER_ABORTED = new AbortController().signal;
