// The line that an error names. Its mark moves with the line while others are typed.
import { StateEffect, StateField, type TransactionSpec } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const setLine = StateEffect.define<number>();
const marked = Decoration.line({ class: "jb-error-line" });

/** Lines count from 1, and 0 takes the mark away. */
export function markError(line: number): TransactionSpec {
  return { effects: setLine.of(line) };
}

export const errorLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, state: { doc } }) {
    const line = effects.find((each) => each.is(setLine))?.value;
    if (line === undefined) return marks.map(changes);
    return line ? Decoration.set(marked.range(doc.line(Math.min(line, doc.lines)).from)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});
