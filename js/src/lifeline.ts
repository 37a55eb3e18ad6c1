// Every use of a widget model's private API is in this file. The manager's is in lab/widgets.ts.
import type { AnyModel } from "@anywidget/types";

type Handler = (message: unknown) => Promise<void>;

interface WidgetModel {
  comm?: { on_msg(handler: Handler): void; send(data: unknown, callbacks: unknown): void };
  comm_live: boolean;
  widget_manager: { kernel?: { status: string; isDisposed: boolean } | null };
  _handle_comm_msg: Handler;
}

type OwnModel = Pick<AnyModel, "widget_manager"> & { get(name: "own_id"): string };

async function unwrap(model: OwnModel): Promise<WidgetModel> {
  return (await model.widget_manager.get_model(model.get("own_id"))) as unknown as WidgetModel;
}

/**
 * anywidget gives a model two seconds to load its script. On a busy page that can pass, and the model then drops
 * every message from the kernel. Route them past anywidget, and ask for the state that was missed.
 */
export async function keepHearing(model: OwnModel): Promise<void> {
  const real = await unwrap(model);
  try {
    await real._handle_comm_msg({ content: { data: { method: "probe" } } });
  } catch {
    const base = Object.getPrototypeOf(Object.getPrototypeOf(real)) as WidgetModel;
    real._handle_comm_msg = base._handle_comm_msg.bind(real);
    real.comm?.on_msg(real._handle_comm_msg);
    real.comm?.send({ method: "request_state" }, {});
  }
}

/** Calls back with whether the model's kernel is gone. No one event covers a restart, a crash and a shutdown. */
export async function watchKernel(model: OwnModel, signal: AbortSignal, report: (isLost: boolean) => void) {
  const real = await unwrap(model);
  const check = () => {
    const { kernel } = real.widget_manager;
    report(!real.comm_live || kernel === null || kernel?.isDisposed === true || kernel?.status === "dead");
  };
  const timer = setInterval(check, 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
}
