// What the mouse does on the canvas.
import { type FinalConnectionState, NodeChangeset, type ReactFlowProps } from "@xyflow/react";
import { actionNamed, isOffered, openMenu } from "./actions";
import { addBlock, namedEntries, openPalette, renameEntry } from "./choices";
import type { Desk } from "./desk";
import type { Card, Wire } from "./elements";
import type { Point } from "./layout";
import { DRAGGED_BLOCK } from "./Popup";
import { endOf, fits, handleId, linkId, type Row } from "./shapes";

type Pointed =
  { clientX: number; clientY: number } | { changedTouches: ArrayLike<{ clientX: number; clientY: number }> };

function pointOf(event: Pointed): Point {
  const touch = "changedTouches" in event ? event.changedTouches[0] : event;
  return { x: touch?.clientX ?? 0, y: touch?.clientY ?? 0 };
}

function rowAt(desk: Desk, node: string, handle: string | null | undefined, isSource: boolean): Row {
  const found = desk
    .card(node)
    ?.data.shape.rows.find((row) => row.isSource === isSource && handleId(row.end) === handle);
  return found ?? { end: endOf(node, handle), isSource, label: "", type: -1, isWired: false, y: 0 };
}

/** A refused wire goes to the kernel all the same, which says why it is refused. */
function dropWire(desk: Desk, at: Point, { fromHandle, toHandle }: FinalConnectionState) {
  desk.set({ pulled: null });
  if (!fromHandle) return;
  const from = rowAt(desk, fromHandle.nodeId, fromHandle.id, fromHandle.type === "source");
  const under = document.elementFromPoint(at.x, at.y);
  const node = under?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
  const pin = under
    ?.closest(".jb-pin")
    ?.querySelector<HTMLElement>(`.react-flow__handle.${from.isSource ? "target" : "source"}`);
  const other =
    toHandle && toHandle.type !== fromHandle.type
      ? endOf(toHandle.nodeId, toHandle.id)
      : node && pin && endOf(node, pin.dataset.handleid);
  if (other) {
    const [source, target] = from.isSource ? [from.end, other] : [other, from.end];
    const known = desk.state.wires.find((wire) => wire.id === linkId({ source, target }));
    if (!known) desk.send({ type: "connect", link: { source, target, static: false } });
  } else if (node && node !== from.end.node)
    desk.send({ type: "attach", wire: { end: from.end, is_source: from.isSource }, node });
  else if (!node && desk.canvas?.contains(under)) openPalette(desk, at, from);
}

export function pointerHandlers(desk: Desk): ReactFlowProps<Card, Wire> {
  const menu = (event: Pointed & { preventDefault(): void }) => {
    event.preventDefault();
    openMenu(desk, pointOf(event));
  };
  const keepPlaces = (_: unknown, __: unknown, cards: Card[]) => {
    desk.camera.isSteered = true;
    desk.move(new Map(cards.map((card) => [card.id, card.position])));
  };
  let isSweeping = false; // the inspector waits for the end of a swept selection
  return {
    onInit: (flow) => {
      desk.flow = flow;
      desk.camera.frame();
    },
    onMoveStart: (event) => {
      if (event) desk.camera.isSteered = true;
    },
    onNodesChange: (changes) => {
      const wanted = changes.toArray().filter((change) => change.type === "select" || change.type === "position");
      if (!wanted.length) return;
      desk.set({ cards: new NodeChangeset<Card>(wanted).applyTo(desk.state.cards) });
      if (!isSweeping && wanted.some((change) => change.type === "select")) desk.reportSelection();
    },
    onEdgesChange: (changes) => desk.set({ wires: changes.applyTo(desk.state.wires) }),
    onSelectionStart: () => {
      isSweeping = true;
    },
    onSelectionEnd: () => {
      isSweeping = false;
      desk.reportSelection();
    },
    onNodeDragStop: keepPlaces,
    onSelectionDragStop: (event, cards) => keepPlaces(event, null, cards),
    onNodeDoubleClick: (event, card) => {
      const pin = (event.target as Element)
        .closest(".jb-pin")
        ?.querySelector<HTMLElement>(".react-flow__handle.target");
      const entry = namedEntries(card).find((row) => handleId(row.end) === pin?.dataset.handleid);
      if (entry) return renameEntry(desk, entry, pointOf(event));
      const action = actionNamed(
        card.data.block.kind === "flow" ? "enter" : card.data.block.kind === "note" ? "edit" : "rename",
      );
      if (isOffered(desk, action) && !(event.target as Element).closest("button")) action.act(desk);
    },
    onDoubleClick: (event) => {
      if ((event.target as Element).matches(".react-flow__pane")) openPalette(desk, pointOf(event));
    },
    onNodeContextMenu: (event, card) => {
      if (!card.selected) desk.select([card.id]);
      menu(event);
    },
    onEdgeContextMenu: (event, wire) => {
      desk.select([], [wire.id]);
      menu(event);
    },
    onPaneContextMenu: (event) => {
      desk.select([]);
      menu(event);
    },
    onSelectionContextMenu: menu,
    onConnectStart: (_, { nodeId, handleId: handle, handleType }) => {
      const { end, isSource, type } = rowAt(desk, nodeId ?? "", handle, handleType === "source");
      desk.set({ pulled: { node: end.node, isSource, type: end.pin === null ? null : type } });
    },
    isValidConnection: ({ source, sourceHandle, target, targetHandle }) => {
      const [from, to] = [rowAt(desk, source, sourceHandle, true), rowAt(desk, target, targetHandle, false)];
      return (
        (from.end.pin === null) === (to.end.pin === null) &&
        fits(desk.kernel.assets.get("catalogue"), from.type, to.type)
      );
    },
    onConnectEnd: (event, state) => dropWire(desk, pointOf(event), state),
    onDragOver: (event) => {
      if (event.dataTransfer.types.includes(DRAGGED_BLOCK)) event.preventDefault();
    },
    onDrop: (event) => {
      const key = event.dataTransfer.getData(DRAGGED_BLOCK);
      const entry = desk.kernel.assets.get("catalogue").palette.find(({ block }) => block.key === key);
      if (!entry) return;
      event.preventDefault();
      desk.focus();
      desk.set({ popup: null });
      addBlock(desk, entry.block, pointOf(event));
    },
  };
}
