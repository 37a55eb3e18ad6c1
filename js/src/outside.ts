// What the JupyterLab plugin asks of a canvas. They are separate bundles, so they talk through events on the page.
import type { Label } from "./messages";

export const EDITOR = ".jb-editor";
export const CANVAS = ".jb-canvas";
export const ASKED = "jb-asked";

/** One of the editor's actions; or files, named from the document's folder, dropped at a place on the screen. */
export type Ask = { action: Label } | { files: string[]; x: number; y: number };

export function askCanvas(within: Element, ask: Ask): void {
  const editor = within.closest(EDITOR) ?? within.querySelector(EDITOR);
  editor?.dispatchEvent(new CustomEvent(ASKED, { detail: ask }));
}
