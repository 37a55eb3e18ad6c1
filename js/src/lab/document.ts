// A flow's tab, with its toolbar, and what JupyterLab's Save means for it.
import { InputDialog, showErrorMessage, Toolbar } from "@jupyterlab/apputils";
import { ABCWidgetFactory, type DocumentRegistry, DocumentWidget } from "@jupyterlab/docregistry";
import { CommandToolbarButton, Toolbar as Items } from "@jupyterlab/ui-components";
import type { CommandRegistry } from "@lumino/commands";
import { FILE_TYPE, flowIcon, MODEL, SUFFIX } from "./model";
import { FlowPanel, type Surroundings } from "./panel";
import { askKernel } from "./requests";

export const FACTORY = "Flow";
export const OPEN_IN_NOTEBOOK = "jupyter-blocks:notebook";

export type FlowDocument = DocumentWidget<FlowPanel>;

export class FlowFactory extends ABCWidgetFactory<FlowDocument> {
  constructor(
    private readonly around: Surroundings,
    private readonly commands: CommandRegistry,
  ) {
    super({
      name: FACTORY,
      label: around.words.flow,
      modelName: MODEL,
      fileTypes: [FILE_TYPE],
      defaultFor: [FILE_TYPE],
      readOnly: true,
      preferKernel: true,
      canStartKernel: true,
      autoStartDefault: true,
    });
  }

  protected createNewWidget(context: DocumentRegistry.Context): FlowDocument {
    const widget = new DocumentWidget({ context, content: new FlowPanel(context, this.around) });
    widget.title.icon = flowIcon;
    this.leaveSavingToKernel(widget);
    return widget;
  }

  protected override defaultToolbarFactory({ context }: FlowDocument): DocumentRegistry.IToolbarItem[] {
    return [
      { name: "notebook", widget: new CommandToolbarButton({ commands: this.commands, id: OPEN_IN_NOTEBOOK }) },
      { name: "spacer", widget: Items.createSpacerItem() },
      { name: "kernelName", widget: Toolbar.createKernelNameItem(context.sessionContext, this.around.dialogs) },
      { name: "kernelStatus", widget: Toolbar.createKernelStatusItem(context.sessionContext) },
    ];
  }

  /** Save and Save As would write the model, which is empty, and no option turns them off. */
  private leaveSavingToKernel({ context, content }: FlowDocument): void {
    const { words } = this.around;
    const ask = async (type: "save" | "save_copy", target?: string) => {
      if (!content.kernel) return false;
      try {
        return !!(await askKernel(content.kernel, { type, path: context.localPath, target }));
      } catch (error) {
        void showErrorMessage(words.not_saved, error as Error);
        return false;
      }
    };
    context.save = async () => void (await ask("save"));
    context.saveAs = async () => {
      const { value } = await InputDialog.getText({ title: words.save_as, text: context.localPath });
      const path = value && (value.endsWith(SUFFIX) ? value : value.replace(/(\.json)?$/, SUFFIX));
      if (!path || path === context.localPath || !(await ask("save_copy", path))) return false;
      await this.commands.execute("docmanager:open", { path });
      return true;
    };
  }
}

/**
 * Any tab of a file joins that file's kernel. The first on a page takes the widgets' messages, and a text editor
 * would answer each by closing the widget.
 */
export const staysOutOfWidgets: DocumentRegistry.WidgetExtension = {
  createNew(_, context) {
    context.sessionContext.kernelChanged.connect((_, { newValue }) => {
      if (newValue && context.path.endsWith(SUFFIX)) Object.assign(newValue, { handleComms: false });
    });
  },
};
