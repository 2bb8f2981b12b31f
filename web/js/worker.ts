// Runs the optimizer off the main thread. The worker's name says which build of web/worker it hosts.

import { compileWasm } from "./loading/packed";
import { fetchPython } from "./loading/python";
import type { Greeting } from "./loading/workers";

type Question = [json: string, ir: Uint8Array];
type Handler = (...question: Question) => void;

async function load(greeting?: Greeting): Promise<Handler> {
  const [glue, code] = await Promise.all(
    self.name === "python"
      ? [import("./python.js"), greeting?.code ?? compileWasm("Python", fetchPython())]
      : self.name === "tools"
        ? [import("./tools.js"), greeting?.code ?? compileWasm("tools")]
        : [import("./core.js"), greeting?.code ?? compileWasm("core")],
  );
  if (greeting && !greeting.code) self.postMessage(code);
  await glue.default({ module_or_path: code });
  return glue.handle;
}

let ready: Promise<Handler> | undefined;

self.onmessage = async ({ data }: MessageEvent<Greeting | Question>): Promise<void> => {
  if (!Array.isArray(data)) return void (ready = load(data));
  try {
    (await (ready ??= load()))(...data);
    // An idle worker collects no garbage, so a long text is freed by hand.
    (data[1].buffer as { transfer?: (length: number) => unknown }).transfer?.(0);
  } catch (error) {
    // A panic has already been reported by its hook. A stack overflow or a failed allocation has not.
    self.postMessage(JSON.stringify({ Crashed: String(error) }));
  }
};
