// Starts the workers. Those of one build share its compiled code, so only the first waits for that.

const compiled = new Map<string, WebAssembly.Module>();

/** The page's first message. A worker that is given no code posts its own once it is compiled. */
export interface Greeting {
  code: WebAssembly.Module | undefined;
}

export function startWorker(name: string): Worker {
  const worker = new Worker("assets/worker.js", { type: "module", name });
  const keepCode = (event: MessageEvent): void => {
    if (!(event.data instanceof WebAssembly.Module)) return;
    compiled.set(name, event.data);
    event.stopImmediatePropagation();
    worker.removeEventListener("message", keepCode);
  };
  if (!compiled.has(name)) worker.addEventListener("message", keepCode);
  worker.postMessage({ code: compiled.get(name) } satisfies Greeting);
  return worker;
}
