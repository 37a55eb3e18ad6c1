// Sends a chosen file to `FileBrowser` in widgets/forms/controls/paths.py, which draws the progress.
import type { AnyModel } from "@anywidget/types";
import { freshId } from "../dom";
import type { Action, Echo } from "../messages";

type Model = Pick<AnyModel, "on" | "off" | "send">;

const PIECE = 1 << 20;
const PIECES_IN_FLIGHT = 4; // more would fill the page's memory, and hold up every click behind them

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

async function upload(model: Model, input: HTMLInputElement, file: File, isWanted: () => boolean) {
  const send = (action: string, argument: string, ...pieces: ArrayBuffer[]) =>
    model.send({ target: input.dataset.target ?? "", action, argument } satisfies Action, {}, pieces);
  const about = JSON.stringify([file.name, file.size]);
  send("upload", about); // at once, so that no Run gets ahead of it
  try {
    for (let number = 0; number * PIECE < file.size; number++) {
      if (number % PIECES_IN_FLIGHT === 0) await roundTrip(model);
      const piece = await file.slice(number * PIECE, (number + 1) * PIECE).arrayBuffer();
      if (!isWanted()) return;
      send("upload", about, piece);
    }
  } catch (error) {
    send("fail", (error as Error).message);
  }
}

export function sendUploads(model: Model, root: HTMLElement, signal: AbortSignal): void {
  const latest = new WeakMap<Element, File>();
  const changed = ({ target }: Event) => {
    const input = target as HTMLInputElement;
    const [browser, file] = [input.closest(".jb-browser"), input.files?.[0]];
    if (!browser || !file || browser.closest(".jb-root") !== root) return;
    if (file.size > Number(input.dataset.upload)) {
      const message = { className: "jb-error", role: "alert", textContent: input.dataset.tooLarge };
      input.closest(".jb-bar")?.after(Object.assign(document.createElement("div"), message));
      return;
    }
    latest.set(browser, file);
    void upload(model, input, file, () => !signal.aborted && root.contains(browser) && latest.get(browser) === file);
  };
  root.addEventListener("change", changed, { signal });
}
