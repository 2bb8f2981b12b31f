// The native and the WebAssembly core give the same bytes for every fixture of the passes.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

import { Core, type Input, type Overview } from "./support/core";
import { passlens } from "./support/programs";

const FIXTURES = "core/passes/tests/fixtures";
/** A module is asked for through one of its functions, so each fixture gets one that no pass removes. */
const ANCHOR = "same.everywhere";

/** As core/passes/tests/fixtures.rs reads it: a line that ends in `; repeat N` stands for N lines. */
function fixture(name: string): Input {
  const repeat = (_: string, line: string, count: string): string =>
    Array.from({ length: Number(count) }, (_, at) => line.replaceAll("$+", String(at + 1)).replaceAll("$", String(at))).join("\n");
  const ir = readFileSync(join(FIXTURES, name), "utf8").replace(/^(.*); repeat (\d+)$/gm, repeat);
  return { ir: `${ir}\ndefine void @${ANCHOR}() {\n  ret void\n}\n`, passes: /^; passes:(.*)/m.exec(ir)?.[1]?.trim() ?? "" };
}

type Prose = { text?: string; code?: string; mention?: [string, unknown] }[];

interface Decision<Text> {
  /** The command calls it `verdict`. */
  ruling?: string;
  verdict?: string;
  headline: Text;
  checks: { outcome: string; claim: Text; evidence: Text }[];
}

function lines<Text>({ ruling, verdict = ruling, headline, checks }: Decision<Text>, plain: (text: Text) => string): string[] {
  return [`${verdict}: ${plain(headline)}`, ...checks.map((it) => `${it.outcome} ${plain(it.claim)}: ${plain(it.evidence)}`)];
}

function nativeReasons({ ir, passes }: Input): string[] {
  const decisions: Decision<string>[] = JSON.parse(passlens(["explain", `-passes=${passes}`, "--all", "--json"], ir));
  return decisions.flatMap((decision) => lines(decision, String));
}

async function reasons(core: Core, { functions, steps }: Overview): Promise<string[]> {
  const plain = (prose: Prose): string => prose.map((span) => span.text ?? span.code ?? span.mention?.[0]).join("");
  const places = functions.flatMap(({ name }) => steps.map((_, step) => ({ function: name, step })).slice(1));
  const all: string[] = [];
  for (const place of places) {
    const { answer } = await core.ask<Decision<Prose>[]>(["Why", "Decisions"], { place });
    all.push(...(answer ?? []).flatMap((decision) => lines(decision, plain)));
  }
  return all;
}

/** The assembly, or else why there is none. */
function nativeAssembly({ ir, passes }: Input): string {
  try {
    return passlens(["asm", `-passes=${passes}`], ir);
  } catch (error) {
    return (error as { stderr: string }).stderr.trimEnd().split("\n").at(-1) ?? "";
  }
}

test("the fixtures give the same IR, reasons and assembly natively and in WebAssembly", async ({ page }) => {
  test.slow();
  const core = await Core.start(page, "tools");
  const names = readdirSync(FIXTURES, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ll"));
  expect(names.length).toBeGreaterThan(50);
  for (const name of names.sort()) {
    const input = fixture(name);
    const overview = await core.run(input);
    const place = { function: ANCHOR, step: overview.steps.length - 1 };
    const { answer: ir } = await core.ask<string>(["Export", "Export"], { place, format: { Ir: "after" } });
    expect(ir, name).toBe(passlens(["opt", `-passes=${input.passes}`, "-S"], input.ir));
    expect(await reasons(core, overview), name).toEqual(nativeReasons(input));
    const { answer, problem } = await core.ask<string>(["Assembly", "File"], { place, intel: false });
    expect(answer ?? `error: ${problem}`, name).toBe(nativeAssembly(input));
  }
});
