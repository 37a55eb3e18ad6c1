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
    if (action === "download") asked.add(target);
    model.send({ target, action, argument } satisfies Action);
  };
  root.addEventListener("click", clicked, { signal });
  model.on("msg:custom", (message: Download, [bytes]) => {
    if (!asked.delete(message.request)) return;
    if (message.link) follow(message.filename, message.link);
    else if (bytes) save(message.filename, bytes);
  });
}
