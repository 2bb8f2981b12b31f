// A long line of C or Python is wrapped. Its rest hangs below it, so that the indentation can still be read.

import type { Extension, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const HANG = 4;
/** A deeper margin would leave no room for the text. */
const DEEPEST = 24;

function margins({ state: { doc }, viewport }: EditorView): DecorationSet {
  const lines: Range<Decoration>[] = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { text, from } = doc.line(number);
    // Tab stops count from the margin, so a tab would move.
    if (text.includes("\t")) continue;
    const width = Math.min(text.length - text.trimStart().length + HANG, DEEPEST);
    // CodeMirror's own padding is 6 pixels.
    lines.push(Decoration.line({ attributes: { style: `padding-left: calc(${width}ch + 6px); text-indent: -${width}ch` } }).range(from));
  }
  return Decoration.set(lines);
}

class Margins {
  decorations: DecorationSet;

  constructor(view: EditorView) {
    this.decorations = margins(view);
  }

  update({ docChanged, viewportChanged, view }: ViewUpdate): void {
    if (docChanged || viewportChanged) this.decorations = margins(view);
  }
}

export const hangingIndent: Extension = ViewPlugin.fromClass(Margins, { decorations: (plugin) => plugin.decorations });
