import { Background, MiniMap, ReactFlow, useViewport, type Viewport } from "@xyflow/react";
import { type FocusEvent, memo, useLayoutEffect, useMemo, useState } from "react";
import { LEAST_READABLE_ZOOM, LEAST_ZOOM } from "./camera";
import { useDesk, useDeskState } from "./desk";
import { Empty } from "./Empty";
import { markWidth } from "./Frame";
import { useAsset } from "./kernel";
import { NodeCard } from "./NodeCard";
import { PopupView } from "./Popup";
import { pointerHandlers } from "./pointer";
import { Toast, Tool } from "./Toolbar";
import { UnsavedDialog } from "./UnsavedDialog";
import { WireView } from "./WireView";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { wire: WireView };
const ADDING_KEYS = ["Shift", "Control", "Meta"];
const MOST_ALWAYS_DRAWN = 60;
const MINIMAP_SIZE = { width: 140, height: 90 };

const Overlays = memo(() => {
  const [popup, hasMinimap] = [useDeskState("popup"), useDeskState("hasMinimap")];
  const unsaved = useDeskState("unsaved");
  return (
    <>
      <div className="jb-view-tools">
        <Tool action="zoom_in" look="jb-icon-only jb-icon-add" />
        <Tool action="zoom_out" look="jb-icon-only jb-icon-minus" />
        <Tool action="fit" look="jb-icon-only jb-icon-fit" />
        <Tool action="tidy" look="jb-icon-only jb-icon-tidy" />
        <Tool action="minimap" look="jb-icon-only jb-icon-map" pressed={hasMinimap} />
      </div>
      <Toast />
      {popup && <PopupView key={popup.title} popup={popup} />}
      {unsaved && <UnsavedDialog unsaved={unsaved} />}
    </>
  );
});

/** Tells the cards' styles how far away they are. In steps, as each change restyles them all. */
function Distance() {
  const desk = useDesk();
  const exact = useViewport().zoom;
  const zoom = exact < LEAST_READABLE_ZOOM ? Math.ceil(exact * 20) / 20 : 1;
  useLayoutEffect(() => {
    desk.canvas?.toggleAttribute("data-far", zoom < 1);
    desk.canvas?.style.setProperty("--jb-zoom", String(zoom));
  }, [desk, zoom]);
  return null;
}

export function Canvas() {
  const desk = useDesk();
  const labels = useAsset("labels");
  const [cards, wires, pulled] = [useDeskState("cards"), useDeskState("wires"), useDeskState("pulled")];
  const hasMinimap = useDeskState("hasMinimap");
  const handlers = useMemo(() => pointerHandlers(desk), [desk]);
  const { view } = desk.kernel;
  // The cards wait until the canvas is measured, so that they are drawn once, where they will stay.
  const [start, setStart] = useState<Viewport>();
  useLayoutEffect(() => {
    markWidth(desk.kernel.root);
    setStart(desk.camera.framing() ?? { x: 0, y: 0, zoom: 1 });
  }, [desk]);
  const selectTabbedTo = ({ target }: FocusEvent<HTMLElement>) => {
    if (target.matches(".react-flow__node:focus-visible:not(.selected)")) desk.select([target.dataset.id ?? ""]);
  };
  const selected = cards.filter((card) => card.selected);
  return (
    <div
      ref={(element) => {
        if (element) desk.canvas = element;
      }}
      className="jb-canvas"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the editor's keys
      tabIndex={0}
      aria-label={labels.canvas}
      aria-describedby={`${view}-help`}
      data-jp-suppress-context-menu
      data-pulling={pulled ? (pulled.type === null ? "order" : "value") : undefined}
      onFocus={selectTabbedTo}
    >
      {start && (
        <ReactFlow
          {...handlers}
          id={view}
          nodes={cards}
          edges={wires}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onlyRenderVisibleElements={cards.length > MOST_ALWAYS_DRAWN}
          defaultViewport={start}
          minZoom={LEAST_ZOOM}
          connectionRadius={12}
          connectOnClick={false}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          multiSelectionKeyCode={ADDING_KEYS}
          disableKeyboardA11y
          edgesFocusable={false}
          zoomOnDoubleClick={false}
          zoomOnScroll={false}
          preventScrolling={false}
        >
          <Background gap={16} />
          <Distance />
          {hasMinimap && <MiniMap pannable style={MINIMAP_SIZE} {...MINIMAP_SIZE} ariaLabel={labels.minimap} />}
        </ReactFlow>
      )}
      {!cards.length && <Empty />}
      <Overlays />
      <span id={`${view}-help`} hidden>
        {labels.canvas_help}
      </span>
      <span className="jb-unseen" aria-live="polite">
        {selected.length === 1 && selected[0]?.ariaLabel}
      </span>
    </div>
  );
}
