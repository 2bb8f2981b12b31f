// Colours LLVM IR in the editor, with the classes that the views use.

import { StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tagHighlighter, tags } from "@lezer/highlight";

interface LineState {
  expectsOpcode: boolean;
}

const NAME = String.raw`(?:"[^"]*"?|[-\w.$\P{ASCII}]*)`;
const RULES: [RegExp, string][] = [
  [/^;.*/, "comment"],
  [new RegExp(`^%${NAME}`, "u"), "variableName"],
  [new RegExp(`^@${NAME}`, "u"), "className"],
  [new RegExp(`^[!#]${NAME}`, "u"), "meta"],
  [/^[-\w.$]+:/, "labelName"],
  [/^c?"[^"]*"?/, "string"],
  [/^(?:i\d+|ptr|void|label|half|bfloat|float|double|fp128|x86_fp80)\b/, "typeName"],
  [/^(?:-?\d[\w.+-]*|(?:true|false|null|poison|undef|zeroinitializer)\b)/, "number"],
];

function token(stream: StringStream, state: LineState): string | null {
  if (stream.sol()) state.expectsOpcode = true;
  if (stream.eatSpace()) return null;
  const rule = RULES.find(([pattern]) => stream.match(pattern));
  if (rule) return rule[1];
  if (!stream.match(/^[\w.]+/)) {
    stream.next();
    return null;
  }
  const isOpcode = state.expectsOpcode;
  state.expectsOpcode &&= stream.current().endsWith("tail");
  return isOpcode ? "keyword" : null;
}

export const irLanguage: Extension = StreamLanguage.define<LineState>({
  startState: () => ({ expectsOpcode: true }),
  token,
  languageData: { commentTokens: { line: ";" } },
});

export const colours: Extension = syntaxHighlighting(
  tagHighlighter([
    { tag: tags.keyword, class: "tok-opcode" },
    { tag: tags.typeName, class: "tok-type" },
    { tag: tags.variableName, class: "tok-local" },
    { tag: [tags.className, tags.function(tags.variableName)], class: "tok-global" },
    { tag: tags.literal, class: "tok-literal" },
    { tag: tags.meta, class: "tok-metadata" },
    { tag: tags.comment, class: "tok-comment" },
    { tag: tags.labelName, class: "tok-label" },
  ]),
);
