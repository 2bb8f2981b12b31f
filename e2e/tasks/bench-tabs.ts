// Prints how long each tab and each command takes, on a small and a large input. MODULE names another large one.
// Puppeteer drives both browsers, since Playwright drives only its own build of Firefox.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

import { launch, type Page } from "puppeteer-core";

import { compiled } from "../support/inputs";
import { expect, fragment, test } from "../support/lens";
import { findProgram, PASSLENS, passlens } from "../support/programs";
import { CONTENTS } from "../support/tabs";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const PASSES = "mem2reg,licm";

interface Sample {
  size: string;
  ir: string;
  /** Its longest. */
  function: string;
}

function sample(size: string, marked: string): Sample {
  const ir = marked.replaceAll(" optnone", "");
  const [longest] = [...ir.matchAll(/^define [^@]*@"?([^"(]+)[^]*?^}/gm)].sort((a, b) => b[0].length - a[0].length);
  console.log(`${size}: ${(ir.length / 1e3).toFixed(0)} kB, on a function of ${longest?.[0].split("\n").length} lines`);
  return { size, ir, function: longest?.[1] ?? "" };
}

function samples(): Sample[] {
  const large = process.env.MODULE ? readFileSync(process.env.MODULE, "utf8") : compiled("switch.c");
  return [sample("small", compiled("matmul.c")), sample("large", large)];
}

function median(times: number[]): string {
  return [...times].sort((a, b) => a - b)[Math.floor(times.length / 2)]?.toFixed(0) ?? "";
}

