import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of the first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** What the native command prints for `input`. `make test` builds it; PASSLENS names another. */
export function passlens(args: string[], input: string): string {
  const program = process.env.PASSLENS ?? "target/debug/passlens";
  return execFileSync(program, args, { input, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}
