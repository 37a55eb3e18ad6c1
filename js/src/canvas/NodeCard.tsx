import { Handle, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";
import type { Glimpse, NodeState } from "../messages";
import { addEntry } from "./choices";
import { useDesk, useDeskState } from "./desk";
import { type Card, titleOf } from "./elements";
import { useAsset, useEntry } from "./kernel";
import { fits, HEADER, handleId, pinLabel, ROW, type Row } from "./shapes";

function Socket({ row, title }: { row: Pick<Row, "end" | "isSource" | "isWired" | "y">; title: string }) {
  return (
    <Handle
      id={handleId(row.end)}
      type={row.isSource ? "source" : "target"}
      position={row.isSource ? Position.Right : Position.Left}
      title={title}
      data-wired={row.isWired || undefined}
      data-pin={row.end.pin ?? undefined}
      style={{ top: row.y }}
    />
  );
}

function Pin({ row, isLabelled }: { row: Row; isLabelled: boolean }) {
  const desk = useDesk();
  const [catalogue, labels, pulled] = [useAsset("catalogue"), useAsset("labels"), useDeskState("pulled")];
  const type = catalogue.types[row.type] ?? "";
  const holds = (given: number) => [row.type, row.entryType ?? row.type].some((each) => fits(catalogue, given, each));
  const takes =
    pulled?.type != null &&
    pulled.isSource !== row.isSource &&
    (pulled.isSource ? holds(pulled.type) : fits(catalogue, row.type, pulled.type));
  const isError = row.isSource && row.end.pin === "error";
  const adding = row.entries === "parts" ? labels.pick_part : labels.add_entry;
  const value = row.isWired ? undefined : row.value;
  const title = `${pinLabel(row.end)}: ${catalogue.python_types[row.type] ?? ""}${value === undefined ? "" : ` = ${value}`}`;
  return (
    <div
      className="jb-pin"
      data-side={row.isSource ? "out" : "in"}
      data-error={isError || undefined}
      data-fits={pulled ? takes : undefined}
    >
      <Socket row={row} title={title} />
      {isLabelled && (
        <div
          className="jb-pin-text"
          style={{ top: row.y - ROW / 2 }}
          title={title}
          data-part={row.end.path.length > 0 || undefined}
        >
          <span className="jb-pin-name">{row.label}</span>
          {!isError && type !== row.label && <span className="jb-pin-type">{type}</span>}
          {value && <span className="jb-pin-value">{value}</span>}
          {row.entries && (
            <button
              type="button"
              tabIndex={-1}
              className="jb-icon-only jb-icon-add nodrag"
              title={adding}
              aria-label={`${adding}: ${row.label}`}
              onClick={(event) => addEntry(desk, row, { x: event.clientX, y: event.clientY })}
            />
          )}
        </div>
      )}
    </div>
  );
}

function GlimpseView({ glimpse, state }: { glimpse?: Glimpse; state?: NodeState }) {
  if (state?.message)
    return (
      <div className="jb-glimpse jb-glimpse-message">
        <p title={state.message}>{state.message}</p>
      </div>
    );
  if (!glimpse) return null;
  const cells = glimpse.rows?.flatMap((row, y) => row.map((text, x) => ({ key: `${x} ${y}`, text, isHead: y === 0 })));
  return (
    <div className="jb-glimpse">
      {glimpse.image && <img src={glimpse.image} alt="" draggable={false} />}
      {cells && (
        <div className="jb-glimpse-rows" style={{ gridTemplateColumns: `repeat(${glimpse.rows?.[0]?.length}, auto)` }}>
          {cells.map(({ key, text, isHead }) => (isHead ? <b key={key}>{text}</b> : <span key={key}>{text}</span>))}
        </div>
      )}
      {glimpse.text && <p>{glimpse.text}</p>}
      {glimpse.warning && <div className="jb-glimpse-warning jb-glyph jb-icon-warning">{glimpse.warning}</div>}
    </div>
  );
}

function BlockCard({ id, data: { view, block, shape, isUnfolded } }: Pick<Card, "id" | "data">) {
  const desk = useDesk();
  const [labels, state, glimpse] = [useAsset("labels"), useEntry("states", id), useEntry("glimpses", id)];
  const status = state?.status ?? "idle";
  const problem = status === "running" ? undefined : state?.problem;
  const title = titleOf({ view, block });
  const summary = problem ? labels[problem] : [labels[status], state?.detail].filter(Boolean).join(" · ");
  const order = (isSource: boolean) => ({
    end: { node: id, pin: null, path: [] },
    isSource,
    isWired: isSource ? shape.ordered.source : shape.ordered.target,
    y: HEADER / 2,
  });
  return (
    <div
      className="jb-card"
      data-kind={block.kind}
      data-status={status}
      data-state={status}
      data-problem={problem}
      style={{ paddingTop: shape.height }}
    >
      <div className="jb-card-header" title={block.description}>
        <b title={title}>{title}</b>
        {!view.hides_id && <code title={id}>{id}</code>}
        <span className={problem ? "jb-glyph jb-icon-warning" : "jb-status"} data-state={problem ? undefined : status}>
          <span title={summary}>{summary}</span>
        </span>
        {state?.progress !== undefined && <progress value={state.progress} aria-label={labels.running} />}
      </div>
      <Socket row={order(false)} title={labels.order} />
      <Socket row={order(true)} title={labels.order} />
      {shape.rows.map((row) => (
        <Pin key={`${row.isSource} ${handleId(row.end)}`} row={row} isLabelled />
      ))}
      {shape.foldable > 0 && (
        <button
          type="button"
          tabIndex={-1}
          className="jb-card-fold nodrag"
          aria-expanded={isUnfolded}
          style={{ top: shape.footerY - ROW / 2 }}
          onClick={() => desk.toggleFold(id)}
        >
          {isUnfolded ? labels.fewer_pins : labels.more_pins.replace("{count}", String(shape.foldable))}
        </button>
      )}
      <GlimpseView glimpse={glimpse} state={state} />
    </div>
  );
}

export const NodeCard = memo(
  ({ id, data }: NodeProps<Card>) => {
    const { view, block, shape } = data;
    const labels = useAsset("labels");
    if (block.kind === "note") {
      return (
        <div className="jb-card" data-kind="note" data-status="idle">
          <b>{view.title ?? block.name}</b>
          <p>{view.values.text || labels.empty_note}</p>
        </div>
      );
    }
    if (block.kind !== "widget") return <BlockCard id={id} data={data} />;
    return (
      <div className="jb-card" data-kind="widget" title={block.description}>
        <span className="jb-glyph jb-icon-widget" />
        <b>{block.name}</b>
        <code>{view.values.value}</code>
        {shape.rows.map((row) => (
          <Pin key={handleId(row.end)} row={row} isLabelled={false} />
        ))}
      </div>
    );
  },
  (one, other) => one.data === other.data,
);
