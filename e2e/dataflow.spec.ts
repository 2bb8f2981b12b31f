import { readFileSync } from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { violations } from "./support/axe";
import { expect, type Lens, test } from "./support/lens";

function irOf(lesson: string): string {
  return readFileSync(`static/lessons/${lesson}.toml`, "utf8").split("'''")[1] ?? "";
}

function openTopic(lens: Lens, lesson: string, topic: string, passes = ""): Promise<void> {
  return lens.open({ ir: irOf(lesson), passes, view: { tab: "dataflow", dataflow: { topic } } });
}

function cell(page: Page, row: string, column: number): Locator {
  const header = page.getByRole("rowheader", { name: row, exact: true });
  return page.getByRole("row").filter({ has: header }).getByRole("cell").nth(column);
}

const caption = (page: Page) => page.getByRole("note", { name: /^Caption/ });
const stepper = (page: Page) => page.getByRole("group", { name: "Steps of the algorithm" });
const choose = (page: Page, name: string, label: string) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
const press = (page: Page, name: string) => stepper(page).getByRole("button", { name }).click();

test("the worklist steps forward and back by keyboard, and the order changes the visits", async ({ lens, page }) => {
  await lens.open({ ir: irOf("20-liveness"), passes: "" });
  await page.keyboard.press("8");
  await expect(stepper(page)).toContainText("Visit 6 of 6");
  await expect(page.getByRole("list", { name: "Rules" })).toContainText("IN(b) = GEN(b) ∪ (OUT(b) − KILL(b))");
  await expect(cell(page, "%body", 2)).toHaveText("%n %k %i %sum");
  await expect(lens.panel.locator('.graph-node[data-title="%body"]')).toContainText("KILL %term, %new, %next");

  for (const key of ",,,,,.") await page.keyboard.press(key);
  await expect(stepper(page)).toContainText("Visit 2 of 6");
  await expect(cell(page, "%body", 2).locator("ins")).toHaveText(["%k", "%i", "%sum"]);
  await expect(caption(page)).toContainText("The worklist: %head, %entry.");

  await choose(page, "Order", "reverse postorder");
  await expect(stepper(page)).toContainText("Visit 8 of 8");
  expect(await violations(page, ".board")).toEqual([]);
});

test("a fact shows its path, which a reload and a link keep", async ({ lens, page, visit }) => {
  await openTopic(lens, "20-liveness", "liveness");
  await expect(stepper(page)).toBeVisible();
  await page.keyboard.press(",");
  await expect(stepper(page)).toContainText("Visit 5 of 6");
  await cell(page, "%body", 2).getByRole("button", { name: "%n" }).press("Enter");
  await expect(caption(page)).toContainText("The path: %body → %head");
  const link = await lens.share();
  await page.reload();
  for (const { page: shown } of [lens, await visit(link)]) {
    await expect(stepper(shown)).toContainText("Visit 5 of 6");
    await expect(shown.getByRole("button", { pressed: true, name: "%n" })).toBeVisible();
    await expect(shown.locator("[data-badge-of]")).toHaveText(["2", "1"]);
  }
});

test("each analysis has its facts", async ({ lens, page }) => {
  for (const [lesson, topic, row, column, facts] of [
    ["21-reaching-definitions", "reaching-definitions", "%join", 2, "d2:%y d3:%x d4:%x d5:%y"],
    ["21-reaching-definitions", "live-variables", "%entry", 3, "%y"],
    ["22-expressions", "available-expressions", "%join", 2, "%a + %b %a - %b"],
    ["22-expressions", "very-busy-expressions", "%entry", 3, "%a - %b %a & %b"],
    ["23-constants-and-intervals", "constants", "%join", 1, "%k = 7 %twice = 14"],
    ["23-constants-and-intervals", "intervals", "%join", 1, /%sum ∈ \[4, 6\]/],
    ["24-dominators-and-order", "dominators", "%join", 3, "%entry %head %join"],
  ] as const) {
    await openTopic(lens, lesson, topic);
    await expect(cell(page, row, column)).toHaveText(facts);
  }
});

test("lazy code motion shows the sets that its step went by", async ({ lens, page }) => {
  await openTopic(lens, "25-lazy-code-motion", "lazy-code-motion", "lazy-code-motion");
  await expect(cell(page, "%right→%join", 2)).toHaveText("%a * %b");
  await expect(cell(page, "%join", 3)).toHaveText("%a * %b");
  await choose(page, "Of", "after lazy-code-motion");
  await expect(cell(page, "%join", 3)).toBeEmpty();
  await choose(page, "Sets", "anticipated");
  await expect(page.getByRole("columnheader", { name: "ANTIN" })).toBeVisible();
});

