// Sent with every canvas and code box, so it stays tiny: their code is loaded once a page, from a shared model.
import type { RenderProps } from "@anywidget/types";
import type { AssetTraits, CanvasTraits, Mount } from "./canvas/kernel";
import { keepHearing } from "./lifeline";

const page = globalThis as { jupyterBlocksCanvases?: Record<string, Promise<{ mount: Mount }>> };

function load(code: string, css: string): Promise<{ mount: Mount }> {
  document.head.append(Object.assign(document.createElement("style"), { textContent: css }));
  const address = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  return import(address).finally(() => URL.revokeObjectURL(address));
}

async function render({ model, el, signal, host }: RenderProps<CanvasTraits>) {
  void keepHearing(model);
  const assets = await host.getModel<AssetTraits>(model.get("assets"));
  page.jupyterBlocksCanvases ??= {};
  const loaded = page.jupyterBlocksCanvases;
  loaded[assets.get("digest")] ??= load(assets.get("code"), assets.get("css"));
  const module = await loaded[assets.get("digest")];
  void module?.mount({ model, assets, el, signal });
}

export default { render };
