// The buttons in HTML that the kernel wrote: see `Panel` in widgets/page.py.
import type { AnyModel } from "@anywidget/types";
import { copyText } from "../clipboard";
import type { Action, Download } from "../messages";

export type SupportTraits = { own_id: string; texts: { lost: string; copied: string; waiting: string } };
export type SupportModel = AnyModel<SupportTraits>;

function follow(filename: string, href: string) {
  Object.assign(document.createElement("a"), { href, download: filename }).click();
}

function save(filename: string, bytes: DataView) {
  const href = URL.createObjectURL(new Blob([bytes as DataView<ArrayBuffer>]));
  follow(filename, href);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy(button: HTMLElement, confirmation: string) {
  if (!(await copyText(button.dataset.copy ?? ""))) return;
  button.dataset.said = confirmation;
  setTimeout(() => delete button.dataset.said, 1500);
}

function isSameButton(one: HTMLElement, other: HTMLElement): boolean {
  return ["target", "action", "argument"].every((key) => one.dataset[key] === other.dataset[key]);
}

export function sendActions(model: SupportModel, root: HTMLElement, signal: AbortSignal): void {
  const asked = new Set<string>(); // every view hears of a download; only the one that asked saves it
  const own = (event: Event, selector: string) => {
    const found = (event.target as Element).closest<HTMLElement>(selector);
    return found?.closest(".jb-root") === root && found.closest(".jb-html") ? found : null;
  };
  const clicked = (event: Event) => {
    const button = own(event, "button[data-action], button[data-copy]");
    if (!button) return;
    const { target = "", action, argument = "" } = button.dataset;
    if (!action) return void copy(button, model.get("texts").copied);
    if (action.startsWith("download")) asked.add(target);
    model.send({ target, action, argument } satisfies Action);
  };
  // The browser makes no click of a press and a release if the kernel wrote the HTML anew in between.
  let pressed: HTMLElement | null = null;
  const press = (event: PointerEvent) => {
    pressed = event.button === 0 ? own(event, "button[data-action]") : null;
  };
  const release = (event: Event) => {
    const [before, now] = [pressed, own(event, "button[data-action]")];
    pressed = null;
    if (before && now && !before.isConnected && isSameButton(before, now)) now.click();
  };
  root.addEventListener("pointerdown", press, { signal });
  root.addEventListener("pointerup", release, { signal });
  root.addEventListener("click", clicked, { signal });
  model.on("msg:custom", (message: Download, [bytes]) => {
    if (!asked.delete(message.request)) return;
    if (message.link) follow(message.filename, message.link);
    else if (bytes) save(message.filename, bytes);
  });
}