test("Steensgaard merges what Andersen keeps apart", async ({ lens, page }) => {
  await openTopic(lens, "26-points-to", "points-to");
  await press(page, "Previous step");
  await expect(caption(page).last()).toContainText("%a, %b are now one node");
  const targetsOfQ = lens.panel.locator('.graph-edge[data-from^="%q"]');
  await expect(targetsOfQ).toHaveText(["%q → %b", "%q → %a, %b"]);
  expect(await violations(page, ".board")).toEqual([]);
});

test("the naive way out of SSA loses a copy, and a block on the edge saves it", async ({ lens, page }) => {
  await openTopic(lens, "27-out-of-ssa", "out-of-ssa");
  await expect(lens.panel.locator('.graph-node[data-title="loop→loop"]')).toContainText("x = next");
  await choose(page, "Method", "naive");
  await expect(caption(page)).toContainText("The lost copy problem");
  await expect(lens.panel.locator('.graph-node[data-title="loop"]')).toContainText("x = nexttoo early");
});

test("fewer registers make a spill", async ({ lens, page }) => {
  await openTopic(lens, "28-register-allocation", "interference");
  await expect(caption(page)).toContainText("Done, with 3 registers. Copies between names that need no move: 3 of 3.");
  await choose(page, "k", "2");
  await expect(cell(page, "x", 3)).toHaveText("spill");
  await press(page, "First step");
  await expect(cell(page, "x", 0)).toBeEmpty();
  await press(page, "Next step");
  await expect(lens.panel.locator(".graph-edge.is-conflict")).toHaveCount(8);
});

test("the slice follows the selection", async ({ lens, page }) => {
  await openTopic(lens, "29-slices", "dependences");
  await lens.panel.locator(".graph-title").filter({ hasText: "%s = add" }).click();
  await expect(caption(page)).toContainText("The slice of %s has 7 of 12 nodes.");
  await choose(page, "Slice", "forward");
  await expect(cell(page, "%s", 3)).toHaveText("%s %sum ret %s");
});

test("the textbook switch respells the IR and the graphs, and stays in a link", async ({ lens, page, visit }) => {
  await lens.open({ ir: irOf("20-liveness"), passes: "" });
  await page.getByRole("checkbox", { name: "Textbook" }).check();
  await expect(lens.line("after", "goto body")).toHaveText("if i < n goto body else done");
  await lens.goToTab("CFG");
  await expect((await visit(await lens.share())).drawing).toContainText("new = sum + term");
  await page.keyboard.press("t");
  await expect(lens.drawing).toContainText("%new = add %sum, %term");
});

test("a lesson asks for a set, and the analysis marks it", async ({ lens, page }) => {
  await lens.open();
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /Dataflow: liveness/ }).click();
  const lesson = page.getByRole("region", { name: "Lesson" });
  await lesson.getByRole("button", { name: "Next" }).click();
  for (const name of ["%i", "%term"]) await lesson.getByRole("checkbox", { name, exact: true }).check();
  await expect(cell(page, "%body", 2)).toBeEmpty();

  await lesson.getByRole("button", { name: "Solve it and see" }).click();
  await expect(cell(page, "%body", 2)).toHaveText("%n %k %i %sum");
  await expect(lesson.locator('[data-mark="wrong"] label')).toHaveText(["%k", "%n", "%sum", "%term"]);
  await lesson.getByRole("button", { name: /%n is in IN/ }).click();
  await expect(caption(page)).toContainText("The path: %body → %head");
});

test("a function that is too large is refused, and another topic can be chosen", async ({ lens, page }) => {
  const sums = Array.from({ length: 2000 }, (_, at) => `%v${at + 1} = add i8 %v${at}, 1`).join("\n");
  await lens.open({ ir: `define i8 @f(i8 %v0) {\n${sums}\nret i8 %v2000\n}`, passes: "", view: { tab: "dataflow" } });
  await choose(page, "Topic", "Register allocation");
  await expect(lens.panel).toContainText("this function has 2001 values, and this topic takes at most 300");
  await choose(page, "Topic", "Liveness of SSA values");
  await expect(cell(page, "%0", 1)).toContainText("and 1960 more");
});
