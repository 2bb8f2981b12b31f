// Holds the headers that C and C++ in the page are compiled with to those of this system, where it is x86-64 Linux with glibc.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import { commands, type Tree } from "@yowasp/clang";

import { HEADERS, targetFlags } from "../web/js/c-compiler/target";

const FOLDER = "web/c-headers";
const FILES = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".h"));
const TEXT = FILES.map((name) => readFileSync(join(FOLDER, name), "utf8")).join("\n");
const INCLUDES = FILES.filter((name) => !name.startsWith("bits")).map((name) => `#include <${name}>\n`).join("");
/** The macros that stand for no number. */
const WORDS = /^(__|errno$|complex$|static_assert$|PTHREAD_\w+_INITIALIZER$)/;
/** The types that C cannot measure: one is incomplete, and only C++ sees the other. */
const OPAQUE = ["FILE", "locale_t"];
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

function treeAt(folder: string): Tree {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return [entry.name, entry.isDirectory() ? treeAt(path) : readFileSync(path, "utf8")];
  });
  return Object.fromEntries(entries) as Tree;
}

/** What the page's clang makes of C++. A warning is an error. */
async function clang(source: string, ...flags: string[]): Promise<string> {
  const files = { "input.cpp": source, [HEADERS]: treeAt(FOLDER) };
  // Not to a file: this clang copies the whole of one at each of its tiny writes.
  let output = "";
  const decoder = new TextDecoder();
  const stdout = (bytes: Uint8Array | null): string => (output += decoder.decode(bytes ?? undefined, { stream: true }));
  await commands.clang([...flags, "-Werror", "input.cpp", "-o", "-"], files, { stdout });
  return output;
}

/** With the flags for C, nothing of libc++ stands between C++ and our headers. */
const WITHOUT_LIBCXX = targetFlags("input.c");

/** Those that C++ sees, which include all of C's. */
async function declaredFunctions(): Promise<{ name: string; text: string }[]> {
  const text = await clang(INCLUDES, ...WITHOUT_LIBCXX, "-E", "-P");
  const statements = text.replaceAll(/extern "C" \{/g, "").replaceAll(/(\{[^}]*)?\}/g, "").split(";");
  return statements.flatMap((text) => {
    const name = /\b(?!__attribute__)(\w+)\(/.exec(text)?.[1];
    return name && !/typedef/.test(text) ? [{ name, text }] : [];
  });
}

function addressesOf(functions: { name: string }[]): string {
  return `void *volatile all[] = {${functions.map(({ name }) => `(void *)${name}`).join(", ")}};`;
}

function constants(): string[] {
  const names = [...TEXT.matchAll(/^#define (\w+) /gm)].map(([, name = ""]) => name).filter((name) => !WORDS.test(name));
  return names.map((name) => {
    if (/^(PRI|SCN)/.test(name)) return `puts("${name}: " ${name});`;
    return `NUMBER("${name}", ${/^SIG_(ERR|DFL|IGN)$/.test(name) ? "(long)" : ""}${name})`;
  });
}

function layouts(): string[] {
  const typedefs = [...TEXT.matchAll(/^typedef .*?(\w+)(\[1\])?;$/gm)].map(([, name = ""]) => name).filter((name) => !OPAQUE.includes(name));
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

test("the character classes that C++ sees are the system's", () => {
  const classes = [...TEXT.matchAll(/(_IS\w+) = (\w+)/g)].map(([, name = "", value]) => ({ name, value }));
  const source = `${INCLUDES}int main(void) { ${classes.map(({ name }) => `printf("%#x\\n", ${name});`).join(" ")} }`;
  expect(outputOf(source, [])).toEqual([...classes.map(({ value }) => value), ""]);
  expect(classes).toHaveLength(12);
});

test("every function has the system's type, and links with its library", async () => {
  const functions = await declaredFunctions();
  // A second declaration with another type is an error.
  const again = functions.map(({ name, text }) => `#undef ${name}\n${text};\n`).join("");
  const source = `${INCLUDES}${again}${addressesOf(functions)}\nint main(void) { printf("%zu", sizeof all / sizeof *all); }`;
  expect(Number(outputOf(source, ["-D_GNU_SOURCE"])[0])).toBeGreaterThan(400);
});

test("every function keeps its C name in C++", async () => {
  // In C++, <complex.h> is libc++'s alone.
  const functions = (await declaredFunctions()).filter(({ text }) => !text.includes("_Complex"));
  const ir = await clang(INCLUDES + addressesOf(functions), ...WITHOUT_LIBCXX, "-S", "-emit-llvm");
  expect(functions.map(({ name }) => name).filter((name) => !ir.includes(`@${name}(`))).toEqual([]);
  expect(functions.map(({ name }) => name)).toContain("uselocale");
});

test("C++ compiles with libc++ as Linux has it", async () => {
  const ir = await clang(readFileSync("e2e/inputs/library.cpp", "utf8"), ...targetFlags("input.cpp"), "-S", "-emit-llvm");
  expect(ir).toContain("@_ZNSt3__14coutE = external");
  expect(ir).toContain("@__cxa_throw(");
  expect(ir).toContain("@__assert_fail(");
});
