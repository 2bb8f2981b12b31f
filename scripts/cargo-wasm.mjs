// Runs cargo for WebAssembly, with the arguments given.

import { run, wasmEnvironment } from "./toolchain.mjs";

run("cargo", process.argv.slice(2), wasmEnvironment());
