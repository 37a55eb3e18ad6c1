// The plugin's commands, and their places in the launcher, the menus and the palette.
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import type { ILauncher } from "@jupyterlab/launcher";
import type { IMainMenu } from "@jupyterlab/mainmenu";
import { notebookIcon } from "@jupyterlab/ui-components";
import { askCanvas } from "../outside";
import { FACTORY, type FlowDocument, OPEN_IN_NOTEBOOK } from "./document";
import { flowIcon, SUFFIX } from "./model";
import type { Surroundings } from "./panel";
import { askKernel } from "./requests";

const NEW = "jupyter-blocks:new";
const CANVAS_ACTIONS = ["run", "run_all", "stop", "add", "undo", "redo", "tidy", "fit", "copy_python"] as const;

export interface Places {
  browser: IDefaultFileBrowser | null;
  launcher: ILauncher | null;
  menu: IMainMenu | null;
  palette: ICommandPalette | null;
}

export function addNewFlowCommand(app: JupyterFrontEnd, { words }: Surroundings, places: Places): void {
  app.commands.addCommand(NEW, {
    label: ({ isPalette }) => (isPalette ? words.new_flow : words.flow),
    caption: words.new_flow_help,
    icon: ({ isPalette }) => (isPalette ? undefined : flowIcon),
    async execute({ cwd }) {
      const folder = (cwd as string | undefined) ?? places.browser?.model.path ?? "";
      // An empty file is a new flow to the kernel.
      const { path } = await app.serviceManager.contents.newUntitled({ path: folder, type: "file", ext: SUFFIX });
      return app.commands.execute("docmanager:open", { path, factory: FACTORY });
    },
  });
  places.launcher?.add({ command: NEW, category: "Other", rank: 0 });
  places.menu?.fileMenu.newMenu.addGroup([{ command: NEW }], 11);
  places.palette?.addItem({ command: NEW, category: words.flow, args: { isPalette: true } });
}

/** Those that act on the flow in the current tab. */
export function addFlowCommands(
  app: JupyterFrontEnd,
  { words, dialogs }: Surroundings,
  { menu, palette }: Places,
  current: () => FlowDocument | null,
): void {
  const isOpen = () => !!current()?.content.kernel;
  const add = (name: keyof typeof words, act: (flow: FlowDocument) => unknown, isEnabled = () => !!current()) => {
    const id = `jupyter-blocks:${name}`;
    const execute = () => {
      const flow = current();
      return flow && act(flow);
    };
    const icon = id === OPEN_IN_NOTEBOOK ? notebookIcon : undefined;
    app.commands.addCommand(id, { label: words[name], icon, isEnabled, execute });
    palette?.addItem({ command: id, category: words.flow });
    return { id, isEnabled };
  };
  const [run, runAll, stop, , undo, redo] = CANVAS_ACTIONS.map((action) =>
    add(action, ({ node }) => askCanvas(node, { action }), isOpen),
  );
  add("notebook", (flow) => openInNotebook(app, flow));
  const entries = [
    [menu?.runMenu.codeRunners.run, run],
    [menu?.runMenu.codeRunners.runAll, runAll],
    [menu?.editMenu.undoers.undo, undo],
    [menu?.editMenu.undoers.redo, redo],
    [menu?.kernelMenu.kernelUsers.interruptKernel, stop],
    [menu?.kernelMenu.kernelUsers.changeKernel, add("change_kernel", (it) => dialogs.selectKernel(sessionOf(it)))],
    [menu?.kernelMenu.kernelUsers.restartKernel, add("restart_kernel", (it) => dialogs.restart(sessionOf(it)))],
    [menu?.kernelMenu.kernelUsers.shutdownKernel, add("shut_down_kernel", (it) => sessionOf(it).shutdown())],
  ] as const;
  for (const [entry, command] of entries) if (command) entry?.add(command);
}

function sessionOf(flow: FlowDocument) {
  return flow.context.sessionContext;
}

async function openInNotebook(app: JupyterFrontEnd, { content, context }: FlowDocument): Promise<void> {
  const { kernel } = content;
  if (!kernel) return;
  const { contents } = app.serviceManager;
  const { cells } = await askKernel(kernel, { type: "notebook", path: context.localPath });
  const { path } = await contents.newUntitled({ path: PathExt.dirname(context.path), type: "notebook" });
  const kernelspec = { name: kernel.name, display_name: context.sessionContext.kernelDisplayName };
  const notebook = { cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 };
  await contents.save(path, { type: "notebook", format: "json", content: notebook });
  await app.commands.execute("docmanager:open", { path });
}
