// Holds the headers that C in the page is compiled with to those of this system, where it is x86-64 Linux with glibc.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

const FOLDER = "web/c-headers";
const FILES = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".h"));
const TEXT = FILES.map((name) => readFileSync(join(FOLDER, name), "utf8")).join("\n");
const INCLUDES = FILES.filter((name) => !name.startsWith("bits")).map((name) => `#include <${name}>\n`).join("");
/** The macros that stand for no number. */
const WORDS = /^(__|errno$|complex$|static_assert$|PTHREAD_)/;
const SHOW = `
#define TYPE(x) _Generic((x), signed char: 1, unsigned char: 2, short: 3, unsigned short: 4, int: 5, unsigned: 6, long: 7, \\
  unsigned long: 8, long long: 9, float: 10, double: 11, long double: 12, default: 0)
#define NUMBER(name, x) printf("%s: type %d, %La %La\\n", name, TYPE(x), (long double)__real__(x), (long double)__imag__(x));
#define LAYOUT(t) printf("%s: type %d, size %zu, align %zu\\n", #t, TYPE(*(t *)0), sizeof(t), _Alignof(t));
#define FIELD(t, f) printf("%s.%s: type %d, at %zu\\n", #t, #f, TYPE(((t *)0)->f), __builtin_offsetof(t, f));
`;

const report = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
test.skip(process.arch !== "x64" || !report.header.glibcVersionRuntime, "the system is not the target");

function cc(source: string, ...flags: string[]): string {
  return execFileSync("cc", ["-w", "-x", "c", "-", ...flags], { input: source, encoding: "utf8" });
}

function ourFlags(): string[] {
  const builtin = execFileSync("cc", ["-print-file-name=include"], { encoding: "utf8" }).trim();
  return ["-nostdinc", "-isystem", builtin, "-idirafter", FOLDER];
}

function outputOf(source: string, flags: string[]): string[] {
  mkdirSync(test.info().outputDir, { recursive: true });
  const program = test.info().outputPath("probe");
  cc(source, ...flags, "-o", program, "-lm", "-pthread");
  return execFileSync(program, { encoding: "utf8" }).split("\n");
}

function constants(): string[] {
  const names = [...TEXT.matchAll(/^#define (\w+) /gm)].map(([, name = ""]) => name).filter((name) => !WORDS.test(name));
  return names.map((name) => {
    if (/^(PRI|SCN)/.test(name)) return `puts("${name}: " ${name});`;
    return `NUMBER("${name}", ${/^SIG_(ERR|DFL|IGN)$/.test(name) ? "(long)" : ""}${name})`;
  });
}

function layouts(): string[] {
  const typedefs = [...TEXT.matchAll(/^typedef .*?(\w+)(\[1\])?;$/gm)].map(([, name]) => name).filter((name) => name !== "FILE");
  const structs = [...TEXT.matchAll(/(struct \w*) ?\{([^}]*)\} ?(\w*)/g)].flatMap(([, tag, members = "", name]) => {
    const fields = [...members.matchAll(/\b([a-z]\w*)(?:;|\)\()/g)].map(([, field]) => `FIELD(${name || tag}, ${field})`);
    return [`LAYOUT(${name || tag})`, ...fields];
  });
  return [...typedefs.map((name) => `LAYOUT(${name})`), ...structs];
}

test("every constant and layout is the system's", () => {
  const probes = [...constants(), ...layouts()];
  const source = `${INCLUDES}${SHOW}int main(void) {\n${probes.join("\n")}\n}`;
  const ours = outputOf(source, ourFlags());
  expect(ours).toEqual(outputOf(source, []));
  expect(ours).toContain("struct tm.tm_zone: type 0, at 48");
  expect(ours.length).toBeGreaterThan(350);
});

test("every function has the system's type, and links with its library", () => {
  const statements = cc(INCLUDES, ...ourFlags(), "-E", "-P").replaceAll(/\{[^}]*\}/g, "").split(";");
  const functions = statements.flatMap((text) => {
    const name = /\b(?!__attribute__)(\w+)\(/.exec(text)?.[1];
    return name && !/typedef/.test(text) ? [{ name, text }] : [];
  });
  // A second declaration with another type is an error.
  const again = functions.map(({ name, text }) => `#undef ${name}\n${text};\n`).join("");
  const addresses = `void *volatile all[] = {${functions.map(({ name }) => name).join(", ")}};`;
  const source = `${INCLUDES}${again}${addresses}\nint main(void) { printf("%zu", sizeof all / sizeof *all); }`;
  expect(Number(outputOf(source, ["-D_GNU_SOURCE"])[0])).toBeGreaterThan(400);
});
