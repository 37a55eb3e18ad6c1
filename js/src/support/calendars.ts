import { focusFirstControl } from "../dom";

/** A date's own input lies unseen over an icon, and only serves to open the browser's calendar. */
export function openCalendars(root: HTMLElement, signal: AbortSignal): void {
  const isCalendar = (target: EventTarget | null): target is HTMLInputElement =>
    target instanceof HTMLInputElement && target.closest(".jb-calendar") !== null;
  // Keys must go to the box that can be seen.
  const focusTheBox = (event: Event) => {
    if (!isCalendar(event.target)) return;
    event.preventDefault();
    focusFirstControl(event.target.closest(".jb-control") as Element);
  };
  const open = ({ target }: Event) => {
    try {
      if (isCalendar(target)) target.showPicker();
    } catch {
      // Refused in a frame of another site. There the input's own button opens it.
    }
  };
  root.addEventListener("mousedown", focusTheBox, { signal });
  root.addEventListener("click", open, { signal });
}
