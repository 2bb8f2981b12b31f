// Puts clang into the site, where it is fetched only when someone edits C.

import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";

export function copyClang(site) {
  const folder = join(site, "clang");
  if (!existsSync(folder)) cpSync("node_modules/@yowasp/clang/gen", folder, { recursive: true });
}
