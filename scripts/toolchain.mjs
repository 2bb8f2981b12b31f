// Finds the tools that build the site, and installs the missing ones into a per-user cache.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

export const WASM_TARGET = "wasm32-unknown-unknown";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "passlens");
const CONDA_RUST = "1.96.0";

export function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** What a command prints, or null if it is missing or fails. */
export function output(command, args, env = process.env) {
  const { status, stdout } = spawnSync(command, args, { env, encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout.trim() : null;
}

export function run(command, args, env = process.env) {
  const { status, error } = spawnSync(command, args, { env, stdio: "inherit" });
  if (status !== 0) fail(`${command} ${args[0]} failed${error ? `: ${error.message}` : ""}`);
}

export function isInstalled(command, env) {
  return output(command, ["--version"], env) !== null;
}

function withFirstOnPath(folder, env) {
  return { ...env, PATH: folder + delimiter + env.PATH };
}

function hasWasmTarget(env) {
  const libraries = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], env);
  return libraries !== null && existsSync(libraries);
}

function rustWithWasm() {
  const prefix = join(CACHE, "rust");
  const cached = withFirstOnPath(join(prefix, "bin"), process.env);
  const ready = [process.env, cached].find(hasWasmTarget);
  if (ready) return ready;
  if (isInstalled("micromamba")) {
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`, "binaryen"];
    run("micromamba", ["create", "--yes", "--prefix", prefix, "--channel", "conda-forge", ...packages]);
    return cached;
  }
  if (!isInstalled("rustup")) {
    fail(`no Rust with the ${WASM_TARGET} target was found. Install Rust from https://rustup.rs and try again.`);
  }
  run("rustup", ["target", "add", WASM_TARGET]);
  return process.env;
}

function withWasmBindgen(env) {
  const version = /^wasm-bindgen = "=(.+)"/m.exec(readFileSync("web/app/Cargo.toml", "utf8"))[1];
  const root = join(CACHE, `wasm-bindgen-${version}`);
  const cached = withFirstOnPath(join(root, "bin"), env);
  if (output("wasm-bindgen", ["--version"], cached) !== `wasm-bindgen ${version}`) {
    console.error(`Installing wasm-bindgen ${version} into ${root}. This happens once.`);
    // An unoptimized build installs in a quarter of the time.
    const quickly = ["--debug", "--config", "profile.dev.debug=false", "--no-default-features"];
    const what = ["wasm-bindgen-cli", "--version", version, "--locked", "--bin", "wasm-bindgen"];
    run("cargo", ["install", ...what, ...quickly, "--root", root], env);
  }
  return cached;
}

/** An environment in which `cargo` builds for WebAssembly and `wasm-bindgen` is the right version. */
export function wasmEnvironment() {
  return {
    ...withWasmBindgen(rustWithWasm()),
    // This may be another compiler than the native one, and the two would rebuild each other's work.
    CARGO_TARGET_DIR: "target/web",
    CARGO_BUILD_TARGET: WASM_TARGET,
  };
}
