// Dragging files from the file browser onto a canvas, in a flow's tab or in a notebook.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import { PathExt } from "@jupyterlab/coreutils";
import { DocumentWidget } from "@jupyterlab/docregistry";
import type { Drag } from "@lumino/dragdrop";
import { askCanvas, CANVAS } from "../outside";

const PATHS = "application/x-jupyter-icontents";

export function takeDroppedFiles(app: JupyterFrontEnd): void {
  const handle = (event: Event) => {
    const drag = event as Drag.Event;
    const canvas = (event.target as Element).closest?.(CANVAS);
    const tab = canvas && [...app.shell.widgets("main")].find(({ node }) => node.contains(canvas));
    if (!canvas || !(tab instanceof DocumentWidget) || !drag.mimeData.hasData(PATHS)) return;
    event.preventDefault();
    event.stopPropagation();
    drag.dropAction = drag.proposedAction;
    if (event.type !== "lm-drop") return;
    const folder = PathExt.dirname(tab.context.path);
    const files = (drag.mimeData.getData(PATHS) as string[]).map((path) => PathExt.relative(folder, path));
    askCanvas(canvas, { files, x: drag.clientX, y: drag.clientY });
  };
  // Captured, or the dock would take the drag as a wish to open the file in a tab.
  for (const type of ["lm-dragenter", "lm-dragover", "lm-drop"]) document.addEventListener(type, handle, true);
}
