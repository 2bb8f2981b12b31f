// Runs the optimizer off the main thread. The worker's name says which build of web/worker it hosts.

import { wasmSource } from "./loading/packed";
import { fetchPython } from "./loading/python";

async function load(): Promise<(json: string, ir: Uint8Array) => void> {
  const [module, source] = await Promise.all(
    self.name === "python"
      ? [import("./python.js"), wasmSource("Python", fetchPython())]
      : self.name === "tools"
        ? [import("./tools.js"), wasmSource("tools")]
        : [import("./core.js"), wasmSource("core")],
  );
  await module.default(source);
  return module.handle;
}

const ready = load();

// Set at once: a message that arrives during a top-level `await` is lost.
self.onmessage = async ({ data }: MessageEvent<[json: string, ir: Uint8Array]>): Promise<void> => {
  try {
    (await ready)(...data);
    // An idle worker collects no garbage, so a long text is freed by hand.
    (data[1].buffer as { transfer?: (length: number) => unknown }).transfer?.(0);
  } catch (error) {
    // A panic has already been reported by its hook. A stack overflow or a failed allocation has not.
    self.postMessage(JSON.stringify({ Crashed: String(error) }));
  }
};
