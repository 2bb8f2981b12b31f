// Find and replace.

import { searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

export const extension = keymap.of(searchKeymap);
