// Sends chosen files to `FileBrowser` in widgets/forms/controls/paths.py or `UploadControl` in widgets/app/uploads.py.
import type { AnyModel } from "@anywidget/types";
import { freshId } from "../dom";
import type { Action, Echo } from "../messages";

type Model = Pick<AnyModel, "on" | "off" | "send">;

const PIECE = 1 << 18;
const PIECES_IN_FLIGHT = 4; // more would hold up every click, and on a slow link the answer to the server's ping

function roundTrip(model: Model): Promise<void> {
  const own = freshId();
  return new Promise((resolve) => {
    const hear = ({ echo }: Partial<Echo>) => {
      if (echo !== own) return;
      model.off("msg:custom", hear);
      resolve();
    };
    model.on("msg:custom", hear);
    model.send({ echo: own } satisfies Echo);
  });
}

const sizeOf = (files: File[]) => files.reduce((sum, file) => sum + file.size, 0);

async function upload(model: Model, input: HTMLInputElement, files: File[], isWanted: () => boolean) {
  const send = (action: string, argument: string, ...pieces: ArrayBuffer[]) =>
    model.send({ target: input.dataset.target ?? "", action, argument } satisfies Action, {}, pieces);
  const total = sizeOf(files);
  let sent = 0;
  try {
    for (const [position, file] of files.entries()) {
      const about = JSON.stringify([file.webkitRelativePath || file.name, file.size, position, files.length, total]);
      if (!isWanted()) return;
      send("upload", about); // at once, so that no Run gets ahead of it
      for (let start = 0; start < file.size; start += PIECE) {
        if (sent++ % PIECES_IN_FLIGHT === 0) await roundTrip(model);
        const piece = await file.slice(start, start + PIECE).arrayBuffer();
        if (!isWanted()) return;
        send("upload", about, piece);
      }
    }
  } catch (error) {
    send("fail", (error as Error).message);
  }
}

export function sendUploads(model: Model, root: HTMLElement, signal: AbortSignal): void {
  const latest = new WeakMap<Element, File[]>();
  const changed = ({ target }: Event) => {
    const input = target as HTMLInputElement;
    const [browser, files] = [input.closest(".jb-browser"), [...(input.files ?? [])]];
    if (!browser || !files.length || browser.closest(".jb-root") !== root) return;
    if (sizeOf(files) > Number(input.dataset.upload)) {
      const message = { className: "jb-error", role: "alert", textContent: input.dataset.tooLarge };
      browser.querySelector(".jb-error")?.remove();
      input.closest(".jb-bar")?.after(Object.assign(document.createElement("div"), message));
      return;
    }
    latest.set(browser, files);
    void upload(model, input, files, () => !signal.aborted && root.contains(browser) && latest.get(browser) === files);
  };
  const cancelled = ({ target }: Event) => {
    const browser = (target as Element).closest("[data-action=clear]")?.closest(".jb-browser");
    if (browser) latest.delete(browser);
  };
  root.addEventListener("change", changed, { signal });
  root.addEventListener("click", cancelled, { signal });
}
