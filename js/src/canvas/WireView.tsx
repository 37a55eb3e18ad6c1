import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import { memo } from "react";
import { linkChoices } from "./choices";
import { useDesk } from "./desk";
import type { Wire } from "./elements";
import { useAsset, useEntry } from "./kernel";
import { goesRound, LOOP_CLEARANCE } from "./layout/crossings";

export const WireView = memo((props: EdgeProps<Wire>) => {
  const desk = useDesk();
  const [labels, state] = [useAsset("labels"), useEntry("states", props.source)];
  const link = props.data?.link;
  if (!link) return null;
  const { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition } = props;
  const ends = { sourceX, sourceY, targetX, targetY, sourcePosition, targetPosition };
  const top = () =>
    Math.min(...[props.source, props.target].map((id) => desk.card(id)?.position.y ?? 0)) - LOOP_CLEARANCE;
  const isLoop = goesRound({ x: sourceX, y: sourceY }, { x: targetX, y: targetY });
  const [path, x, y] = isLoop
    ? getSmoothStepPath({ ...ends, centerY: top(), borderRadius: 10, offset: LOOP_CLEARANCE })
    : getBezierPath(ends);
  const count = link.source.pin === null ? undefined : state?.counts?.[link.source.pin];
  const text = [link.static && labels.static, typeof count === "number" && count.toLocaleString("en")]
    .filter(Boolean)
    .join(" · ");
  const hasTools = props.selected && !desk.selected.length;
  return (
    <>
      <BaseEdge path={path} interactionWidth={16} />
      {(text || hasTools) && (
        <EdgeLabelRenderer>
          <div
            className="jb-wire-label nodrag nopan"
            data-tools={hasTools || undefined}
            style={{ transform: `translate(-50%, -50%) translate(${x}px, ${y}px)` }}
          >
            {hasTools
              ? linkChoices(desk, link).map(({ label, act }) => (
                  <button
                    key={label}
                    type="button"
                    className="jb-button jb-quiet"
                    onClick={() => {
                      desk.focus();
                      act();
                    }}
                  >
                    {label}
                  </button>
                ))
              : text}
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
});
