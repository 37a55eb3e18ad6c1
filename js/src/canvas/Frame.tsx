// The editor's own size: narrow or wide, the panes' shares, and the whole window.
import { type KeyboardEvent, type PointerEvent, useEffect, useState } from "react";
import { useDesk, useDeskState } from "./desk";

const NARROW = 520;
const WIDE = 860;
const LEAST_PANE = 40;
const LEAST_LEFT_OVER = 160;

export function markWidth(root: HTMLElement): void {
  const width = root.clientWidth;
  if (width) root.dataset.width = width < NARROW ? "narrow" : width < WIDE ? "medium" : "wide";
}

export function Frame() {
  const desk = useDesk();
  const { root } = desk.kernel;
  const isFullWindow = useDeskState("isFullWindow");

  useEffect(() => {
    const observer = new ResizeObserver(() => {
      markWidth(root);
      desk.camera.resized();
    });
    observer.observe(root);
    if (desk.canvas) observer.observe(desk.canvas);
    return () => observer.disconnect();
  }, [desk, root]);

  // A popover is drawn above the page, however the notebook clips its cells.
  useEffect(() => {
    if (!isFullWindow) return;
    root.popover = "manual";
    root.showPopover();
    desk.focus();
    return () => {
      root.popover = null;
      desk.focus();
    };
  }, [desk, root, isFullWindow]);

  return (
    <>
      <Splitter pane="side" />
      <Splitter pane="bottom" />
    </>
  );
}

function Splitter({ pane }: { pane: "side" | "bottom" }) {
  const desk = useDesk();
  const { root } = desk.kernel;
  const [size, setSize] = useState<number>();
  const isSide = pane === "side";
  const resize = (wanted: number) => {
    const room = (isSide ? root.clientWidth : root.clientHeight) - LEAST_LEFT_OVER;
    const allowed = Math.round(Math.max(LEAST_PANE, Math.min(wanted, room)));
    root.style.setProperty(`--jb-${pane}`, `${allowed}px`);
    setSize(allowed);
  };
  const sizeAt = (x: number, y: number) => {
    const { right, bottom } = root.getBoundingClientRect();
    return isSide ? right - x : bottom - y;
  };
  const dragged = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent) => {
    if (currentTarget.hasPointerCapture(pointerId)) resize(sizeAt(clientX, clientY));
  };
  const pressed = (event: KeyboardEvent) => {
    const step = { ArrowLeft: 24, ArrowUp: 24, ArrowRight: -24, ArrowDown: -24 }[event.key];
    if (!step) return;
    event.preventDefault();
    const { left, top } = event.currentTarget.getBoundingClientRect();
    resize((size ?? sizeAt(left, top)) + step);
  };
  return (
    <hr
      className="jb-splitter"
      tabIndex={0}
      aria-label={desk.labels[`${pane}_size`]}
      aria-orientation={isSide ? "vertical" : "horizontal"}
      aria-valuenow={size}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={dragged}
      onKeyDown={pressed}
    />
  );
}
