// Sent with every chart, so it stays tiny. The chart library comes once a page, as a message, which no notebook saves.
import type { RenderProps } from "@anywidget/types";
import { keepHearing } from "../lifeline";
import { ask, type ChartTraits, type Mount } from "./kernel";

const page = globalThis as { jupyterBlocksCharts?: Record<string, Promise<{ mount: Mount }>> };

async function load(compressed: DataView): Promise<{ mount: Mount }> {
  const stream = new Blob([compressed as DataView<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream("gzip"));
  const address = URL.createObjectURL(new Blob([await new Response(stream).blob()], { type: "text/javascript" }));
  return import(address).finally(() => URL.revokeObjectURL(address));
}

async function start({ model, el, signal }: RenderProps<ChartTraits>) {
  await keepHearing(model);
  page.jupyterBlocksCharts ??= {};
  const [loaded, digest] = [page.jupyterBlocksCharts, model.get("digest")];
  if (!loaded[digest]) {
    // Each chart asks for itself: another one's kernel may be gone, and never answer.
    const [, [compressed]] = await ask(model, { type: "code" });
    loaded[digest] ??= load(compressed as DataView);
  }
  const { mount } = await loaded[digest];
  if (!signal.aborted) mount(model, el, signal);
}

function render(props: RenderProps<ChartTraits>) {
  props.el.dataset.loading = props.model.get("texts").loading;
  void start(props);
}

export default { render };
