// A flow file as JupyterLab sees it: a name and a kernel. Its content is the kernel's business alone.
import { DocumentModel, type DocumentRegistry, TextModelFactory } from "@jupyterlab/docregistry";
import { LabIcon } from "@jupyterlab/ui-components";

export const SUFFIX = ".flow.json";
export const FILE_TYPE = "flow";
export const MODEL = "jupyter-blocks-flow";
const LAST_KERNEL = "jupyter-blocks:kernel";

export const flowIcon = new LabIcon({
  name: "jupyter-blocks:flow",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="16">
    <path class="jp-icon3" fill="none" stroke="#616161" stroke-width="1.6" d="M9 12c4 0 2-6 6-6M9 12c4 0 2 6 6 6"/>
    <path class="jp-icon-brand0 jp-icon-selectable" fill="#1976d2" d="M2 8.5h7v7H2zM15 2.5h7v7h-7zM15 14.5h7v7h-7z"/>
  </svg>`,
});

/** A flow file names no kernel, so the next one starts with the kind that last worked. */
export function rememberKernel(name: string): void {
  localStorage.setItem(LAST_KERNEL, name);
}

class FlowModel extends DocumentModel {
  override get defaultKernelName(): string {
    return localStorage.getItem(LAST_KERNEL) ?? "";
  }
}

export class FlowModelFactory extends TextModelFactory {
  override get name(): string {
    return MODEL;
  }

  /** With no format, the content is never fetched. */
  override get fileFormat(): null {
    return null;
  }

  override createNew(): DocumentRegistry.ICodeModel {
    return new FlowModel({ languagePreference: "python" });
  }

  override preferredLanguage(): string {
    return "python";
  }
}
