// Highlighting for C and C++.

import { StreamLanguage } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";

export const extension = StreamLanguage.define(c);
