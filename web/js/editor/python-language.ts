// Colours and indents Python. It is fetched with the first script.

import { indentUnit, StreamLanguage } from "@codemirror/language";
import { python } from "@codemirror/legacy-modes/mode/python";
import type { Extension } from "@codemirror/state";

import { hangingIndent } from "./wrapping";

export const extension: Extension = [StreamLanguage.define(python), indentUnit.of("    "), hangingIndent];
