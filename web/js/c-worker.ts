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

const HEADERS = "libc";
/** This clang comes with WASI's headers. It is told to make IR for Linux, with ours in their place. */
const TARGET = `--target=x86_64-linux-gnu -nostdlibinc -idirafter ${HEADERS} -fno-caret-diagnostics`;
const OUTPUT = "output.ll";

interface Loaded {
  clang: typeof Yowasp;
  headers: Yowasp.Tree;
}

let loading: Promise<Loaded> | undefined;

function report(news: Report): void {
  self.postMessage(news);
}

function treeOf(files: [string, string][]): Yowasp.Tree {
  const root: Yowasp.Tree = {};
  for (const [path, text] of files) {
    const names = path.split("/");
    const name = names.pop() ?? path;
    names.reduce((folder, name) => (folder[name] ??= {}) as Yowasp.Tree, root)[name] = text;
  }
  return root;
}

async function load(): Promise<Loaded> {
  const { entry, unpacked, headers } = await fetchClang((done, total) => report({ state: "downloading", done, total }));
  // The module asks for its own files with `fetch`, and has no other way to be given them.
  globalThis.fetch = (address): Promise<Response> => Promise.resolve(unpacked(String(address)));
  const clang = (await import(entry)) as typeof Yowasp;
  await clang.runLLVM(undefined, {}, { fetchProgress: () => {} });
  return { clang, headers: treeOf(headers) };
}

async function compile({ fileName, source, flags }: Job): Promise<Report> {
  const { clang, headers } = await (loading ??= load());
  report({ state: "compiling" });
  const output: BlobPart[] = [];
  const stderr = (bytes: Uint8Array | null): number => output.push(bytes?.slice() ?? "");
  const command = [...`${TARGET} ${flags}`.split(" "), fileName, "-o", OUTPUT];
  let ir = null;
  try {
    const files = await clang.commands.clang(command, { [fileName]: source, [HEADERS]: headers }, { stderr, decodeASCII: false });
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
