// A Python node's code, in CodeMirror. `widgets/code/box.py` is the other side.
import "../styles/code.css";
import type { AnyModel } from "@anywidget/types";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { CodeTyped } from "../messages";
import { errorLine, markError } from "./errorLine";

type Model = AnyModel<{ code: string; label: string; error_line: number }>;

export async function mount({ model, el, signal }: { model: Model; el: HTMLElement; signal: AbortSignal }) {
  let inKernel = model.get("code");
  const apply = (isAsked: boolean) => {
    const code = view.state.doc.toString();
    if (code === inKernel && !isAsked) return;
    inKernel = code;
    model.send({ code } satisfies CodeTyped);
  };
  const view = new EditorView({
    parent: el,
    doc: inKernel,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(classHighlighter),
      [indentUnit.of("    "), indentOnInput(), bracketMatching(), history(), lineNumbers(), errorLine],
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": model.get("label") }),
      EditorView.domEventHandlers({ blur: () => apply(false) }),
    ],
  });

  const mark = () => {
    if (view.state.doc.toString() === model.get("code")) view.dispatch(markError(model.get("error_line")));
  };
  // The kernel's word on what was just sent must not take back what has been typed since.
  const show = (code: string) => {
    if (code !== inKernel) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: code } });
    inKernel = code;
    mark();
  };
  model.on("change:code", () => show(model.get("code")));
  model.on("change:error_line", mark);
  model.on("msg:custom", ({ code }: CodeTyped) => show(code));
  mark();

  // On the document, to come before the editor's Run and the notebook's Save.
  const pressed = ({ key, ctrlKey, metaKey, target }: KeyboardEvent) => {
    if ((ctrlKey || metaKey) && ["Enter", "s"].includes(key) && el.contains(target as Node)) apply(true);
  };
  document.addEventListener("keydown", pressed, { capture: true, signal });
  signal.addEventListener("abort", () => view.destroy());
}
