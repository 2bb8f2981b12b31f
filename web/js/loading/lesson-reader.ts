// The reader of lessons, web/lessons, which is fetched when the first lesson is.

import type * as Reader from "./lessons.js";
import { compileWasm } from "./packed";

let reader: typeof Reader | undefined;
let loading: Promise<void> | undefined;

async function load(): Promise<void> {
  const [glue, code] = await Promise.all([import("./lessons.js"), compileWasm("lessons")]);
  await glue.default({ module_or_path: code });
  reader = glue;
}

/** It never fails. If the reader has not come, the functions below give nothing, and the next call tries again. */
export function loadLessonReader(): Promise<void> {
  return (loading ??= load().catch(() => (loading = undefined)));
}

export function readLesson(text: string): string | undefined {
  return reader?.read(text);
}

export function rewriteLesson(text: string, step: number, document: string): string | undefined {
  return reader?.rewrite(text, step, document);
}
