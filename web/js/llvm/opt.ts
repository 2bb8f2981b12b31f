// Does what `opt -print-changed` does, with the tools that this build of LLVM has.
//
// It has no `opt`. An optimization level goes through clang, and any other pipeline through the linker's
// link-time optimizer. It also has only one target, WebAssembly, which the linker must be given.

export type Files = Record<string, string | Uint8Array>;

/** Runs one tool, and gives the files as it leaves them. It throws if the tool fails. */
export type Tool = (args: string[], files: Files) => Promise<Files>;

export interface Job {
  ir: string;
  passes: string;
  flags: string;
}

const INPUT = "input.ll";
/** Clang insists on a target. For this one, it leaves the data layout alone. */
export const NO_TRIPLE = "riscv32-unknown-unknown";
const STAND_IN_TRIPLE = "wasm64-unknown-unknown";
/** Counting instructions for those remarks would be slow. LLVM's expressions cannot say "not". */
const ALL_BUT_SIZE_INFO = "^([^s]|s[^i]|si[^z])";
/** A pass that deletes its loop has no dump. Its result is in the one before the next change. */
const LOGGING = ["-print-changed", "-print-before-changed", "-print-module-scope", "-print-pass-numbers"];
const remarks = (flag: string): string[] => ["", "-missed", "-analysis"].map((kind) => `${flag}${kind}=${ALL_BUT_SIZE_INFO}`);
const forLlvm = (flags: string[]): string[] => flags.flatMap((flag) => ["-mllvm", flag]);
/** Flags of `opt` itself that ask for nothing more here. */
const NEEDLESS = /^--?(S|disable-output|verify-each|mattr=.*|mcpu=.*|mtriple=.*|data-layout=.*|opaque-pointers.*)$/;
const LINKING = "ld64.lld -w -arch x86_64 -platform_version macos 11 11 -dylib -export_dynamic -interposable -undefined dynamic_lookup".split(" ");

const valueOf = (flags: string[], name: string): string | undefined =>
  flags.map((flag) => new RegExp(`^--?${name}=(.*)`).exec(flag)?.[1]).filter(Boolean).at(-1);

const stated = (ir: string, what: string): string | undefined => new RegExp(`^\\s*target ${what}\\s*=\\s*"([^"]+)"`, "m").exec(ir)?.[1];

/** `O2`, `-O2` and `default<O2>` are one level, and `default` alone is that one. */
export function levelOf(passes: string): string | undefined {
  const level = /^(?:-?O([0-3sz])|default(?:<O([0-3sz])>)?)$/.exec(passes.trim());
  return level ? (level[1] ?? level[2] ?? "2") : undefined;
}

/** Our pipelines need no nesting. LLVM's `licm` needs it wherever it is not the first pass. */
function nested(passes: string): string {
  const list = passes.replace(/\s/g, "") || "verify";
  return list.includes("(") ? list : list.replace(/(?<=,)licm(<[^>]*>)?(?=,|$)/g, "loop-mssa($&)");
}

export async function optimize(tool: Tool, { ir, passes, flags }: Job): Promise<void> {
  const given = flags.split(/\s+/).filter(Boolean);
  const options = forLlvm([...LOGGING, ...given.filter((flag) => !NEEDLESS.test(flag))]);
  const level = levelOf(passes);
  const triple = tripleOf({ ir, passes, flags });
  const compiler = (target: string): string[] => ["clang", "-cc1", "-triple", target, "-w", "-fno-caret-diagnostics", "-x", "ir"];
  const layoutOfTriple = async (): Promise<string | undefined> => {
    const { empty } = await tool(["clang", "-cc1", "-triple", triple ?? "", "-emit-llvm", "-x", "c", "empty.c", "-o", "empty"], { "empty.c": "" });
    return stated(new TextDecoder().decode(empty as Uint8Array), "datalayout");
  };
  // The linker needs a layout, and the shortest says what having none does. Old ones hold parts that `opt` drops.
  const layout = valueOf(given, "data-layout") ?? stated(ir, "datalayout") ?? (triple && (await layoutOfTriple())) ?? "e";
  const parts = layout.replace(/-(a0|s0?):[\d:]+/g, "");
  // No line is added, so that errors keep their numbers.
  const source = `target datalayout = "${parts}" ` + ir.replace(/^\uFEFF/, "").replace(/^[ \t]*target datalayout.*/gm, "");
  if (level !== undefined) {
    const vectorizing = /[23s]/.test(level) ? ["-vectorize-loops", "-vectorize-slp"] : [];
    await tool([...compiler(triple ?? NO_TRIPLE), `-O${level}`, ...vectorizing, ...remarks("-Rpass"), "-emit-llvm-bc", INPUT, "-o", "out.bc", ...options], { [INPUT]: source });
    return;
  }
  const portable = source.replace(/"target-cpu"="[^"]*"/g, '"target-cpu"="generic"').replace(/"target-features"="[^"]*"/g, '"target-features"="+simd128"');
  const assemble = (target: string, name: string, files: Files, mode = "-disable-llvm-passes"): Promise<Files> =>
    tool([...compiler(target), mode, "-emit-llvm-bc", "-emit-llvm-uselists", name, "-o", `${name}.bc`], files);
  // The linker takes its target from the first file, and its layout from the first that has no summary.
  const stub = await assemble(STAND_IN_TRIPLE, "stub", { stub: "" }, "-flto=full");
  // Between two triples of which one is Apple's, the linker would choose that.
  const module = await assemble(triple === undefined || triple.includes("apple") ? NO_TRIPLE : triple, INPUT, { [INPUT]: portable });
  const optimizing = ["--lto-emit-llvm", "-save-temps", `--lto-newpm-passes=${nested(passes)}`];
  const keeping = forLlvm(["-enable-lto-internalization=false", "-mattr=+simd128", ...remarks("-pass-remarks")]);
  await tool([...LINKING, ...optimizing, "stub.bc", `${INPUT}.bc`, "-o", "out.bc", ...keeping, ...options], { ...stub, ...module });
}

function tripleOf({ ir, flags }: Job): string | undefined {
  return valueOf(flags.split(/\s+/), "mtriple") ?? stated(ir, "triple");
}

const RUNNING = /^ ?Running pass \d+ (.*) on (.*)\n/gm;

/**
 * The log as `opt` would have printed it. WebAssembly has no signals, so after a `crash` LLVM cannot say
 * which pass was running, and that is added here.
 */
export function tidy(log: string, job: Job, crash?: string): string {
  const [, pass, unit] = (crash === undefined ? undefined : [...log.matchAll(RUNNING)].at(-1)) ?? [];
  const triple = tripleOf(job);
  const restored = log
    .replace(RUNNING, "")
    .replace(/^(?:remark: )?(\S+:\d+:\d+): (?:remark: )?(?!error|note|warning)(.*?)(?: \[-Rpass[^\]]*\])?$/gm, "remark: $1: $2")
    .replace(/^target triple = .*\n/gm, () => (triple === undefined ? "" : `target triple = "${triple}"\n`));
  if (crash === undefined) return restored;
  const where = pass === undefined ? "" : `1.\tRunning pass "${pass}" on function "${unit}"\n`;
  return `${restored}${/Assertion|UNREACHABLE|LLVM ERROR/.test(log) ? "" : `LLVM ERROR: WebAssembly stopped it (${crash})\n`}Stack dump:\n0.\tProgram arguments: opt\n${where}`;
}
