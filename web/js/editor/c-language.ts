// Highlighting for C and C++.

import { StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import type { Extension } from "@codemirror/state";

import { hangingIndent } from "./wrapping";

export const extension: Extension = [StreamLanguage.define(c), hangingIndent];
