// Asks the layout worker, one graph at a time, and remembers its answers.

import type { LayoutAnswer } from "../layout-worker";

const REMEMBERED_LAYOUTS = 256;
const PATIENCE_MS = 30_000;
/** How long a layout that nobody waits for any more may hold up the next. */
const STALE_PATIENCE_MS = 1_500;

/** By DOT text, the oldest first. */
const layouts = new Map<string, string>();
let worker: Worker | undefined;
let queue = Promise.resolve();

export function recallLayout(dot: string): string | undefined {
  return layouts.get(dot);
}

function remember(dot: string, layout: string): void {
  layouts.delete(dot);
  layouts.set(dot, layout);
  for (const oldest of [...layouts.keys()].slice(0, -REMEMBERED_LAYOUTS)) layouts.delete(oldest);
}

async function ask(dot: string, stale: AbortSignal): Promise<LayoutAnswer> {
  // This module may be bundled into any file of assets/, so the address is taken from the page.
  const busy = (worker ??= new Worker("assets/layout-worker.js", { type: "module" }));
  const answer = await new Promise<LayoutAnswer>((resolve) => {
    const giveUpAfter = (delay: number): number =>
      window.setTimeout(() => resolve({ problem: "Graphviz took too long." }), delay);
    giveUpAfter(PATIENCE_MS);
    stale.onabort = (): number => giveUpAfter(STALE_PATIENCE_MS);
    busy.onmessage = ({ data }: MessageEvent<LayoutAnswer>): void => resolve(data);
    busy.onerror = (): void => resolve({ problem: "Graphviz could not be loaded. Check the connection." });
    busy.postMessage(dot);
  });
  if ("problem" in answer) {
    busy.terminate();
    worker = undefined;
  }
  return answer;
}

/** Lays out each of `dots`. Unless it is cancelled first, it then calls `done`, with a problem if there was one. */
export class LayoutJob {
  private readonly stale = new AbortController();

  constructor(dots: string[], done: (problem?: string) => void) {
    queue = queue.then(async () => {
      const problem = await this.run(dots);
      if (!this.stale.signal.aborted) done(problem);
    });
  }

  private async run(dots: string[]): Promise<string | undefined> {
    for (const dot of dots) {
      if (this.stale.signal.aborted) break;
      const known = layouts.get(dot);
      const answer = known === undefined ? await ask(dot, this.stale.signal) : { layout: known };
      if ("problem" in answer) return answer.problem;
      remember(dot, answer.layout);
    }
    return undefined;
  }

  cancel(): void {
    this.stale.abort();
  }
}
