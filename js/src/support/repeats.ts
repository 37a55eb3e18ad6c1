// A button acts once for a double click or a held key: by the second, it may stand for another item or decision.

const GUARDED = ":is(button.jupyter-button.jb-button, .jb-field button):not(.jb-repeats)";

export function ignoreRepeats(root: HTMLElement, signal: AbortSignal): void {
  const ignore = (event: Event) => {
    if (!(event.target as Element).closest(GUARDED)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const options = { capture: true, signal };
  root.addEventListener("click", (event) => event.detail > 1 && ignore(event), options);
  root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), options);
}
