// The text editor. web/app/src/widgets/code_editor.rs is its other half.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Extension, StateEffect, type Text, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";

import { colours, irLanguage } from "./editor/ir-language";
import { type MarkedLines, markedLines, setMarkedLines } from "./editor/marked-lines";

interface Problem {
  at: { line: number; column: number };
  severity: "error" | "warning" | "info";
  message: string;
}

/** A longer text is reported when typing pauses, not at every key. */
const LONG_TEXT = 200_000;
const PAUSE_MS = 300;
/** The room that is kept in sight around the start of a change, so that the new words can be read. */
const AROUND_CHANGE = { xMargin: 140, yMargin: 40 };

/** Marks the changes that the page makes, which it need not be told of. */
const fromPage = Annotation.define<boolean>();

function toDiagnostic(doc: Text, { at, severity, message }: Problem): Diagnostic {
  const line = doc.line(Math.min(Math.max(at.line, 1), doc.lines));
  // Column 0 stands for the whole line.
  if (at.column === 0) return { from: line.to - line.text.trimStart().length, to: line.to, severity, message };
  const start = [...line.text].slice(0, Math.max(at.column - 1, 0)).join("").length;
  const word = /^[^\s,()]*/.exec(line.text.slice(start))?.[0] ?? "";
  return { from: line.from + start, to: line.from + start + word.length, severity, message };
}

/** The one replacement that turns `before` into `after`, so that the caret and the scroll position survive. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

function pastesMostOfText(transaction: Transaction): boolean {
  let inserted = 0;
  transaction.changes.iterChangedRanges((_from, _to, newFrom, newTo) => (inserted += newTo - newFrom));
  return transaction.isUserEvent("input.paste") && inserted * 2 > transaction.newDoc.length;
}

export class Editor {
  private readonly view: EditorView;
  private unreported: number | undefined;
  private pasted = false;
  private isFresh = true;
  private readonly life = new AbortController();

  constructor(
    parent: Element,
    language: "ir" | "c" | "python",
    label: string,
    private readonly onChange: (text: string, pasted: boolean) => void,
    private readonly onLine: (line: number) => void,
  ) {
    this.view = new EditorView({
      parent,
      extensions: [
        lineNumbers(),
        history(),
        bracketMatching(),
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        language === "ir" ? irLanguage : EditorView.lineWrapping,
        colours,
        markedLines,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => this.updated(update)),
        EditorView.domEventHandlers({ blur: () => this.reportPending() }),
      ],
    });
    if (language === "c") void this.extend(import("./editor/c-language"));
    if (language === "python") void this.extend(import("./editor/python-language"));
    this.view.contentDOM.addEventListener("focus", () => void this.extend(import("./editor/search")), { once: true });
    // Before the draft is saved for the last time.
    addEventListener("beforeunload", () => this.reportPending(), { capture: true, signal: this.life.signal });
  }

  /** What the first picture does not need is fetched on demand. */
  private async extend(loading: Promise<{ extension: Extension }>): Promise<void> {
    const { extension } = await loading;
    if (!this.life.signal.aborted) this.view.dispatch({ effects: StateEffect.appendConfig.of(extension) });
  }

  private updated(update: ViewUpdate): void {
    if (update.transactions.some((transaction) => transaction.annotation(fromPage))) return;
    const { doc, selection } = update.state;
    if (update.docChanged) {
      this.isFresh = false;
      this.pasted = update.transactions.some(pastesMostOfText);
      clearTimeout(this.unreported);
      this.unreported = window.setTimeout(() => this.reportPending(), PAUSE_MS);
      // The optimizer then works while the browser paints the key.
      if (doc.length <= LONG_TEXT) queueMicrotask(() => this.reportPending());
    } else if (update.selectionSet) {
      this.onLine(doc.lineAt(selection.main.head).number);
    }
  }

  private reportPending(): void {
    if (this.unreported === undefined) return;
    clearTimeout(this.unreported);
    this.unreported = undefined;
    this.onChange(this.view.state.doc.toString(), this.pasted);
  }

  setText(text: string): void {
    const { state } = this.view;
    const changes = difference(state.doc.toString(), state.toText(text).toString());
    // The first text is where undoing stops. A later one is shown where it differs.
    const effects = this.isFresh ? [] : [EditorView.scrollIntoView(changes.from, AROUND_CHANGE)];
    this.view.dispatch({ changes, effects, annotations: [fromPage.of(true), Transaction.addToHistory.of(!this.isFresh)] });
    this.isFresh = false;
  }

  setDiagnostics(json: string): void {
    const { state } = this.view;
    const diagnostics = (JSON.parse(json) as Problem[]).map((problem) => toDiagnostic(state.doc, problem));
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  markLines(json: string): void {
    const { doc } = this.view.state;
    const lines = (JSON.parse(json) as MarkedLines).filter(([line]) => line >= 1 && line <= doc.lines);
    const scroll = lines.slice(0, 1).map(([line]) => EditorView.scrollIntoView(doc.line(line).from));
    this.view.dispatch({ effects: [setMarkedLines.of(lines), ...scroll] });
  }

  destroy(): void {
    clearTimeout(this.unreported);
    this.unreported = undefined;
    this.life.abort();
    this.view.destroy();
  }
}
