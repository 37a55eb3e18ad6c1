// Showing ipywidgets outside a notebook. Every use of the widget manager's internals is in this file.
import { KernelWidgetManager, registerWidgetManager, WidgetRenderer } from "@jupyter-widgets/jupyterlab-manager";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Kernel } from "@jupyterlab/services";
import type { Widget } from "@lumino/widgets";

const VIEW = "application/vnd.jupyter.widget-view+json";

let registered: Promise<KernelWidgetManager> | undefined;

/**
 * Only a manager from `registerWidgetManager` is told of the installed widget libraries. But that function keeps one
 * manager for each kernel for good, also after its tab has closed. So one without a kernel lends its classes.
 */
function managerOfClasses(rendermime: IRenderMimeRegistry): Promise<KernelWidgetManager> {
  const silent = { connect() {} };
  const kernel = { id: "jupyter-blocks", handleComms: false, registerCommTarget() {} };
  const signals = { kernelChanged: silent, statusChanged: silent, connectionStatusChanged: silent };
  const context = {
    sessionContext: { session: { kernel }, ...signals },
    model: { getMetadata() {} },
    saveState: silent,
  };
  registered ??= new Promise((resolve) => {
    const renderer = {
      set manager(manager: KernelWidgetManager) {
        resolve(manager);
      },
    };
    registerWidgetManager(context, rendermime.clone(), [renderer]);
  });
  return registered;
}

/** The widgets of one kernel, from its start to its end. */
export class KernelWidgets extends KernelWidgetManager {
  /** Until then a new widget could name a shared one that an earlier page made, and this one does not know yet. */
  readonly ready = new Promise<void>((resolve) => this.restored.connect(() => resolve()));

  constructor(
    kernel: Kernel.IKernelConnection,
    private readonly renderers: IRenderMimeRegistry,
  ) {
    super(kernel, renderers);
    renderers.addFactory({ safe: false, mimeTypes: [VIEW], createRenderer: () => this.newRenderer() as never }, -10);
  }

  override async loadClass(name: string, module: string, version: string): Promise<unknown> {
    return (await managerOfClasses(this.renderers)).loadClass(name, module, version);
  }

  async viewOf(modelId: string): Promise<Widget> {
    const renderer = this.newRenderer();
    await renderer.renderModel({ data: { [VIEW]: { model_id: modelId } } });
    return renderer;
  }

  private newRenderer(): WidgetRenderer {
    return new WidgetRenderer({ mimeType: VIEW }, this);
  }
}
