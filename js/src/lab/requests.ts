// What a flow's tab asks of its kernel. `jupyter_blocks/widgets/lab/document.py` answers.
import type { Kernel } from "@jupyterlab/services";

const CODE = "import jupyter_blocks.widgets.lab.document as _document; _document.answer()";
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
export async function askKernel<Type extends keyof Answers>(
  kernel: Kernel.IKernelConnection,
  request: { type: Type; path: string; target?: string },
): Promise<Answers[Type]> {
  const content = { code: CODE, store_history: false, stop_on_error: false };
  const future = kernel.requestExecute(content, true, { jupyter_blocks: request });
  let answer: unknown;
  future.onIOPub = ({ content }) => {
    answer ??= (content as { data?: Record<string, unknown> }).data?.[MIME];
  };
  const reply = (await future.done).content;
  if (reply.status === "error") throw new Refusal(reply.ename, reply.evalue);
  if (!answer) throw new Refusal("NoAnswer", "");
  return answer as Answers[Type];
}
