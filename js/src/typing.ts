import type { AnyModel } from "@anywidget/types";
import { freshId } from "./dom";
import type { Echo } from "./messages";

/**
 * While a widget's last change is on its way, ipywidgets holds back the next, but sends clicks at once. Run could
 * then start on half of what was typed. After a round trip to the kernel, all that was held back has been sent.
 */
export class TypingBarrier {
  private wasTypedIn = false;
  private readonly waiting = new Map<string, Array<() => void>>();

  constructor(
    private readonly model: Pick<AnyModel, "on" | "send">,
    root: HTMLElement,
    signal: AbortSignal,
  ) {
    const note = ({ target }: Event) => {
      this.wasTypedIn ||= !(target as Element).closest(".jb-canvas-host");
    };
    root.addEventListener("input", note, { capture: true, signal });
    model.on("msg:custom", ({ echo }: Partial<Echo>) => {
      const acts = this.waiting.get(echo ?? "") ?? [];
      this.waiting.delete(echo ?? "");
      for (const act of acts) act();
    });
  }

  get isClear(): boolean {
    return !this.wasTypedIn && !this.waiting.size;
  }

  /** Acts keep their order. */
  after(act: () => void): void {
    if (this.wasTypedIn) {
      this.wasTypedIn = false;
      const echo = freshId();
      this.waiting.set(echo, []);
      this.model.send({ echo } satisfies Echo);
    }
    const queue = [...this.waiting.values()].at(-1);
    if (queue) queue.push(act);
    else act();
  }
}

export function holdClicks(barrier: TypingBarrier, root: HTMLElement, signal: AbortSignal): void {
  let isReplaying = false;
  const hold = (event: Event) => {
    const button = (event.target as Element).closest<HTMLElement>("button.jupyter-button.jb-button");
    if (!button || isReplaying || barrier.isClear) return;
    event.stopPropagation();
    barrier.after(() => {
      isReplaying = true;
      button.click();
      isReplaying = false;
    });
  };
  root.addEventListener("click", hold, { capture: true, signal });
}
