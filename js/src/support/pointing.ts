// Tells the kernel where the pointer is on a picture, so that it can say the true value there.
import type { Action } from "../messages";
import type { SupportModel } from "./actions";

const MILLISECONDS_BETWEEN_REPORTS = 80;

export function reportPointer(model: SupportModel, root: HTMLElement, signal: AbortSignal): void {
  let unsent: Action | null = null;
  let isResting = false;
  const send = () => {
    isResting = unsent !== null;
    if (!unsent) return;
    model.send(unsent);
    unsent = null;
    setTimeout(send, MILLISECONDS_BETWEEN_REPORTS);
  };
  const moved = ({ target, clientX, clientY }: PointerEvent) => {
    if (!(target instanceof HTMLImageElement) || !target.dataset.point || target.closest(".jb-root") !== root) return;
    const { left, top, width, height } = target.getBoundingClientRect();
    const argument = `${(clientY - top) / height} ${(clientX - left) / width}`;
    unsent = { target: target.dataset.point, action: "point", argument };
    if (!isResting) send();
  };
  root.addEventListener("pointermove", moved, { signal });
  root.addEventListener("pointerdown", moved, { signal }); // a finger does not hover
}
