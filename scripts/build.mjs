// Builds the site: `node scripts/build.mjs [--dev] [--without-clang] --out FOLDER`.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

import * as esbuild from "esbuild";

import { copyClang, packHeaders } from "./clang.mjs";
import { smallFonts } from "./fonts.mjs";
import { writeNotices } from "./notices.mjs";
import { writeServiceWorker } from "./offline.mjs";
import { isInstalled, run, WASM_TARGET, wasmEnvironment } from "./toolchain.mjs";

const { values: options } = parseArgs({
  options: { dev: { type: "boolean" }, "without-clang": { type: "boolean" }, out: { type: "string" } },
});
const site = options.out;
const assets = join(site, "assets");
const isPacked = !options.dev && isInstalled("xz");
if (!options.dev && !isPacked) console.error("note: xz was not found, so the site will be a larger download.");

const FIRST_WORKER = "passlens-core-worker";
/** The first picture waits for that worker, so there the optimizer too is as small as it can be. */
const SMALLEST = ["analysis", "passes"].flatMap((name) => ["--config", `profile.site.package.passlens-${name}.opt-level="z"`]);
/** Each crate, and the name of the JavaScript module made from it. */
const CRATES = {
  "passlens-page": "page",
  "passlens-lesson-reader": "lessons",
  [FIRST_WORKER]: "core",
  "passlens-tools-worker": "tools",
  "passlens-python-worker": "python",
};

function modifiedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/**
 * Inlining a function into its only caller, as wasm-opt would, makes code that compresses worse. In the order
 * of their names, the copies of a generic function stand together, and compress better.
 */
const SHRINK = ["--one-caller-inline-max-function-size=20", "-Os", "--reorder-functions-by-name", "--strip-debug"];
/** The optimizer calls tiny accessors so often that they are worth their copies. */
const QUICK = ["--always-inline-max-function-size=12", ...SHRINK];
const TUNING = { page: SHRINK, lessons: SHRINK, core: QUICK, tools: QUICK, python: QUICK };
/** WebAssembly is a stream of bytes with no alignment. */
const PACK = ["--lzma2=preset=9e,dict=4MiB,pb=0,lc=4", "--check=crc32"];

/** Leaves the JavaScript module and the WebAssembly of one crate in `assets`. */
function bind(env, crate, name) {
  const folder = join(env.CARGO_TARGET_DIR, WASM_TARGET, options.dev ? "debug" : "site");
  const compiled = join(folder, `${crate.replaceAll("-", "_")}.wasm`);
  const bound = join(folder, "bound", name);
  const wasm = join(bound, `${name}_bg.wasm`);
  const shipped = isPacked ? `${wasm}.packed` : wasm;
  if (modifiedAt(shipped) < modifiedAt(compiled)) {
    const isTuned = !options.dev && isInstalled("wasm-opt", env);
    const flags = ["--target", "web", "--no-typescript", "--remove-producers-section", ...(isTuned ? [] : ["--remove-name-section"])];
    run("wasm-bindgen", [compiled, ...flags, "--out-dir", bound, "--out-name", name], env);
    if (isTuned) run("wasm-opt", [...TUNING[name], wasm, "-o", wasm], env);
    if (isPacked) run("xz", [...PACK, "--keep", "--force", "--suffix=.packed", wasm]);
  }
  for (const file of [join(bound, `${name}.js`), shipped]) cpSync(file, join(assets, basename(file)));
}

function buildWasm(env) {
  const build = (flags) => run("cargo", ["build", "--profile", options.dev ? "dev" : "site", ...flags], env);
  // Crates that are built together share their features, and the first worker must do without `whole`.
  build(["--package", FIRST_WORKER, ...SMALLEST]);
  build(Object.keys(CRATES).flatMap((name) => (name === FIRST_WORKER ? [] : ["--package", name])));
  for (const [crate, name] of Object.entries(CRATES)) bind(env, crate, name);
}

/** Python is fetched on demand, maybe after a later release is out, so its name must tell the releases apart. */
function namePython() {
  const ending = isPacked ? ".wasm.packed" : ".wasm";
  const built = join(assets, `python_bg${ending}`);
  const name = `python-${createHash("sha256").update(readFileSync(built)).digest("hex").slice(0, 16)}${ending}`;
  renameSync(built, join(assets, name));
  return name;
}

function filesIn(folder, extension) {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension) && !name.endsWith(".d.ts"));
  return names.sort().map((name) => `./${folder}/${name}`);
}

/** Each file directly in web/js becomes a module of the same name. What they share is split off. */
function bundleScripts() {
  return esbuild.build({
    entryPoints: filesIn("web/js", ".ts"),
    external: Object.values(CRATES).map((name) => `./${name}.js`),
    define: {
      WITH_CLANG: String(!options["without-clang"]),
      C_HEADERS: JSON.stringify(packHeaders().name),
      PYTHON_FILE: JSON.stringify(namePython()),
      IS_PACKED: String(isPacked),
    },
    outdir: assets,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2022",
    minify: !options.dev,
  });
}

/** The foundations come first, so that a component's rules override them. */
function bundleStyles() {
  const sheets = [...filesIn("static/styles/foundation", ".css"), ...filesIn("static/styles", ".css")];
  return esbuild.build({
    stdin: { contents: sheets.map((sheet) => `@import "${sheet}";`).join("\n"), loader: "css", resolveDir: "." },
    plugins: [smallFonts],
    outfile: join(assets, "styles.css"),
    bundle: true,
    minify: !options.dev,
  });
}

rmSync(options.dev ? assets : site, { recursive: true, force: true });
mkdirSync(assets, { recursive: true });
const env = wasmEnvironment();
buildWasm(env);
await Promise.all([bundleScripts(), bundleStyles()]);
cpSync("index.html", join(site, "index.html"));
cpSync("static", site, { recursive: true, filter: (path) => path !== join("static", "styles") });
const lessons = filesIn("static/lessons", ".toml").map((path) => readFileSync(path, "utf8"));
writeFileSync(join(site, "lessons.json"), JSON.stringify(lessons));
await writeServiceWorker(site);
if (!options["without-clang"]) copyClang(site);
if (!options.dev) writeNotices(site, env, Object.keys(CRATES), !options["without-clang"]);
