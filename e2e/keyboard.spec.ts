// Every tab is reached and worked with keys alone: no test here clicks, or moves the focus itself.

import type { Locator } from "@playwright/test";

import { SCALE } from "./support/graphs";
import { expect, type Lens, test } from "./support/lens";
import { drawn, TABS } from "./support/tabs";

const MOST_STOPS = 120;

async function tabTo(lens: Lens, target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let stop = 0; stop < MOST_STOPS; stop++) {
    if (await target.evaluate((it) => it === document.activeElement)) return;
    await lens.page.keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

async function openTab(lens: Lens, tab: string): Promise<void> {
  await lens.page.keyboard.press(String(TABS.indexOf(tab) + 1));
  await drawn(lens, tab);
}

test("each tab that shows instructions selects them", async ({ lens, page }) => {
  await lens.open(SCALE);
  for (const tab of TABS.filter((tab) => tab !== "Run")) {
    await page.keyboard.press("Escape");
    await openTab(lens, tab);
    const selected = lens.panel.locator(".is-selected:not(.is-away *)");
    await expect(selected, tab).toHaveCount(0);
    await tabTo(lens, lens.panel.locator(':is([aria-label="Instructions"], .graph-scroller, .asm-frame):not(.is-away *)').first());
    await page.keyboard.press("ArrowDown");
    await expect(selected.first(), tab).toBeVisible();
  }
});

test("Run takes an input and steps", async ({ lens, page }) => {
  await lens.open(SCALE);
  await openTab(lens, "Run");
  await tabTo(lens, page.getByRole("textbox", { name: "Input" }));
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText("%scale = i32 [2]\n%out = i32 [0]\n%a = i32 [3, 4]\n%n = 2");
  await expect(lens.panel.getByRole("group", { name: "Memory and output before" })).toContainText("14");
  await tabTo(lens, page.getByRole("button", { name: "Go to the start" }).first());
  await page.keyboard.press("Enter");
  await tabTo(lens, page.getByRole("button", { name: "Step forward" }).first());
  await page.keyboard.press("Enter");
  await expect(lens.panel.locator('[data-side="before"] [aria-current="step"]')).toContainText("br i1 %any");
});

test("Dataflow steps, and shows the path of a fact", async ({ lens, page }) => {
  await lens.open(SCALE);
  await openTab(lens, "Dataflow");
  await tabTo(lens, page.getByRole("button", { name: "First step" }));
  await page.keyboard.press("Enter");
  await page.keyboard.press(".");
  await expect(lens.panel.getByRole("group", { name: "Steps of the algorithm" })).toContainText(/ 1 of/);
  await tabTo(lens, page.getByRole("button", { name: "Last step" }));
  await page.keyboard.press("Enter");
  await expect(lens.panel.getByRole("group", { name: "Steps of the algorithm" })).toContainText(/ (\d+) of \1/);
  await tabTo(lens, lens.panel.getByRole("table").getByRole("button").first());
  await page.keyboard.press("Enter");
  await expect(lens.panel.getByRole("table").getByRole("button", { pressed: true })).toBeFocused();
});
