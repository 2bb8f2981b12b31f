// Runs the optimizer off the main thread. web/worker is the Rust that it hosts.

import init, { handle } from "./core.js";
import { wasmSource } from "./loading/packed";

const ready: Promise<unknown> = wasmSource("core").then(init);

// Set at once: a message that arrives during a top-level `await` is lost.
self.onmessage = async (event: MessageEvent<string>): Promise<void> => {
  try {
    await ready;
    handle(event.data);
  } catch (error) {
    // A panic has already been reported by its hook. A stack overflow or a failed allocation has not.
    self.postMessage(JSON.stringify({ Crashed: String(error) }));
  }
};
