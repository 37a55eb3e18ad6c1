// Shown invisibly in every form and editor. It adds what ipywidgets' own views lack.
import type { RenderProps } from "@anywidget/types";
import "../styles/support.css";
import { rootOf } from "../dom";
import { keepHearing, watchKernel } from "../lifeline";
import { holdClicks, TypingBarrier } from "../typing";
import { type SupportModel, type SupportTraits, sendActions } from "./actions";
import { openCalendars } from "./calendars";
import { keepPlace } from "./continuity";
import { followFocus } from "./focus";
import { guardKeys } from "./keys";
import { keepLabelled } from "./labelling";
import { offerMenus } from "./menus";
import { reportPointer } from "./pointing";
import { ignoreRepeats } from "./repeats";
import { presentReviews } from "./reviews";
import { offerSuggestions } from "./suggestions";
import { sendUploads } from "./uploads";

function sayWhenLost(model: SupportModel, el: HTMLElement, root: HTMLElement, signal: AbortSignal) {
  void watchKernel(model, signal, (isLost) => {
    if (isLost === root.hasAttribute("data-lost")) return;
    root.toggleAttribute("data-lost", isLost);
    el.role = isLost ? "alert" : null;
    el.textContent = isLost ? model.get("texts").lost : "";
  });
}

function render({ model, el, signal }: RenderProps<SupportTraits>) {
  void keepHearing(model);
  void rootOf(el, signal).then((root) => {
    if (!root) return;
    ignoreRepeats(root, signal);
    guardKeys(root, signal);
    holdClicks(new TypingBarrier(model, root, signal), root, signal);
    sendActions(model, root, signal);
    offerMenus(model, root, signal);
    sendUploads(model, root, signal);
    reportPointer(model, root, signal);
    openCalendars(root, signal);
    offerSuggestions(model, root, () => model.get("texts").waiting, signal);
    followFocus(model, root, signal);
    keepPlace(root, signal);
    presentReviews(root, signal);
    keepLabelled(root, signal);
    sayWhenLost(model, el, root, signal);
  });
}

export default { render };
