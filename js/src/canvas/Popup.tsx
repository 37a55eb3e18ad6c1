// The one thing that opens over the canvas: a list to search and pick from, or a box to type in.
import { Fragment, type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { useDesk } from "./desk";
import type { Point } from "./layout";
import { matching } from "./search";

export const DRAGGED_BLOCK = "application/x-jupyter-block";

export interface Choice {
  label: string;
  act(): void;
  group?: string;
  detail?: string;
  keys?: string;
  /** Lower-case text to search besides the label. */
  search?: string;
  /** The key of the block that dragging this places. */
  block?: string;
}

export interface Popup {
  title: string;
  choices: Choice[];
  /** In page coordinates. Without it the popup stands in the canvas's corner. */
  at?: Point;
  text?: string;
  /** More choices, made from what was typed. */
  typed?(text: string): Choice[];
  /** Shown when nothing matches. */
  hint?: string;
  /** Takes what was typed, when no choice matches it. */
  accept?: { label: string; act(text: string): void };
}

export function PopupView({ popup }: { popup: Popup }) {
  const desk = useDesk();
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState(popup.text ?? "");
  const [active, setActive] = useState(0);
  const shown = [...matching(popup.choices, query).slice(0, 300), ...(popup.typed?.(query) ?? [])];

  const close = (then?: () => void) => {
    desk.focus();
    desk.set({ popup: null });
    then?.();
  };
  const accept = () => close(() => popup.accept?.act(query));

  useLayoutEffect(() => {
    const [element, canvas] = [box.current, desk.canvas?.getBoundingClientRect()];
    if (!element || !canvas) return;
    const within = (wanted: number, room: number) => `${Math.max(8, Math.min(wanted, room - 8))}px`;
    element.style.left = within((popup.at?.x ?? 0) - canvas.left, canvas.width - element.offsetWidth);
    element.style.top = within((popup.at?.y ?? 0) - canvas.top, canvas.height - element.offsetHeight);
    element.querySelector("input")?.focus({ preventScroll: true });
    element.querySelector("input")?.select();
  }, [desk, popup.at]);

  useEffect(() => {
    const dismiss = (event: PointerEvent) => box.current?.contains(event.target as Node) || desk.set({ popup: null });
    document.addEventListener("pointerdown", dismiss, true);
    return () => document.removeEventListener("pointerdown", dismiss, true);
  }, [desk]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing) return;
    if (step && shown.length) {
      const next = (active + step + shown.length) % shown.length;
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Escape") close();
    else if (event.key === "Enter" && shown[active]) close(shown[active].act);
    else if (event.key === "Enter" && popup.accept) accept();
    else return;
    event.preventDefault();
  };

  return (
    <div ref={box} className="jb-popup" role="dialog" aria-label={popup.title} onKeyDown={onKeyDown}>
      {popup.text !== undefined && <div className="jb-popup-group">{popup.title}</div>}
      <div className="jb-popup-query">
        <input
          className="jb-box"
          role="combobox"
          aria-label={popup.title}
          aria-expanded={shown.length > 0}
          aria-controls={id}
          aria-activedescendant={shown[active] && `${id}-${active}`}
          placeholder={popup.title}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setActive(0);
          }}
        />
        {popup.accept && (
          <button type="button" className="jb-button" onClick={accept}>
            {popup.accept.label}
          </button>
        )}
      </div>
      <div id={id} role="listbox" tabIndex={-1} aria-label={popup.title} hidden={!shown.length}>
        {shown.map((choice, index) => (
          <Fragment key={`${choice.block}${choice.group}${choice.label}${choice.detail}`}>
            {choice.group && choice.group !== shown[index - 1]?.group && (
              <div className="jb-popup-group">{choice.group}</div>
            )}
            {/* biome-ignore lint/a11y/useKeyWithClickEvents: the search box takes the keys */}
            <div
              id={`${id}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              title={choice.detail}
              draggable={!!choice.block}
              onDragStart={(event) => event.dataTransfer.setData(DRAGGED_BLOCK, choice.block ?? "")}
              onPointerMove={() => setActive(index)}
              onClick={() => close(choice.act)}
            >
              <span>{choice.label}</span>
              {choice.keys && <kbd>{choice.keys}</kbd>}
              {choice.detail && <small>{choice.detail}</small>}
            </div>
          </Fragment>
        ))}
      </div>
      {!shown.length && !popup.accept && <div className="jb-popup-group">{desk.labels.nothing_found}</div>}
      {!shown.length && popup.hint && <p className="jb-popup-hint">{popup.hint}</p>}
    </div>
  );
}
