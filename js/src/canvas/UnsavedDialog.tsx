import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import type { Unsaved } from "../messages";
import { askWhereToSave } from "./choices";
import { useDesk } from "./desk";

/** Asked before another file takes the place of work that no file holds. */
export function UnsavedDialog({ unsaved: { text, file, can_be_saved } }: { unsaved: Unsaved }) {
  const desk = useDesk();
  const [id, cancel] = [useId(), useRef<HTMLButtonElement>(null)];
  useEffect(() => cancel.current?.focus({ preventScroll: true }), []);
  const answer = (then?: () => void) => () => {
    desk.focus();
    desk.set({ unsaved: null });
    then?.();
  };
  const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && answer()();
  return (
    <div className="jb-veil">
      <div className="jb-popup jb-question" role="alertdialog" aria-labelledby={id} tabIndex={-1} onKeyDown={onKeyDown}>
        <div id={id}>{text}</div>
        <div>
          <button ref={cancel} type="button" className="jb-button jb-quiet" onClick={answer()}>
            {desk.labels.cancel}
          </button>
          <button
            type="button"
            className="jb-button"
            onClick={answer(() => desk.send({ type: "open", text: file, discard: true }))}
          >
            {desk.labels.discard}
          </button>
          {can_be_saved && (
            <button type="button" className="jb-button jb-primary" onClick={answer(() => askWhereToSave(desk, file))}>
              {desk.labels.save_first}
            </button>
          )}
        </div>
      </div>
    </div>
  );
}
