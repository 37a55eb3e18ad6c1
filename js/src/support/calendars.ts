/** A date's own input lies unseen over an icon, and only serves to open the browser's calendar. */
export function openCalendars(root: HTMLElement, signal: AbortSignal): void {
  const open = ({ target }: Event) => {
    if (!(target instanceof HTMLInputElement) || !target.closest(".jb-calendar")) return;
    try {
      target.showPicker();
    } catch {
      // Refused in a frame of another site, as in VS Code. There the input's own button opens it.
    }
  };
  root.addEventListener("click", open, { signal });
}
