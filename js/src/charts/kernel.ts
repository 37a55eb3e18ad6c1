// Asking the kernel. `widgets/charts/surface.py` is the other side.
import type { AnyModel } from "@anywidget/types";
import { freshId } from "../dom";
import type { ChartLegend, ChartReply, ChartRequest } from "../messages";

export type ChartTraits = {
  own_id: string;
  digest: string;
  texts: Record<"loading" | "in" | "out" | "reset", string>;
  label: string;
  legend: ChartLegend | null;
  version: number;
};
export type ChartModel = AnyModel<ChartTraits>;
export type Question = Omit<ChartRequest, "id">;
export type Mount = (model: ChartModel, el: HTMLElement, signal: AbortSignal) => void;

export function ask(model: ChartModel, question: Question): Promise<[ChartReply, DataView[]]> {
  const id = freshId();
  return new Promise((resolve) => {
    const hear = (reply: ChartReply, buffers: DataView[]) => {
      if (reply.answers !== id) return;
      model.off("msg:custom", hear);
      resolve([reply, buffers]);
    };
    model.on("msg:custom", hear);
    model.send({ ...question, id } satisfies ChartRequest);
  });
}
