// A node's rows and size are worked out rather than measured, so that only the nodes in sight need drawing.
import { type NodeHandle, Position } from "@xyflow/react";
import type { BlockView, Catalogue, EndView, LinkView, NodeView, PinView } from "../messages";

export const HEADER = 42;
export const ROW = 19;
export const GLIMPSE = 100;
const PADDING = 4;
const WIDTHS = { block: 184, flow: 184, note: 220, widget: 150 };
const ERROR_PIN = "error";
const ORDER = "@order";
const HANDLE = 10;

export interface Row {
  end: EndView;
  isSource: boolean;
  label: string;
  /** An index into the catalogue's types, or -1 for a pin that the block no longer has. */
  type: number;
  isWired: boolean;
  value?: string;
  entries?: PinView["entries"];
  /** What a dictionary holds. A wire of that type, dropped on the pin, becomes an entry. */
  entryType?: number;
  y: number;
}

export interface Shape {
  width: number;
  height: number;
  rows: Row[];
  /** How many advanced pins can be folded away. */
  foldable: number;
  footerY: number;
  ordered: { source: boolean; target: boolean };
}

/** The ends of a node's wires, and the entries added to its pins that await theirs. */
export interface Ends {
  end: EndView;
  isSource: boolean;
  isWired: boolean;
}

export function handleId({ pin, path }: Pick<EndView, "pin" | "path">): string {
  if (pin === null) return ORDER;
  return path.reduce<string>((id, key) => `${id}/${encodeURIComponent(JSON.stringify(key))}`, encodeURIComponent(pin));
}

export function endOf(node: string, handle: string | null | undefined): EndView {
  if (!handle || handle === ORDER) return { node, pin: null, path: [] };
  const [pin = "", ...path] = handle.split("/").map(decodeURIComponent);
  return { node, pin, path: path.map((key) => JSON.parse(key)) };
}

export function pinLabel({ pin, path }: EndView): string {
  return (pin ?? "") + path.map((key) => `[${JSON.stringify(key)}]`).join("");
}

export function endLabel(end: EndView): string {
  return end.pin === null ? end.node : `${end.node}.${pinLabel(end)}`;
}

export function linkId({ source, target }: Pick<LinkView, "source" | "target">): string {
  return [source, target].map((end) => `${encodeURIComponent(end.node)}:${handleId(end)}`).join(">");
}

export function fits(catalogue: Catalogue, source: number, target: number): boolean {
  return catalogue.fits[source]?.[target] !== "0"; // where the table is silent, the kernel decides
}

function rowsOf(node: NodeView, pin: PinView, isSource: boolean, ends: Ends[]): Row[] {
  const own = ends.filter((each) => each.isSource === isSource && each.end.pin === pin.name);
  const whole: Row = {
    end: { node: node.id, pin: pin.name, path: [] },
    isSource,
    label: pin.name,
    type: pin.type,
    isWired: own.some((each) => !each.end.path.length),
    value: isSource || !Object.hasOwn(node.values, pin.name) ? undefined : node.values[pin.name],
    entries: pin.entries,
    entryType: pin.entries === "keys" ? pin.entry_type : undefined,
    y: 0,
  };
  const parts = new Map<string, Row>();
  for (const { end, isWired } of own.filter((each) => each.end.path.length)) {
    const type = end.path.length === 1 ? (pin.entry_type ?? -1) : -1;
    const label = pinLabel({ ...end, pin: "" });
    if (isWired || !parts.has(label)) parts.set(label, { end, isSource, label, type, isWired, y: 0 });
  }
  return [whole, ...parts.values()];
}

export function shapeOf(node: NodeView, block: BlockView, ends: Ends[], isUnfolded: boolean): Shape {
  const isOrdered = (isSource: boolean) => ends.some((each) => each.isSource === isSource && each.end.pin === null);
  const shape = {
    width: WIDTHS[block.kind],
    foldable: 0,
    ordered: { source: isOrdered(true), target: isOrdered(false) },
  };
  if (block.kind === "note") {
    const lines = (node.values.text ?? "").split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / 26), 0);
    return { ...shape, rows: [], footerY: 0, height: 50 + 17 * Math.min(20, Math.max(2, lines)) };
  }
  const side = (pins: PinView[], isSource: boolean) => {
    const named = ends.flatMap((each) => (each.isSource === isSource && each.end.pin !== null ? [each.end.pin] : []));
    const lost = [...new Set(named)].filter((name) => !pins.some((pin) => pin.name === name));
    const folded = pins.filter((pin) => pin.advanced && !named.includes(pin.name));
    shape.foldable += folded.length;
    const shown = [
      ...pins.filter((pin) => isUnfolded || !folded.includes(pin)),
      ...lost.map((name) => ({ name, type: -1 })),
    ];
    return shown.flatMap((pin) => rowsOf(node, pin, isSource, ends));
  };
  const outputs = side(block.outputs, true);
  const inputs = side(block.inputs, false);
  if (block.kind === "widget") {
    return {
      ...shape,
      rows: [...outputs, ...inputs].map((row) => ({ ...row, y: HEADER / 2 })),
      footerY: 0,
      height: HEADER,
    };
  }
  const isError = (row: Row) => row.end.pin === ERROR_PIN && !row.end.path.length;
  const rows = [...outputs.filter((row) => !isError(row)), ...inputs];
  const yOf = (index: number) => HEADER + PADDING + ROW * (index + 0.5);
  const footerY = yOf(rows.length);
  const placed = [
    ...rows.map((row, index) => ({ ...row, y: yOf(index) })),
    ...outputs.filter(isError).map((row) => ({ ...row, y: footerY })),
  ];
  return { ...shape, rows: placed, footerY, height: footerY + ROW / 2 + PADDING };
}

export function handlesOf(shape: Shape, block: BlockView): NodeHandle[] {
  const at = (id: string, isSource: boolean, y: number): NodeHandle => ({
    id,
    type: isSource ? "source" : "target",
    position: isSource ? Position.Right : Position.Left,
    x: (isSource ? shape.width : 0) - HANDLE / 2,
    y: y - HANDLE / 2,
    width: HANDLE,
    height: HANDLE,
  });
  const order = block.kind === "block" || block.kind === "flow" ? [true, false] : [];
  return [
    ...shape.rows.map((row) => at(handleId(row.end), row.isSource, row.y)),
    ...order.map((isSource) => at(ORDER, isSource, HEADER / 2)),
  ];
}
