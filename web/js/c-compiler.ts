// Runs LLVM in a worker, on one job at a time. web/app/src/clang/compiler.rs is the other half.

import { isCached } from "./c-compiler/store";
import type { Job, Report } from "./c-worker";

/** Typing must pause this long before a compilation starts. */
const PAUSE_MS = 300;
const PATIENCE_MS = 60_000;

let worker: Worker | undefined;
let queue = Promise.resolve();
/** Whom to tell of the download, which outlasts the compilation that started it. */
let latest: Compilation | undefined;
let downloaded = false;

export function isAvailable(): boolean {
  return WITH_CLANG;
}

export function isDownloaded(): boolean {
  return downloaded;
}

if (WITH_CLANG) void isCached().then((cached) => (downloaded ||= cached));

/** Ends the job that the worker is busy with. */
let fail: (problem: string) => void = () => {};

export function stop(): void {
  fail("Cancelled.");
}

async function compile(job: Job): Promise<Report> {
  const busy = (worker ??= new Worker("assets/c-worker.js", { type: "module" }));
  let watchdog: number | undefined;
  const outcome = await new Promise<Report>((resolve) => {
    fail = (problem: string): void => resolve({ state: "failed", problem });
    busy.onerror = (): void => fail("clang could not be loaded. Check the connection.");
    busy.onmessage = ({ data }: MessageEvent<Report>): void => {
      if (data.state === "finished" || data.state === "failed") return resolve(data);
      if (data.state === "compiling") {
        downloaded = true;
        watchdog = window.setTimeout(() => fail("LLVM did not finish within a minute."), PATIENCE_MS);
      }
      latest?.tell(data);
    };
    busy.postMessage(job);
  });
  clearTimeout(watchdog);
  if (outcome.state === "failed") {
    busy.terminate();
    worker = undefined;
  }
  return outcome;
}

/** Gives `done` the text of a bitcode file, or else null and why not. */
export function disassemble(file: File, done: (ir: string | null, problem: string) => void): void {
  queue = queue.then(async () => {
    const outcome = await compile({ kind: "disassemble", bitcode: new Uint8Array(await file.arrayBuffer()) });
    if (outcome.state === "finished") done(outcome.ir, outcome.log);
    else if (outcome.state === "failed") done(null, outcome.problem);
  });
}

/** Runs the job whose JSON is given, and calls `report` with the JSON of each `Report` until it is cancelled. */
export class Compilation {
  private isCancelled = false;

  constructor(
    job: string,
    private readonly report: (json: string) => void,
  ) {
    follow(this);
    const run = async (): Promise<void> => {
      if (!this.isCancelled) this.tell(await compile(JSON.parse(job) as Job));
    };
    // The first text starts the download at once.
    setTimeout(() => (queue = queue.then(run)), worker ? PAUSE_MS : 0);
  }

  tell(report: Report): void {
    if (!this.isCancelled) this.report(JSON.stringify(report));
  }

  cancel(): void {
    this.isCancelled = true;
  }
}

function follow(compilation: Compilation): void {
  latest = compilation;
}
