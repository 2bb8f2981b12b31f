import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

import type { Page } from "@playwright/test";

import { boxOf } from "./support/graphs";
import { expect, test } from "./support/lens";
import { passlens } from "./support/programs";

// Python's WebAssembly takes long to compile.
test.slow();

const pythonOf = (page: Page) => page.getByRole("textbox", { name: "Python" });
const printedOf = (page: Page) => page.getByRole("group", { name: "What the script prints" });
const problemOf = (page: Page) => page.locator(".source-problem");
const inputOf = (page: Page, name: string) =>
  page.getByRole("region", { name: "Assignment" }).getByRole("listitem").filter({ hasText: name });

const ASSIGNMENT = readFileSync("assignments/4-licm.toml", "utf8");
const [, STARTER = "", REFERENCE = ""] = /starter = '''\n(.*?)'''.*?script = '''\n(.*?)'''/s.exec(ASSIGNMENT) ?? [];
const DIVISION = /define i32 @division.*?\n}\n/s.exec(ASSIGNMENT)?.[0] ?? "";
const WRONG = readFileSync("assignments/4-licm.wrong.py", "utf8");

test("Python is fetched only for a script, and its pass is then a step", async ({ lens, page }) => {
  const fetched: string[] = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await lens.open();
  await expect(lens.timeline.locator('[data-verdict="pending"]')).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Python" })).toHaveCount(0);
  expect(fetched.filter((url) => url.includes("python"))).toEqual([]);

  await page.getByRole("button", { name: "Open" }).click();
  await page.getByRole("button", { name: "A pass in Python" }).click();
  await expect(printedOf(page)).toContainText("has the blocks (%entry");
  await expect(lens.passes).toHaveValue("mem2reg,licm,script");
  expect(fetched.filter((url) => /python-\w+\.wasm/.test(url))).toHaveLength(1);

  // The rest of a wrapped line stands further in than its start.
  const wrapped = pythonOf(page).locator(".cm-line").filter({ hasText: "reversed(" });
  const left = async (word: string): Promise<number> => (await boxOf(wrapped.getByText(word, { exact: true }).first())).x;
  await expect(async () => expect(await left("reversed")).toBeGreaterThan(await left("for"))).toPass();

  await page.getByRole("button", { name: "Remove the script" }).click();
  await expect(lens.passes).toHaveValue("mem2reg,licm");
  await expect(lens.editor).toBeVisible();
});

test("a wrong pass meets the checker, and outlives a reload and a shared link", async ({ lens, page, visit }) => {
  await lens.open({ ir: DIVISION, passes: "" });
  await lens.drop("licm.py", Buffer.from(`\ufeff${WRONG.replaceAll("\n", "\r\n")}`));
  await lens.arrivedAt("script");
  await expect(lens.reasons).toContainText("its operands are invariant");
  await lens.timeline.locator('[data-verdict="counterexample"]').click();
  await expect(lens.panel).toContainText("division by zero");

  await lens.paste(REFERENCE, pythonOf(page));
  await expect(lens.reasons).toContainText("it may not be safe before the loop");
  await expect(lens.timeline.locator('[data-verdict="pending"], [data-verdict="counterexample"]')).toHaveCount(0);
  await lens.goToTab("CFG");
  const visitor = await visit(await lens.share());
  await page.reload();
  for (const each of [lens, visitor]) {
    await each.arrivedAt("script");
    await expect(pythonOf(each.page)).toContainText("def hoist(inst, loop):");
    await expect(each.reasons).toContainText("it may not be safe before the loop");
    await expect(each.drawing).toContainText("%quarter");
  }
});

test("a fault is shown at its line, and what a script prints stays text", async ({ lens, page }) => {
  await lens.open({ ir: DIVISION, passes: "script", script: "def run(f):\n    print('<b>x</b>')\n    f.entry.terminator.erase()\n" });
  await expect(problemOf(page)).toContainText("line 3: ValueError: br label %head is part of the CFG");
  await expect(printedOf(page)).toHaveText("<b>x</b>");
  await expect(page.locator(".cm-lintRange-error").first()).toHaveText(/^f/);
  await expect(page.getByText("bug in passlens")).toHaveCount(0);
  for (const [script, message] of [
    ["def run(f):\n    yield f\n", "line 2: this Python lacks yield"],
    ["def run(f):\n    kept = []\n    while True: kept.append('x' * 90000 + str(len(kept)))\n", "128 MiB of memory"],
    ["def run(f):\n    while True: f.entry.post_dominates(f.entry)\n", "20 million steps"],
  ] as const) {
    await lens.paste(script, pythonOf(page));
    await expect(problemOf(page)).toContainText(message);
  }
  await lens.paste(STARTER, pythonOf(page));
  await expect(printedOf(page)).toContainText("%share [False, False]");
  await expect(problemOf(page)).toBeEmpty();
});

test("an analysis gets the Dataflow tab, with its steps and paths", async ({ lens, page }) => {
  const script = readFileSync("assignments/3-liveness.wrong.py", "utf8");
  await lens.open({ ir: DIVISION, passes: "", script, view: { tab: "dataflow" } });
  await expect(page.getByRole("combobox", { name: "Topic" })).toHaveValue("Your script");
  await expect(lens.panel).toContainText("this is the fixed point");
  await lens.panel.getByRole("row", { name: /^%entry/ }).getByRole("button", { name: "%d", exact: true }).first().click();
  await expect(lens.panel).toContainText("%d is in IN of %entry");
});

test("an assignment marks its open inputs, and keeps the work", async ({ lens, page, visit }) => {
  await lens.open();
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("list", { name: "Assignments" }).getByRole("button", { name: /Your own LICM/ }).click();
  await expect(inputOf(page, "arithmetic")).toContainText("1 of 4");
  await expect(page.getByRole("list", { name: "Open inputs" }).getByRole("listitem")).toHaveCount(3);

  await lens.paste(WRONG, pythonOf(page));
  await expect(inputOf(page, "arithmetic")).toContainText("4 of 4");
  await expect(inputOf(page, "a division")).toHaveAttribute("data-outcome", "wrong");
  await inputOf(page, "a division").getByRole("button").click();
  await expect(lens.panel).toContainText("division by zero");

  const visitor = await visit(await lens.share());
  await page.reload();
  for (const each of [page, visitor.page]) {
    await expect(inputOf(each, "a division")).toContainText("division by zero");
    await expect(pythonOf(each)).toContainText("its operands are invariant");
  }
});

test("an assignment without a starter marks the user's own version", async ({ lens, page }, { outputDir }) => {
  const guide = /```toml\n(.*?)```/s.exec(readFileSync("docs/assignments.md", "utf8"))?.[1] ?? "";
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/by-hand.toml`, guide.replace(/starter = '''.*?'''/s, ""));
  await page.goto(passlens(["handout", `${outputDir}/by-hand.toml`, "--base", "./"], "").trim());
  await expect(inputOf(page, "zeros")).toContainText("1 of 4");
  await lens.paste("define i32 @f(i32 %x) {\n  ret i32 %x\n}\n", lens.panel.getByRole("textbox", { name: "Your version" }));
  await expect(inputOf(page, "zeros")).toContainText("4 of 4");
});
