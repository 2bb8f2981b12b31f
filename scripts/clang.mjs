// Puts clang into the site, where it is fetched only when someone edits C.
//
// Its files are gzipped here and unpacked in the browser, since few static hosts compress files this large.
// They do not end in .gz, which some hosts would take as a request to unpack them on the way.

import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";

const PACKAGE = "node_modules/@yowasp/clang";
const ENTRY = "bundle.js";
const HEADERS = "web/c-headers";

/** All our headers as one file. Browsers keep it with clang, so its name changes with its contents. */
export function packHeaders() {
  const names = readdirSync(HEADERS, { recursive: true }).filter((name) => statSync(join(HEADERS, name)).isFile());
  const entries = names.sort().map((name) => [name.replaceAll(sep, "/"), readFileSync(join(HEADERS, name), "utf8")]);
  const json = JSON.stringify(entries);
  return { name: `headers-${createHash("sha256").update(json).digest("hex").slice(0, 16)}.json`, json };
}

/** The manifest is written last, so that a folder that has one is complete. */
function pack(folder) {
  mkdirSync(folder, { recursive: true });
  cpSync(join(PACKAGE, "gen", ENTRY), join(folder, ENTRY));
  const sizes = {};
  for (const name of readdirSync(join(PACKAGE, "gen")).filter((name) => name !== ENTRY)) {
    const packed = gzipSync(readFileSync(join(PACKAGE, "gen", name)));
    writeFileSync(join(folder, `${name}.packed`), packed);
    sizes[name] = packed.length;
  }
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(sizes));
}

export function copyClang(site) {
  const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  const packed = join("target", "clang", version);
  if (!existsSync(join(packed, "manifest.json"))) pack(packed);
  cpSync(packed, join(site, "clang", version), { recursive: true });
  const headers = packHeaders();
  writeFileSync(join(site, "clang", version, headers.name), headers.json);
}
