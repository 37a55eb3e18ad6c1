// What a flow's tab asks of its kernel. `jupyter_blocks/widgets/lab/document.py` answers.
import type { Kernel } from "@jupyterlab/services";

// The first request imports a great deal, and collecting garbage meanwhile would add a fifth to its time.
const CODE = `import gc as _gc
_gc.disable()
try:
    import jupyter_blocks.widgets.lab.document as _document
    _document.answer()
finally:
    _gc.enable()`;
const MIME = "application/vnd.jupyter-blocks+json";

interface Answers {
  open: { model_id: string };
  catch_up: object;
  save: object;
  save_copy: object;
  notebook: { cells: { cell_type: "markdown" | "code"; source: string }[] };
}

export class Refusal extends Error {
  constructor(
    /** The name of the exception. */
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }
}

/** The code is always the same: paths, as the server names them, travel beside it as data. */
export function askKernel<Type extends keyof Answers>(
  kernel: Kernel.IKernelConnection,
  request: { type: Type; path: string; target?: string },
): Promise<Answers[Type]> {
  const content = { code: CODE, store_history: false, stop_on_error: false };
  const future = kernel.requestExecute(content, true, { jupyter_blocks: request });
  return new Promise((resolve, reject) => {
    // Not at the request's end: the kernel goes on to fill the palette.
    future.onIOPub = ({ content }) => {
      const answer = (content as { data?: Record<string, unknown> }).data?.[MIME];
      if (answer) resolve(answer as Answers[Type]);
    };
    future.done.then(({ content }) => {
      reject(content.status === "error" ? new Refusal(content.ename, content.evalue) : new Refusal("NoAnswer", ""));
    }, reject);
  });
}
