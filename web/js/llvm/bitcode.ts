// Does what `llvm-dis` does, with clang.

import { type Files, LINKING, NO_TRIPLE, type Tool } from "./opt";

/** `printed` gives what the tools have printed so far. */
export async function disassemble(tool: Tool, bitcode: Uint8Array, printed: () => string): Promise<string> {
  const files: Files = { "input.bc": bitcode };
  // Clang replaces a module's triple with the one that it is given. The linker names it, in refusing the target.
  const isLinked = await tool([...LINKING, "--lto-emit-llvm", "input.bc", "-o", "out.bc"], files).then(() => true, () => false);
  const triple = isLinked ? "wasm32-unknown-unknown" : /compatible with triple "([^"]+)"/.exec(printed())?.[1];
  const reading = ["-triple", triple ?? NO_TRIPLE, "-w", "-disable-llvm-passes", "-emit-llvm", "-x", "ir", "input.bc", "-o", "text"];
  const text = new TextDecoder().decode((await tool(["clang", "-cc1", ...reading], files)).text as Uint8Array);
  return triple === undefined ? text.replace(/^target triple.*\n/m, "") : text;
}
