// Runs clang in a worker, on one text at a time. web/app/src/clang/compiler.rs is the other half.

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

async function compile(job: Job): Promise<Report> {
  const busy = (worker ??= new Worker("assets/c-worker.js", { type: "module" }));
  let watchdog: number | undefined;
  const outcome = await new Promise<Report>((resolve) => {
    const fail = (problem: string): void => resolve({ state: "failed", problem });
    busy.onerror = (): void => fail("clang could not be loaded. Check the connection.");
    busy.onmessage = ({ data }: MessageEvent<Report>): void => {
      if (data.state === "finished" || data.state === "failed") return resolve(data);
      if (data.state === "compiling") {
        downloaded = true;
        watchdog = window.setTimeout(() => fail("clang did not finish within a minute."), PATIENCE_MS);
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

/** Compiles one text, and calls `report` with the JSON of each `Report` until it is cancelled. */
export class Compilation {
  private isCancelled = false;

  constructor(
    fileName: string,
    source: string,
    flags: string,
    private readonly report: (json: string) => void,
  ) {
    follow(this);
    const run = async (): Promise<void> => {
      if (!this.isCancelled) this.tell(await compile({ fileName, source, flags }));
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
