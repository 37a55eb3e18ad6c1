// The inside of a flow's tab: the editor that its kernel draws, or else why there is none and what to do.
import type { ISessionContext } from "@jupyterlab/apputils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { Kernel } from "@jupyterlab/services";
import { Panel, Widget } from "@lumino/widgets";
import { CANVAS } from "../outside";
import { rememberKernel } from "./model";
import { askKernel, Refusal } from "./requests";
import { KernelWidgets } from "./widgets";
import type { Words } from "./words";

export interface Surroundings {
  rendermime: IRenderMimeRegistry;
  dialogs: ISessionContext.IDialogs;
  words: Words;
}

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, textContent = "") {
  return Object.assign(document.createElement(tag), { textContent });
}

export class FlowPanel extends Panel {
  private readonly notice = new Widget();
  private readonly session: ISessionContext;
  /** That of the present kernel. An answer that arrives for another is out of date. */
  private manager: KernelWidgets | null = null;
  private editor: Widget | null = null;
  private kernelId = "";

  constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly around: Surroundings,
  ) {
    super();
    this.addClass("jb-Document");
    this.node.tabIndex = -1;
    this.notice.addClass("jb-Document-notice");
    this.addWidget(this.notice);
    this.say(around.words.opening);
    this.session = context.sessionContext;
    this.session.kernelChanged.connect(this.kernelChanged, this);
    this.session.statusChanged.connect(this.statusChanged, this);
    this.session.sessionChanged.connect(this.sessionChanged, this);
    context.pathChanged.connect(this.catchUp, this);
    context.fileChanged.connect(this.catchUp, this);
    window.addEventListener("focus", this.catchUp);
    if (this.session.session?.kernel) this.kernelChanged();
  }

  /** The kernel, while it has the flow open. */
  get kernel(): Kernel.IKernelConnection | null {
    return (this.editor && this.session.session?.kernel) ?? null;
  }

  override dispose(): void {
    window.removeEventListener("focus", this.catchUp);
    this.leave();
    super.dispose();
  }

  protected override onActivateRequest(): void {
    (this.node.querySelector<HTMLElement>(`${CANVAS}, .jb-Document-notice button`) ?? this.node).focus();
  }

  protected override onAfterShow(): void {
    this.catchUp();
  }

  /** The file may have moved, or a notebook or a pull may have changed it. The editor shows what comes of that. */
  private readonly catchUp = (): void => {
    if (this.kernel) askKernel(this.kernel, { type: "catch_up", path: this.context.localPath }).catch(this.fail);
  };

  private kernelChanged(): void {
    const id = this.session.session?.kernel?.id;
    if (!id || id === this.kernelId) return; // a restart is reported as a change too
    this.kernelId = id;
    this.leave();
    void this.open();
  }

  private sessionChanged(): void {
    if (!this.session.session) this.lose(this.around.words.stopped);
  }

  private statusChanged(_: unknown, status: Kernel.Status): void {
    const { words } = this.around;
    if (status === "restarting" || status === "autorestarting") this.lose(words.restarted);
    else if (status === "dead" && !this.session.isTerminating) this.lose(words.stopped); // else `sessionChanged` will
  }

  private lose(heading: string): void {
    this.leave();
    this.say(heading, [this.around.words.kept], this.around.words.reopen, () => this.open());
  }

  private leave(): void {
    this.closeEditor();
    this.manager?.dispose();
    this.manager = null;
  }

  /** The manager stays: a second one on the same connection could not take over the kernel's widgets. */
  private closeEditor(): void {
    this.editor?.dispose();
    this.editor = null;
  }

  private async open(): Promise<void> {
    const { words, rendermime } = this.around;
    const kernel = this.session.session?.kernel;
    this.say(words.opening);
    if (!kernel || kernel.isDisposed || kernel.status === "dead") return this.startKernel();
    if (!kernel.handleComms) return this.fail(new Refusal("ForeignKernelError", ""));
    this.manager ??= new KernelWidgets(kernel, rendermime.clone({ resolver: this.context.urlResolver }));
    const { manager } = this;
    try {
      await manager.ready;
      const path = this.context.localPath;
      const editor = await manager.viewOf((await askKernel(kernel, { type: "open", path })).model_id);
      if (this.manager !== manager) return editor.dispose();
      this.editor = editor;
      this.notice.hide();
      this.addWidget(editor);
      rememberKernel(kernel.name);
      if (path !== this.context.localPath) this.catchUp();
    } catch (error) {
      if (this.manager === manager) this.fail(error);
    }
  }

  /** `kernelChanged` goes on from there. */
  private async startKernel(): Promise<void> {
    const name = this.session.prevKernelName || this.session.specsManager.specs?.default;
    this.say(this.around.words.opening);
    await this.session.changeKernel({ name }).catch(() => this.lose(this.around.words.stopped));
  }

  private readonly fail = (error: unknown): void => {
    if (!(error instanceof Refusal)) return; // the kernel went away, and its status says so
    const { words, dialogs } = this.around;
    this.closeEditor();
    if (error.kind === "FlowFileError") {
      this.say(words.failed, [error.message, words.untouched], words.retry, () => this.open());
    } else if (error.kind === "ForeignKernelError") {
      this.say(words.wrong_kernel, [words.in_use], words.own_kernel, () => this.startKernel());
    } else {
      const reasons = [words.not_installed, `${error.kind}: ${error.message}`];
      this.say(words.wrong_kernel, reasons, words.choose_kernel, () => dialogs.selectKernel(this.session));
    }
  };

  private say(heading: string, lines: string[] = [], label?: string, act?: () => unknown): void {
    const { node } = this.notice;
    node.role = label ? "alert" : "status";
    node.replaceChildren(element(label ? "h2" : "p", heading), ...lines.map((line) => element("p", line)));
    if (label && act) {
      const button = Object.assign(element("button", label), { className: "jp-mod-styled jp-mod-accept" });
      button.addEventListener("click", act);
      node.append(button);
    }
    this.notice.show();
  }
}
