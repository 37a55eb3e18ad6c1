// The buttons in HTML that the kernel wrote: see `Panel` in widgets/page.py.
import type { AnyModel } from "@anywidget/types";
import { copyText } from "../clipboard";
import type { Action, Download } from "../messages";

export type SupportTraits = { own_id: string; texts: { lost: string; copied: string } };
export type SupportModel = AnyModel<SupportTraits>;

const UPLOAD_PIECE = 1 << 20;

function save(filename: string, bytes: DataView) {
  const href = URL.createObjectURL(new Blob([bytes as DataView<ArrayBuffer>]));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function upload(model: SupportModel, input: HTMLInputElement) {
  const file = input.files?.[0];
  if (!file) return;
  if (file.size > Number(input.dataset.upload)) {
    const message = { className: "jb-error", role: "alert", textContent: input.dataset.tooLarge };
    input.closest(".jb-bar")?.after(Object.assign(document.createElement("div"), message));
    return;
  }
  for (let offset = 0; offset === 0 || offset < file.size; offset += UPLOAD_PIECE) {
    const piece = await file.slice(offset, offset + UPLOAD_PIECE).arrayBuffer();
    const argument = JSON.stringify([file.name, offset, file.size]);
    model.send({ target: input.dataset.target ?? "", action: "upload", argument } satisfies Action, {}, [piece]);
  }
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
  const changed = (event: Event) => {
    const input = own(event, "input[data-upload]");
    if (input) void upload(model, input as HTMLInputElement);
  };
  root.addEventListener("click", clicked, { signal });
  root.addEventListener("change", changed, { signal });
  model.on("msg:custom", (message: Download, [bytes]) => {
    if (asked.delete(message.request) && bytes) save(message.filename, bytes);
  });
}
