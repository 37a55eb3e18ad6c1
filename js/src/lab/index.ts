// The JupyterLab plugin: a flow file opens in a tab, with a kernel of its own.
import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import {
  ICommandPalette,
  IKernelStatusModel,
  ISessionContextDialogs,
  SessionContextDialogs,
  WidgetTracker,
} from "@jupyterlab/apputils";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { IMainMenu } from "@jupyterlab/mainmenu";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { ITranslator } from "@jupyterlab/translation";
import styles from "../styles/lab.css";
import { addFlowCommands, addNewFlowCommand } from "./commands";
import { FACTORY, type FlowDocument, FlowFactory, staysOutOfWidgets } from "./document";
import { takeDroppedFiles } from "./dropping";
import { FILE_TYPE, FlowModelFactory, flowIcon, SUFFIX } from "./model";
import { keepSuffixOnRenaming } from "./renaming";
import { wordsIn } from "./words";

function activate(
  app: JupyterFrontEnd,
  rendermime: IRenderMimeRegistry,
  translator: ITranslator,
  dialogs: ISessionContextDialogs | null,
  restorer: ILayoutRestorer | null,
  status: IKernelStatusModel | null,
  browser: IDefaultFileBrowser | null,
  launcher: ILauncher | null,
  menu: IMainMenu | null,
  palette: ICommandPalette | null,
): void {
  document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));
  const words = wordsIn(translator.languageCode);
  const around = { rendermime, words, dialogs: dialogs ?? new SessionContextDialogs({ translator }) };
  const tracker = new WidgetTracker<FlowDocument>({ namespace: "jupyter-blocks" });
  const factory = new FlowFactory(around, app.commands);
  factory.widgetCreated.connect((_, widget) => {
    widget.context.pathChanged.connect(() => void tracker.save(widget));
    void tracker.add(widget);
  });

  const { docRegistry } = app;
  const mimeTypes = ["application/json"];
  docRegistry.addFileType({
    name: FILE_TYPE,
    displayName: words.flow,
    extensions: [SUFFIX],
    mimeTypes,
    icon: flowIcon,
  });
  docRegistry.addModelFactory(new FlowModelFactory());
  docRegistry.addWidgetFactory(factory);
  for (const other of ["Editor", "JSON"]) docRegistry.addWidgetExtension(other, staysOutOfWidgets);
  void restorer?.restore(tracker, {
    command: "docmanager:open",
    args: ({ context }) => ({ path: context.path, factory: FACTORY }),
    name: ({ context }) => context.path,
    when: app.serviceManager.ready,
  });

  const flowIn = (widget: unknown) => tracker.find((each) => each === widget) ?? null;
  const places = { browser, launcher, menu, palette };
  addNewFlowCommand(app, around, places);
  addFlowCommands(app, around, places, () => flowIn(app.shell.currentWidget));
  app.shell.currentChanged?.connect(() => app.commands.notifyCommandChanged());
  status?.addSessionProvider((widget) => flowIn(widget)?.context.sessionContext ?? null);
  takeDroppedFiles(app);
  keepSuffixOnRenaming();
}

export default {
  id: "jupyter-blocks:plugin",
  description: "Opens flow files on a canvas.",
  autoStart: true,
  requires: [IRenderMimeRegistry, ITranslator],
  optional: [
    ISessionContextDialogs,
    ILayoutRestorer,
    IKernelStatusModel,
    IDefaultFileBrowser,
    ILauncher,
    IMainMenu,
    ICommandPalette,
  ],
  activate,
} satisfies JupyterFrontEndPlugin<void>;
