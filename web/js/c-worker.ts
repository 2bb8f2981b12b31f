// The worker that holds LLVM: clang, and through it the optimizer.

import type * as Yowasp from "@yowasp/clang";

import { keepingFlags, withUnusedKept } from "./c-compiler/keeping";
import { fetchClang } from "./c-compiler/store";
import { HEADERS, targetFlags } from "./c-compiler/target";
import { disassemble } from "./llvm/bitcode";
import { type Files, type Job as Pipeline, optimize, tidy } from "./llvm/opt";

export type Job =
  | { kind: "compile"; file_name: string; source: string; flags: string }
  | ({ kind: "optimize" } & Pipeline)
  | { kind: "disassemble"; bitcode: Uint8Array };

export type Report =
  | { state: "downloading"; done: number; total: number }
  | { state: "compiling" }
  /** For a pipeline, `ir` is the log of its dumps. Without `ir`, `log` says why the input was refused. */
  | { state: "finished"; ir: string | null; log: string }
  | { state: "failed"; problem: string };

/** Below what the page reads. A run that prints more is stopped, and shown up to there. */
const LONGEST_LOG = 60 << 20;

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

/** What the tools print. LLVM writes a dump a few bytes at a time. */
class Log {
  private bytes = new Uint8Array(1 << 16);
  private length = 0;
  isFull = false;

  readonly write = (piece: Uint8Array | null): void => {
    const end = this.length + (piece?.length ?? 0);
    this.isFull = end > LONGEST_LOG;
    if (this.isFull) throw new RangeError("the log is full");
    if (end > this.bytes.length) {
      const old = this.bytes;
      (this.bytes = new Uint8Array(2 * end)).set(old);
    }
    this.bytes.set(piece ?? [], this.length);
    this.length = end;
  };

  text(): string {
    return new TextDecoder().decode(this.bytes.subarray(0, this.length));
  }
}

async function run(job: Job): Promise<Report> {
  const { clang, headers } = await (loading ??= load());
  report({ state: "compiling" });
  const log = new Log();
  const options = { stderr: log.write, stdout: log.write, decodeASCII: false };
  const finished = (ir: string | null): Report => ({ state: "finished", ir, log: log.text() });
  const tool = async (args: string[], files: Files): Promise<Files> => (await clang.runLLVM(args, files, options)) as Files;
  const compile = async ({ file_name, source, flags }: Job & { kind: "compile" }, messages: Log): Promise<Report> => {
    // Not to a file: this clang copies the whole of one at each of its tiny writes.
    const args = [...targetFlags(file_name), ...keepingFlags(file_name, source), ...flags.split(/\s+/).filter(Boolean), file_name, "-o", "-"];
    const output = new Log();
    await clang.commands.clang(args, { [file_name]: source, [HEADERS]: headers }, { ...options, stdout: output.write, stderr: messages.write });
    return { state: "finished", ir: output.text(), log: messages.text() };
  };
  if (job.kind === "optimize") {
    const error = await optimize(tool, job).catch((error: unknown) => error);
    const printed = log.text();
    const hasCrashed = error !== undefined && !log.isFull && (!(error instanceof clang.Exit) || /^LLVM ERROR/m.test(printed));
    // An unknown flag is reported, and then LLVM runs without it.
    if (!printed.includes("*** IR Dump") || (error instanceof clang.Exit && !hasCrashed)) return finished(null);
    return { state: "finished", ir: tidy(printed, job, hasCrashed ? String(error) : undefined), log: "" };
  }
  try {
    if (job.kind === "disassemble") return finished(await disassemble(tool, job.bitcode, () => log.text()));
    const first = await compile(job, log);
    const source = withUnusedKept(job.file_name, job.source, log.text());
    return source === job.source ? first : await compile({ ...job, source }, new Log()).catch(() => first);
  } catch (error) {
    return error instanceof clang.Exit ? finished(null) : { state: "failed", problem: `clang crashed: ${String(error)}` };
  }
}

self.onmessage = async ({ data }: MessageEvent<Job>): Promise<void> => {
  const unloaded = (error: Error): Report => ({ state: "failed", problem: `clang could not be loaded: ${error.message}` });
  report(await run(data).catch(unloaded));
};
