// The editor's own size: narrow or wide, the inspector's share, and the whole window.
import { type KeyboardEvent, type PointerEvent, useEffect, useState } from "react";
import { useDesk, useDeskState } from "./desk";

const NARROW = 720;
const SIDE = { least: 240, usual: 340, leastLeftOver: 200 };

export function Frame() {
  const desk = useDesk();
  const { root } = desk.kernel;
  const isFullWindow = useDeskState("isFullWindow");
  const [side, setSide] = useState(SIDE.usual);

  useEffect(() => {
    const observer = new ResizeObserver(() => {
      if (root.clientWidth) root.toggleAttribute("data-narrow", root.clientWidth < NARROW);
      desk.camera.frame();
    });
    observer.observe(root);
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

  useEffect(() => root.style.setProperty("--jb-side", `${side}px`), [root, side]);

  const resize = (wanted: number) =>
    setSide(Math.round(Math.max(SIDE.least, Math.min(wanted, root.clientWidth - SIDE.leastLeftOver))));
  const dragged = (event: PointerEvent) => {
    if (event.currentTarget.hasPointerCapture(event.pointerId))
      resize(root.getBoundingClientRect().right - event.clientX);
  };
  const pressed = ({ key }: KeyboardEvent) => resize(side + ({ ArrowLeft: 24, ArrowRight: -24 }[key] ?? 0));
  return (
    <hr
      className="jb-splitter"
      tabIndex={0}
      aria-label={desk.labels.splitter}
      aria-orientation="vertical"
      aria-valuenow={side}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={dragged}
      onKeyDown={pressed}
    />
  );
}
