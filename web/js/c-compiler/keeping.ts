// Clang drops a `static` or `inline` function that nothing calls, and the user would not find it.

import { isCpp } from "./target";

const NAME_THEM = ["function", "member-function"].flatMap((what) => [`-Wunused-${what}`, `-Wno-error=unused-${what}`]);
const UNUSED = /^(.*):(\d+):(\d+): warning: unused (?:member )?function '(\w+)'/gm;

/**
 * The flag that keeps them also keeps those of the headers. Where the headers have hundreds, clang is asked
 * instead to name those of the source, for `withUnusedKept`.
 */
export function keepingFlags(fileName: string, source: string): string[] {
  const headersWithCode = isCpp(fileName) ? /#\s*include/ : /intrin\.h|tgmath\.h|cpuid\.h/;
  return headersWithCode.test(source) ? NAME_THEM : ["-femit-all-decls"];
}

/** `source`, with a mark before the name of each function that `log` calls unused. All keeps its line and its column. */
export function withUnusedKept(fileName: string, source: string, log: string): string {
  const lines = source.split("\n");
  const unused = [...log.matchAll(UNUSED)].filter(([, file]) => file === fileName);
  const places = unused.map(([, , line, column, name = ""]) => ({ line: Number(line), bytes: Number(column) - 1, name }));
  // From the right, so that a mark moves no name that is yet to get one.
  for (const { line, bytes, name } of places.sort((one, other) => other.bytes - one.bytes)) {
    const text = lines[line - 1] ?? "";
    const start = new TextDecoder("utf-8", { ignoreBOM: true }).decode(new TextEncoder().encode(text).subarray(0, bytes));
    const rest = text.slice(start.length);
    if (rest.startsWith(name)) lines[line - 1] = `${start} __attribute__((used))\n#line ${line}\n${" ".repeat(bytes)}${rest}`;
  }
  return lines.join("\n");
}
