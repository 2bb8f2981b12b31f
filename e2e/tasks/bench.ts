// Prints the page's figures. MODULE names a large module, and OPT another opt than opt-22.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import type { Locator, Page } from "@playwright/test";

import { Core, type Input } from "../support/core";
import { FunctionSearch } from "../support/functions";
import { input } from "../support/inputs";
import { expect, test } from "../support/lens";
import { passlens } from "../support/programs";

/** Clang's output for one function of a hundred lines. */
const FUNCTION = { ir: input("smooth.ll"), passes: "default" };
/** Between the keys of a quick typist. */
const KEY_INTERVAL_MS = 150;
/** After every tenth key the typist pauses, for so long that the checker is at work when the next one comes. */
const PAUSE_MS = 400;
/** Long enough for idle workers to be ended. */
const REST_MS = 8000;

const FIRST_PICTURE_BYTES = 1.5e6;

interface Rival {
  name: string;
  time: (round: number) => Promise<number> | number;
}

function percentile(samples: number[], percent: number): number {
  return [...samples].sort((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1] ?? NaN;
}

function report(what: string, samples: number[]): void {
  const at = (percent: number): string => `${percentile(samples, percent).toFixed(1)} ms`;
  console.log(`${what.padEnd(62)} median ${at(50).padStart(10)}   p95 ${at(95).padStart(10)}   (${samples.length} samples)`);
}

async function sample<T>(count: number, measure: (round: number) => Promise<T> | T): Promise<T[]> {
  const samples: T[] = [];
  for (let round = 0; round < count; round++) samples.push(await measure(round));
  return samples;
}

/** Runs the two in turn, so that a busy moment slows both, and reports the median ratio of the pairs. */
async function compare(count: number, ...rivals: [Rival, Rival]): Promise<void> {
  const pairs: [number, number][] = [];
  for (let round = 0; round < count; round++) pairs.push([await rivals[0].time(round), await rivals[1].time(round)]);
  report(rivals[0].name, pairs.map(([first]) => first));
  report(rivals[1].name, pairs.map(([, second]) => second));
  console.log(`the first / the second: ${percentile(pairs.map(([first, second]) => first / second), 50).toFixed(2)}`);
}

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** A comment makes the text new, so that the worker reads and optimizes it again. */
function renewed({ ir, passes }: Input, round: number): Input {
  return { ir: `${ir}; ${round}\n`, passes };
}

interface Delay {
  milliseconds: number;
  /** 1 if the very next frame has the result. */
  frames: number;
}

function reportKeys(what: string, delays: Delay[]): void {
  report(what, delays.map((it) => it.milliseconds));
  console.log(`  in the next frame: ${delays.filter((it) => it.frames === 1).length} of ${delays.length}`);
}

/** From the event of `key` to the end of the first frame in which `selector` holds `text`. */
async function timeKey(page: Page, key: string, selector: string, text: string): Promise<Delay> {
  const watch = await page.evaluateHandle(
    ([selector = "", text = ""]) => ({
      elapsed: new Promise<Delay>((resolve) => {
        let frames = 0;
        const pressed = ({ timeStamp }: Event): void => {
          const frame = (): void => {
            frames++;
            if (!document.querySelector(selector)?.textContent?.includes(text)) {
              requestAnimationFrame(frame);
            } else {
              // A task that is queued during a frame runs once the frame is painted.
              setTimeout(() => resolve({ milliseconds: performance.now() - timeStamp, frames }));
            }
          };
          requestAnimationFrame(frame);
        };
        addEventListener("keydown", pressed, { once: true, capture: true });
      }),
    }),
    [selector, text],
  );
  await page.keyboard.press(key);
  const elapsed = await watch.evaluate(({ elapsed }) => elapsed);
  await page.waitForTimeout(KEY_INTERVAL_MS);
  return elapsed;
}

/** The editor fetches its search when it is first focused. */
function openSearch(editor: Locator): Promise<void> {
  return expect(async () => {
    await editor.press("ControlOrMeta+f");
    await expect(editor.page().locator(".cm-search")).toBeVisible({ timeout: 200 });
  }).toPass();
}

test("the worker beside one opt process", async ({ page, context }) => {
  const core = await Core.start(page);
  const { functions, steps, milliseconds } = await core.run(FUNCTION);
  report("worker: its start, and the first run", [milliseconds]);
  const place = (step: number): object => ({ function: functions[0]?.name, step });
  const runAndExplain = async (round: number): Promise<number> => {
    const { milliseconds } = await core.run(renewed(FUNCTION, round));
    const explained = await sample(steps.length, async (step) => (await core.ask(["Why", "Decisions"], { place: place(step) })).milliseconds);
    return explained.reduce((sum, it) => sum + it, milliseconds);
  };

  const tools = await Core.start(await context.newPage(), "tools");
  await tools.run(FUNCTION);
  const { answer } = await tools.ask<string>(["Export", "Export"], { place: place(steps.length - 1), format: "OptCommand" });
  const args = [`-passes=${/^opt -passes='(.*)'/m.exec(answer ?? "")?.[1]}`, "-S"];
  const opt = process.env.OPT ?? "opt-22";
  await compare(
    41,
    { name: "worker: default, and every reason in words", time: runAndExplain },
    { name: `${opt}: one process, the same passes`, time: () => timed(() => execFileSync(opt, args, { input: FUNCTION.ir })) },
  );
});

for (const tab of ["ir", "cfg"]) {
  test(`typing, stepping and selecting in the ${tab} tab`, async ({ lens, page }) => {
    await lens.open({ ...FUNCTION, view: { tab } });
    await expect(lens.panel).toContainText("%c.0, 1");
    // The inner loop's stride is typed over, so every key gives a new result.
    await openSearch(lens.editor);
    await page.keyboard.type("i32 %17, 1");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    await page.keyboard.press("ArrowRight");
    const typing = await sample(60, async (round) => {
      const digit = String((round % 6) + 2);
      if (round % 10 === 9) await page.waitForTimeout(PAUSE_MS);
      await page.keyboard.press("Shift+ArrowLeft");
      return timeKey(page, digit, ".tab-panel .is-shown", `%c.0, ${digit}`);
    });
    reportKeys(`${tab} tab: keystroke to painted result`, typing);

    await lens.goToStep("input");
    await expect(lens.drawing).toHaveAttribute("data-step", "0");
    const steps = [await lens.drawing.getAttribute("data-step")];
    for (let left = await lens.timeline.locator(".step:not(.is-fold)").count(); left > 1; left--) {
      await page.keyboard.press("ArrowRight");
      await expect(lens.drawing).not.toHaveAttribute("data-step", steps.at(-1) ?? "");
      steps.push(await lens.drawing.getAttribute("data-step"));
    }
    const back = steps.slice(0, -1).reverse().map((step) => ["ArrowLeft", step]);
    const lap = [...back, ...steps.slice(1).map((step) => ["ArrowRight", step])];
    const step = (round: number): Promise<Delay> => {
      const [key, step] = lap[round % lap.length] ?? [];
      return timeKey(page, key ?? "", `.tab-panel .is-shown[data-step="${step}"]`, "%");
    };
    await expect(lens.timeline.locator('[data-verdict="pending"]')).toHaveCount(0);
    reportKeys(`${tab} tab: step to a pass that has been drawn`, await sample(3 * lap.length, step));

    // The arrow goes down the lines of a step, none of which has been selected before.
    await lens.goToStep("sroa");
    await lens.panel.locator(".listing, .is-shown .graph-scroller").first().focus();
    const select = async (): Promise<Delay> => {
      const others = await lens.drawing.locator(".is-selected").evaluateAll((all) => all.map((it) => `:not([data-item="${it.getAttribute("data-item")}"])`));
      return timeKey(page, "ArrowDown", `.tab-panel .is-shown .is-selected[data-item]${others.join("")}`, "");
    };
    reportKeys(`${tab} tab: select the next line`, await sample(40, select));
  });
}

test("LLVM's first step, beside LLVM itself", async ({ lens, page }) => {
  test.slow();
  // Marks when LLVM's worker starts and ends a job, and when its steps are drawn.
  await page.addInitScript(() => {
    globalThis.Worker = class extends Worker {
      constructor(url: string, options?: WorkerOptions) {
        super(url, options);
        this.addEventListener("message", ({ data }) => data.state && performance.mark(data.state));
      }
    };
    const isDrawn = (): boolean => document.querySelector('[role="tabpanel"]')?.ariaBusy === "false";
    new MutationObserver(() => isDrawn() && performance.mark("drawn")).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  await lens.open();
  await lens.paste(FUNCTION.ir);
  await page.getByRole("combobox", { name: "Engine" }).selectOption("LLVM 22");
  const find = page.getByRole("button", { name: "Find the first bad pass" });
  await expect(find).toBeVisible({ timeout: 200_000 });
  for (const passes of ["sroa,instcombine,gvn", "default<O2>"]) {
    const ratios = await sample(7, async (round) => {
      await page.evaluate(() => performance.clearMarks());
      await lens.passes.fill(passes + " ".repeat(round));
      await page.waitForFunction(() => performance.getEntriesByName("finished").length > 0);
      await expect(find).toBeVisible();
      await lens.settled();
      const marks = await page.evaluate(() => ["compiling", "finished", "drawn"].map((name) => performance.getEntriesByName(name).at(-1)?.startTime));
      const [start = NaN, end = NaN, drawn = NaN] = marks;
      return (drawn - start) / (end - start);
    });
    console.log(`${passes}: first step on show / LLVM alone: ${percentile(ratios, 50).toFixed(2)}`);
  }
});

if (process.env.MODULE) {
  const ir = readFileSync(process.env.MODULE, "utf8");

  test("a large module, natively and in WebAssembly", async ({ page }) => {
    test.slow();
    const work = { ir, passes: "default" };
    const core = await Core.start(page);
    const { functions } = await core.run(work);
    const explain = ["explain", "-passes=default", `--function=${functions[0]?.name}`];
    const native = { name: "module: native, default with reasons (explain)", time: () => timed(() => passlens(explain, ir)) };
    const edited = async (round: number): Promise<number> => (await core.run(renewed(work, round))).milliseconds;
    await compare(9, { name: "module: worker, after an edit", time: edited }, native);

    // A new worker has yet to get its memory, and the browser has yet to optimize its code.
    const pasted = async (): Promise<number> => {
      const fresh = await Core.start(page);
      await fresh.run(FUNCTION);
      return (await fresh.run(work)).milliseconds;
    };
    await compare(9, { name: "module: worker, the first time", time: pasted }, native);
  });

  test("the memory of the page, and a keystroke, with a large module open", async ({ lens, page, browser }) => {
    test.slow();
    const session = await browser.newBrowserCDPSession();
    // The page and its workers are one process, the largest of its kind.
    const megabytes = async (field: string): Promise<string> => {
      const { processInfo } = await session.send("SystemInfo.getProcessInfo");
      const statuses = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => readFileSync(`/proc/${id}/status`, "utf8"));
      return `${Math.max(...statuses.map((status) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) / 1024)).toFixed(0)} MB`;
    };
    await lens.open({ ir: "", passes: "default" });
    const chooser = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Open", exact: true }).click();
    await page.getByRole("button", { name: /^A file/ }).click();
    await (await chooser).setFiles(process.env.MODULE ?? "");
    await expect(lens.drawing).toBeVisible({ timeout: 120_000 });
    await expect(lens.timeline.locator('[data-verdict="pending"]')).toHaveCount(0, { timeout: 120_000 });
    await page.waitForTimeout(REST_MS);
    console.log(`module: memory of the page at rest ${await megabytes("VmRSS")}, at its peak ${await megabytes("VmHWM")}`);

    await openSearch(lens.editor);
    await page.keyboard.type("  ret void");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Escape");
    await page.keyboard.press("End");
    await page.keyboard.type(" ; ");
    const typing = await sample(40, async (round) => {
      if (round % 10 === 9) await page.waitForTimeout(PAUSE_MS);
      return timeKey(page, "q", ".source-pane .cm-content", `; ${"q".repeat(round + 1)}`);
    });
    reportKeys("module: keystroke until the letter shows", typing);
  });

  test("browsing a large module", async ({ lens, page }) => {
    test.slow();
    await lens.open({ ir: "", passes: "default" });
    const stalls = await page.evaluateHandle(() => {
      const durations = [0];
      new PerformanceObserver((list) => durations.push(...list.getEntries().map((it) => it.duration))).observe({ type: "longtask" });
      return durations;
    });
    const longestStall = (): Promise<number[]> => stalls.evaluate((durations) => [Math.max(0, ...durations.splice(0))]);
    await lens.paste(ir);
    const picker = new FunctionSearch(lens);
    await expect(picker.button).toBeVisible();
    report("module: longest stall of the page while pasting", await longestStall());
    const names = [...ir.matchAll(/^define [^@]*(@[\w.]+)/gm)].map((match) => match[1]);
    const browse = async (round: number): Promise<number> => {
      const shown = (await lens.drawing.textContent()) ?? "";
      const [name, start] = [names[Math.floor(((round + 0.5) * names.length) / 40)] ?? "", performance.now()];
      await picker.choose(name);
      await lens.settled();
      await expect(lens.drawing).not.toHaveText(shown);
      return performance.now() - start;
    };
    report("module: choose another function", await sample(40, browse));
    report("module: longest stall of the page while browsing", await longestStall());
  });
}

test("the download of a first visit", async ({ lens, page, context }) => {
  const addresses = new Set<string>();
  const report = async (what: string): Promise<number> => {
    const sizes = await Promise.all([...addresses].map(async (url) => gzipSync(await (await page.request.get(url)).body()).length));
    const total = sizes.reduce((sum, size) => sum + size);
    console.log(`first visit, ${what}: ${sizes.length} files, ${(total / 1e6).toFixed(3)} MB gzipped`);
    return total;
  };
  // The worker that runs and compiles is held back, so the picture is sure to need none of it.
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const isForTools = (url: string): boolean => /assets\/tools/.test(url);
  await context.route(({ href }) => isForTools(href), (route) => released.then(() => route.continue()));
  context.on("response", (response) => addresses.add(response.url().replace(/index\.html$/, "")));
  await lens.open();
  await expect(lens.line("after", "%factor = add")).toBeVisible();
  await expect(lens.reasons).toContainText("store");
  expect(await report("up to the first picture")).toBeLessThan(FIRST_PICTURE_BYTES);
  release();
  await expect(lens.timeline.locator('[data-verdict="pending"]')).toHaveCount(0);
  await report("with the checker and the backend");
});
