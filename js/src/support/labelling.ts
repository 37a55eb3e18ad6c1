// ipywidgets lets the kernel set classes but no ARIA attributes, so those are worked out here from the classes.
import { freshId } from "../dom";

function set(element: Element, name: string, value: string | false) {
  if (value === false) element.removeAttribute(name);
  else if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

function idOf(element: Element): string {
  element.id ||= freshId();
  return element.id;
}

function labelField(field: Element) {
  const note = field.querySelector(":scope > .jb-note");
  const input = field.firstElementChild?.querySelector("input, textarea, select");
  if (input?.closest(".jb-field") !== field) return;
  set(input, "aria-describedby", note ? idOf(note) : false);
  set(input, "aria-invalid", field.classList.contains("jb-invalid") && "true");
  set(input, "aria-required", field.classList.contains("jb-required") && "true");
}

function label(root: Element) {
  const each = (selector: string, act: (element: Element) => void) => root.querySelectorAll(selector).forEach(act);
  each(".jb-field", labelField);
  each('label[title="null"]', (title) => set(title, "title", false)); // how ipywidgets writes "no tooltip"
  each(".jb-toggle", (toggle) => set(toggle, "aria-expanded", String(toggle.classList.contains("jb-open"))));
  each(".jb-group > .jb-heading", (heading) => {
    set(heading.parentElement as Element, "role", "group");
    set(heading.parentElement as Element, "aria-labelledby", idOf(heading));
  });
  // A slider or a colour well repeats the box beside it, which is the one that a keyboard reaches.
  each(".jb-redundant", (twin) => set(twin, "aria-hidden", "true"));
  each(".jb-redundant :is(input, [tabindex])", (twin) => set(twin, "tabindex", "-1"));
  each(".jb-suggesting > .jb-input > input", (box) => {
    set(box, "role", "combobox");
    set(box, "autocomplete", "off");
  });
  each(".jb-formula textarea", (box) => set(box, "spellcheck", "false"));
}

export function keepLabelled(root: HTMLElement, signal: AbortSignal): void {
  let isDue = false;
  const sweep = () => {
    isDue = false;
    label(root);
  };
  const observer = new MutationObserver((records) => {
    if (isDue || records.every(({ target }) => (target as Element).closest?.(".jb-canvas-host"))) return;
    isDue = true;
    setTimeout(sweep);
  });
  observer.observe(root, { childList: true, subtree: true, attributeFilter: ["class"] });
  signal.addEventListener("abort", () => observer.disconnect());
  sweep();
}