/** As Markdown, with a row for each key of a column. */
function printTable(corner: string, columns: Map<string, Map<string, string>>): void {
  const names = [...([...columns.values()][0]?.keys() ?? [])];
  const rows = names.map((name) => [name, ...[...columns.values()].map((column) => column.get(name))]);
  const head = [corner, ...columns.keys()];
  console.log([head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n"));
}

/** From a click on the tab to the end of the first frame that has its answer, or its refusal. */
function timeTab(page: Page, name: string, contents: string): Promise<{ time: number; isRefused: boolean }> {
  return page.evaluate(
    async (name, contents) => {
      const tab = [...document.querySelectorAll<HTMLElement>('[role="tab"]')].find((it) => it.textContent === name);
      const has = (selector: string): boolean => document.querySelector(`.tab-panel :is(${selector})`) !== null;
      const isRefused = (): boolean => has('.placeholder[role="status"], .run-problem');
      const start = performance.now();
      tab?.click();
      do await new Promise(requestAnimationFrame);
      while (tab?.getAttribute("aria-selected") !== "true" || !(has(contents) || isRefused()));
      // A task that is queued during a frame runs once the frame is painted.
      await new Promise((resolve) => setTimeout(resolve));
      return { time: performance.now() - start, isRefused: isRefused() };
    },
    name,
    contents,
  );
}

async function timeTabs(page: Page, address: string): Promise<Map<string, string>> {
  await page.setViewport({ width: 1440, height: 900 });
  const start = performance.now();
  await page.goto(address, { timeout: 0 });
  await page.waitForSelector(`.tab-panel ${CONTENTS.IR}`, { timeout: 0 });
  const column = new Map([["the first picture", (performance.now() - start).toFixed(0)]]);
  await page.waitForFunction(() => !document.querySelector('[data-verdict="pending"]'), { timeout: 0 });
  // The IR tab is open already, so it comes last.
  const tabs = [...Object.entries(CONTENTS).slice(1), ...Object.entries(CONTENTS).slice(0, 1)];
  const times = new Map(tabs.map(([name]) => [name, [] as number[]]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, contents] of tabs) {
      const { time, isRefused } = await timeTab(page, name, contents);
      times.get(name)?.push(time);
      const [first = NaN, ...again] = times.get(name) ?? [];
      column.set(name, `${first.toFixed(0)}, ${median(again)}${isRefused ? " (refused)" : ""}`);
    }
  }
  return column;
}

test("every tab, in Chromium and Firefox", async ({ baseURL, launchOptions }) => {
  test.setTimeout(1_200_000);
  const firefox = process.env.FIREFOX ?? findProgram("firefox", "firefox-esr");
  expect(firefox, "Install Firefox, or name it in FIREFOX").toBeDefined();
  const { executablePath, args = [] } = launchOptions;
  const browsers = {
    // Playwright starts Chromium without its sandbox too.
    Chromium: () => launch({ executablePath, args: [...args, "--no-sandbox"], protocolTimeout: 0 }),
    Firefox: () => launch({ browser: "firefox", executablePath: firefox, protocolTimeout: 0 }),
  };
  const columns = new Map<string, Map<string, string>>();
  for (const { size, ir, function: name } of samples()) {
    const address = `${baseURL}${fragment({ ir, passes: PASSES, view: { function: name, step: 2 } })}`;
    for (const [title, start] of Object.entries(browsers)) {
      const browser = await start();
      columns.set(`${title}, ${size}`, await timeTabs(await browser.newPage(), address).finally(() => browser.close()));
    }
  }
  printTable("Tab: ms the first time, and again", columns);
});

test("every command", () => {
  test.setTimeout(1_200_000);
  const folder = test.info().outputPath();
  mkdirSync(folder, { recursive: true });
  const columns = new Map<string, Map<string, string>>();
  for (const { size, ir, function: name } of samples()) {
    const [before, after, log] = [`${folder}/before.ll`, `${folder}/after.ll`, `${folder}/log`];
    const [passes, only] = [`-passes=${PASSES}`, `--function=${name}`];
    const [old, optimized] = [passlens(["opt"], ir), passlens(["opt", passes], ir)];
    const dump = (when: string, module: string): string =>
      `; *** IR Dump ${when} LICMPass on [module] ***\n; ModuleID = 'log'\n${module.replace(/^; ModuleID.*\n/, "")}`;
    writeFileSync(before, ir);
    writeFileSync(after, optimized);
    writeFileSync(log, dump("Before", old) + dump("After", optimized));
    const commands = {
      "opt": ["opt", before, passes],
      "explain": ["explain", before, passes],
      "explain --what-if --function": ["explain", before, passes, "--what-if", only],
      "link --function": ["link", before, passes, only],
      "graph --function": ["graph", before, passes, only],
      "dataflow": ["dataflow", before, passes, "--analysis=liveness"],
      "run --function": ["run", before, only, "--args", ...firstInput(ir, name)],
      "check --function": ["check", before, after, only],
      "bisect": ["bisect", log],
      "asm": ["asm", before, passes],
      "build": ["build", before, passes, "-o", `${folder}/object.o`, "--", "-c"],
    };
    const time = (args: string[]): string => {
      const runs = Array.from({ length: ROUNDS }, () => {
        const start = performance.now();
        const { status } = spawnSync(PASSLENS, args, { stdio: "ignore" });
        return { status, time: performance.now() - start };
      });
      return median(runs.map((run) => run.time)) + (runs[0]?.status === 0 ? "" : ` (exit ${runs[0]?.status})`);
    };
    columns.set(size, new Map(Object.entries(commands).map(([title, args]) => [title, time(args)])));
  }
  printTable("Command: ms", columns);
});

/** A buffer of zeros for each pointer, and 8 for each number. The outside plays what is only declared. */
function firstInput(ir: string, name: string): string[] {
  const header = ir.split("\n").find((line) => line.startsWith("define") && line.includes(name)) ?? "";
  const parameters = header.slice(header.indexOf(name)).match(/(?<=\(|, )(ptr|i\d+|float|double)\b/g) ?? [];
  return [...parameters.map((type) => (type === "ptr" ? "4096 x i64 [0]" : "8")), "outside = 1"];
}
