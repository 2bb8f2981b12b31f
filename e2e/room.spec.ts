// The page in a lecture room: by keyboard, on a projector, on a phone, and for a screen reader.

import type { Locator, Page } from "@playwright/test";

import { violations } from "./support/axe";
import { expect, test } from "./support/lens";
import { goToTab, TABS } from "./support/tabs";

async function box(locator: Locator) {
  return (await locator.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
}

async function seriousViolations(page: Page): Promise<string[]> {
  const all = await violations(page);
  return all.filter(({ impact }) => impact === "serious" || impact === "critical").map(({ text }) => text);
}

test("works by keyboard, and has a help sheet", async ({ lens, page }) => {
  await lens.open();
  await page.keyboard.press("ArrowLeft");
  await lens.arrivedAt("mem2reg");
  await page.keyboard.press("Escape");
  await lens.panel.getByRole("group", { name: "Instructions" }).focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(lens.line("before", "%i.addr = alloca")).toHaveClass(/is-selected/);

  await page.keyboard.press("2");
  await page.getByRole("tab", { name: "CFG", selected: true }).focus();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("tab", { name: "Alias sets", selected: true })).toBeFocused();
  await expect(lens.currentStep).toContainText("mem2reg");

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Help" })).toContainText("Presentation mode");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.keyboard.press("/");
  await expect(lens.passes).toBeFocused();
});

test("presentation mode enlarges the type and hides the editor", async ({ lens, page }) => {
  await lens.open();
  const line = lens.line("after", "ret void");
  await expect(line).toBeVisible();
  const { height } = await box(line);
  await page.keyboard.press("p");
  await expect(lens.editor).toBeHidden();
  expect((await box(line)).height).toBeGreaterThan(height * 1.2);
});

test("the chosen theme is kept", async ({ lens, page }) => {
  await lens.open();
  await page.getByRole("button", { name: "View", exact: true }).click();
  await page.getByRole("button", { name: "Dark" }).click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 24, 29)");
});

test("panes resize by dragging and by keyboard", async ({ lens, page }) => {
  await lens.open();
  const handle = await box(page.getByRole("separator", { name: "Width of the editor" }));
  await page.mouse.move(handle.x + 3, 400);
  await page.mouse.down();
  await page.mouse.move(720, 400);
  await page.mouse.up();
  await expect.poll(async () => Math.round((await box(page.getByRole("region", { name: "Source" }))).width)).toBe(719);

  const { height } = await box(lens.why);
  await page.getByRole("separator", { name: "Height of the reasons" }).press("ArrowUp");
  await expect.poll(async () => (await box(lens.why)).height).toBeGreaterThan(height);
});

for (const [reducedMotion, slides] of [["no-preference", ["moved"]], ["reduce", []]] as const) {
  test(`only moved lines slide when stepping, with motion set to ${reducedMotion}`, async ({ lens, page }) => {
    await page.emulateMedia({ reducedMotion });
    await lens.open();
    await lens.goToStep("mem2reg");
    await expect(lens.line("before", "%i.addr = alloca")).toBeVisible();
    const animated = await page.evaluateHandle(() => {
      const changes = new Set<string | null>();
      const animate = Element.prototype.animate;
      Element.prototype.animate = function (...args) {
        changes.add(this.getAttribute("data-change"));
        return animate.apply(this, args);
      };
      return changes;
    });
    await lens.goToStep("licm");
    await expect(lens.line("after", "%factor = add")).toHaveAttribute("data-change", "moved");
    expect(await animated.evaluate((changes) => [...changes])).toEqual(slides);
  });
}

test("is readable on a phone", async ({ lens, page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await lens.open();
  expect((await box(lens.line("after", "%factor = add"))).width).toBeGreaterThan(350);
  await expect(lens.why.getByRole("heading", { level: 3 }).first()).toBeVisible();
  for (const tab of TABS) {
    await lens.goToTab(tab);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), tab).toBe(390);
  }
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ lens, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await lens.open();
    for (const tab of TABS) {
      await goToTab(lens, tab);
      await expect(page.locator(".is-waiting")).toHaveCount(0);
      expect(await seriousViolations(page), tab).toEqual([]);
    }
    await page.getByRole("button", { name: "Lessons" }).click();
    const card = page.getByRole("button", { name: /Store promotion/ });
    await expect(card).toBeVisible();
    expect(await seriousViolations(page), "gallery").toEqual([]);
    await card.click();
    await page.getByRole("button", { name: "Run the pass and see" }).click();
    expect(await seriousViolations(page), "lesson").toEqual([]);
  });
}
