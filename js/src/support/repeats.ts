// A button acts once for a double click or a held key: by the second, it may stand for another item or decision.

const GUARDED = [
  "button.jupyter-button.jb-button:not(.jb-repeats)",
  ".jb-field .jb-html button",
  ".jb-again",
  ".jb-toolbar .jb-button:not(.jb-icon-only)",
].join();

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
