// JupyterLab selects a name up to its last dot for renaming, so typing would turn a flow into a plain `.json` file.
import { SUFFIX } from "./model";

const NAME_BOXES = "input.jp-DirListing-editor, .jp-FileDialog input";

export function keepSuffixOnRenaming(): void {
  document.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || !target.matches(NAME_BOXES) || !target.value.endsWith(SUFFIX)) return;
    // The file browser makes its own selection just after it gives the focus.
    queueMicrotask(() => target.setSelectionRange(0, target.value.length - SUFFIX.length));
  });
}
