// Links and a draft as release cd71ba0 stored them. They must open as they did, in every later release.

import { readFileSync } from "node:fs";

import { expect, type Lens, test } from "./support/lens";

const { links, drafts } = JSON.parse(readFileSync("core/explorer/src/tests/released/cd71ba0.json", "utf8"));

async function open(lens: Lens, name: string): Promise<void> {
  await lens.page.goto(`./${links.find((link: { name: string }) => link.name === name).fragment}`);
  await lens.settled();
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.page.getByRole("alert")).toHaveCount(0);
}

const selected = (lens: Lens) => lens.drawing.locator(".is-selected").first();

test("a blocked store in the CFG tab", async ({ lens, page }) => {
  await open(lens, "blocked-store");
  await expect(page.getByRole("tab", { name: "CFG" })).toHaveAttribute("aria-selected", "true");
  await expect(selected(lens)).toContainText(/store.*%sum/);
});

test("a forced promotion", async ({ lens }) => {
  await open(lens, "forced-promotion");
  await expect(lens.currentStep).toContainText("forced");
  await expect(lens.line("before", "store i32 %new")).toHaveClass(/is-selected/);
});

test("a lesson at its third step", async ({ lens, page }) => {
  await open(lens, "lesson");
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText(/Store promotion.*3 of/s);
  await expect(lens.currentStep).toContainText("forced");
  await expect(lens.drawing).toContainText("store");
});

test("a forced load that inlining made, which is shared again by its text", async ({ lens, visit }) => {
  await open(lens, "forced-inlined-load");
  for (const reader of [lens, await visit(await lens.share())]) {
    await expect(reader.line("after", "%b.i = load")).toHaveAttribute("data-change", "moved");
    await expect(reader.line("after", "%a.i = load")).toHaveAttribute("data-change", "same");
    await expect(reader.page.getByText(/only by its number/)).toHaveCount(reader === lens ? 1 : 0);
  }
});

test("a draft moves from local storage to IndexedDB, whole", async ({ lens, page }) => {
  // A page of the same origin that runs nothing. Without an icon of its own, a browser may ask the server for one.
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: '<link rel="icon" href="data:,">' }));
  await page.goto("blank");
  await page.evaluate((entries) => Object.assign(localStorage, entries), drafts.localStorage);
  await lens.open();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  for (let visits = 0; visits < 2; visits++) {
    await expect(lens.editor).toContainText("; notes for week 3");
    await expect(lens.currentStep).toContainText(/licm.*forced/);
    await expect(lens.line("before", "store i32 %new")).toHaveClass(/is-selected/);
    await page.reload();
  }
  await lens.goToStep("sroa");
  await lens.goToTab("Run");
  await expect(lens.panel.getByRole("textbox", { name: "Your version" })).toContainText("; my own SSA form");
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await expect(page.getByRole("list", { name: "Drafts" }).getByRole("listitem")).toHaveCount(1);
});
