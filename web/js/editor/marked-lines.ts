// Highlights whole lines of an editor.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** Lines counted from 1, each with its CSS class. */
export type MarkedLines = [number, string][];

export const setMarkedLines = StateEffect.define<MarkedLines>();

export const markedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, transaction): DecorationSet {
    const lines = transaction.effects.find((effect) => effect.is(setMarkedLines))?.value as MarkedLines | undefined;
    if (!lines) return marks.map(transaction.changes);
    const { doc } = transaction.state;
    const ranges = lines.map(([line, name]) => Decoration.line({ class: name }).range(doc.line(line).from));
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
