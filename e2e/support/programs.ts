import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of the first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The native command. `make test` builds it; PASSLENS names another. */
export const PASSLENS = process.env.PASSLENS ?? "target/debug/passlens";

/** What it prints for `input`. */
export function passlens(args: string[], input: string): string {
  return execFileSync(PASSLENS, args, { input, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}
