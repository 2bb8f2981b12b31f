// The worker that holds clang.

import type * as Yowasp from "@yowasp/clang";

import { fetchClang } from "./c-compiler/store";

export interface Job {
  fileName: string;
  source: string;
  flags: string;
}

export type Report =
  | { state: "downloading"; done: number; total: number }
  | { state: "compiling" }
  | { state: "finished"; ir: string | null; log: string }
  | { state: "failed"; problem: string };

/** This clang has only WASI's headers, and is told to make IR for Linux with them. */
const TARGET = "--target=x86_64-linux-gnu -isystem /usr/include/wasm32-wasip1 -fno-caret-diagnostics";
const OUTPUT = "output.ll";

let loading: Promise<typeof Yowasp> | undefined;

function report(news: Report): void {
  self.postMessage(news);
}

async function load(): Promise<typeof Yowasp> {
  const { entry, unpacked } = await fetchClang((done, total) => report({ state: "downloading", done, total }));
  // The module asks for its own files with `fetch`, and has no other way to be given them.
  globalThis.fetch = (address): Promise<Response> => Promise.resolve(unpacked(String(address)));
  const clang = (await import(entry)) as typeof Yowasp;
  await clang.runLLVM(undefined, {}, { fetchProgress: () => {} });
  return clang;
}

async function compile({ fileName, source, flags }: Job): Promise<Report> {
  const clang = await (loading ??= load());
  report({ state: "compiling" });
  const output: BlobPart[] = [];
  const stderr = (bytes: Uint8Array | null): number => output.push(bytes?.slice() ?? "");
  const command = [...`${TARGET} ${flags}`.split(" "), fileName, "-o", OUTPUT];
  let ir = null;
  try {
    const files = await clang.commands.clang(command, { [fileName]: source }, { stderr, decodeASCII: false });
    ir = new TextDecoder().decode(files?.[OUTPUT] as Uint8Array);
  } catch (error) {
    if (!(error instanceof clang.Exit)) return { state: "failed", problem: `clang crashed: ${String(error)}` };
  }
  return { state: "finished", ir, log: await new Blob(output).text() };
}

self.onmessage = async ({ data }: MessageEvent<Job>): Promise<void> => {
  const unloaded = (error: Error): Report => ({ state: "failed", problem: `clang could not be loaded: ${error.message}` });
  report(await compile(data).catch(unloaded));
};
