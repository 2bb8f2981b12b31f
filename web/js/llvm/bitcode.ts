// Does what `llvm-dis` does, with clang.

import { NO_TRIPLE, type Tool } from "./opt";

/** `printed` gives what the tools have printed so far. */
export async function disassemble(tool: Tool, bitcode: Uint8Array, printed: () => string): Promise<string> {
  const clang = ["clang", "-cc1", "-triple", NO_TRIPLE, "-disable-llvm-passes"];
  const files = { "input.bc": bitcode, empty: "" };
  const { text } = await tool([...clang, "-w", "-emit-llvm", "-x", "ir", "input.bc", "-o", "text"], files);
  // Clang has replaced the module's triple with the one that it was given. Linking names the old one in a warning.
  await tool([...clang, "-emit-llvm-bc", "-x", "c", "empty", "-mlink-bitcode-file", "input.bc", "-o", "linked"], files);
  const triple = /target triples: 'input\.bc' is '([^']+)'/.exec(printed())?.[1];
  const line = triple === undefined ? "" : `target triple = "${triple}"\n`;
  return new TextDecoder().decode(text as Uint8Array).replace(/^target triple.*\n/m, () => line);
}
