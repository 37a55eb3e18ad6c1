const MODIFIERS = ["Shift", "Control", "Meta", "Alt"];

/** With a button focused, JupyterLab would take `dd` or `x` to mean "delete this cell". */
export function guardKeys(root: HTMLElement, signal: AbortSignal): void {
  const isEditor = root.classList.contains("jb-editor");
  const guard = (event: KeyboardEvent) => {
    const hasCommandKey = event.ctrlKey || event.metaKey;
    const isSave = hasCommandKey && event.key.toLowerCase() === "s";
    // A flow's own tab has no cells to harm, so JupyterLab gets the shortcuts that the editor did not use.
    if (hasCommandKey && !event.defaultPrevented && root.closest(".jb-Document")) return;
    // The canvas library listens on the window for the keys that add to a selection.
    if (isSave || MODIFIERS.includes(event.key) || (event.key === "Escape" && !isEditor)) return;
    event.stopPropagation();
  };
  // Running the cell again would lose what was typed, so the notebook's keys for that run the form.
  const run = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    if (!event.repeat) root.querySelector<HTMLElement>(":scope > .jb-actions > .jb-primary")?.click();
  };
  root.addEventListener("keydown", guard, { signal });
  if (!isEditor) root.addEventListener("keydown", run, { capture: true, signal });
}
