// Writes the service worker, with the list of files that make one release of the site.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";

import * as esbuild from "esbuild";

/** Clang and Python are fetched only on demand, and the lessons are kept as lessons.json. */
const LEFT_OUT = /^(clang\/|assets\/python-[0-9a-f]{16}\.wasm|lessons\/|third-party-notices\.txt$|service-worker\.js$)/;

export function writeServiceWorker(site) {
  const paths = readdirSync(site, { recursive: true }).map((path) => path.replaceAll(sep, "/"));
  const files = paths.filter((path) => !LEFT_OUT.test(path) && statSync(join(site, path)).isFile()).sort();
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(readFileSync(join(site, file)));
  return esbuild.build({
    entryPoints: ["web/service-worker/main.ts"],
    define: { FILES: JSON.stringify(["./", ...files]), RELEASE: JSON.stringify(hash.digest("hex").slice(0, 16)) },
    outfile: join(site, "service-worker.js"),
    bundle: true,
  });
}
