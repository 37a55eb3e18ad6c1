// Doing what the JupyterLab plugin asks.
import { ASKED, type Ask } from "../outside";
import { actionNamed, isOffered } from "./actions";
import { addFiles } from "./choices";
import type { Desk } from "./desk";

export function listenToPlugin(desk: Desk, signal: AbortSignal): void {
  const asked = (event: Event) => {
    const ask = (event as CustomEvent<Ask>).detail;
    desk.focus();
    if ("files" in ask) return addFiles(desk, ask.files, ask);
    const action = actionNamed(ask.action);
    if (isOffered(desk, action)) action.act(desk);
  };
  desk.kernel.root.addEventListener(ASKED, asked, { signal });
}
