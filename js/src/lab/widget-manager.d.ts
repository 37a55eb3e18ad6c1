// The little that the plugin uses. The package's own types would bring 200 MB of dependencies.
declare module "@jupyter-widgets/jupyterlab-manager" {
  import type { IRenderMime, IRenderMimeRegistry } from "@jupyterlab/rendermime";
  import type { Kernel } from "@jupyterlab/services";
  import type { ISignal } from "@lumino/signaling";
  import type { Widget } from "@lumino/widgets";

  export class KernelWidgetManager {
    constructor(kernel: Kernel.IKernelConnection, rendermime: IRenderMimeRegistry);
    readonly restored: ISignal<this, void>;
    loadClass(name: string, module: string, version: string): Promise<unknown>;
    dispose(): void;
  }

  export class WidgetRenderer extends Widget {
    constructor(options: { mimeType: string }, manager: KernelWidgetManager);
    renderModel(model: Pick<IRenderMime.IMimeModel, "data">): Promise<void>;
  }

  export function registerWidgetManager(
    context: unknown,
    rendermime: IRenderMimeRegistry,
    renderers: Iterable<{ manager: KernelWidgetManager }>,
  ): unknown;
}
