// Steps that have been drawn are kept out of sight, and must come back as the page is now.

import { openGraphs, SCALE, SMOOTH } from "./support/graphs";
import { expect, test } from "./support/lens";

test("a step that was drawn before comes back with the present selection and text", async ({ lens, page }) => {
  await lens.open(SMOOTH);
  const drawnFirst = await lens.line("after", "%mul = mul").elementHandle();
  await lens.goToStep("mem2reg");
  await lens.line("after", "%mul = mul").click();
  await expect(page.getByRole("button", { name: /is hoisted/ })).toHaveCount(0);
  expect(await drawnFirst.isVisible()).toBe(false);

  await lens.goToStep("licm");
  await expect(lens.line("after", "%mul = mul")).toHaveClass(/is-selected/);
  await expect(lens.reasons.locator("[aria-current]")).toContainText("%mul is hoisted");
  expect(await drawnFirst.isVisible()).toBe(true);

  await lens.paste(SMOOTH.ir.replaceAll(/%mul\b/g, "%product"));
  await lens.goToStep("mem2reg");
  await expect(lens.line("after", "%product = mul")).toBeVisible();
});

test("a graph keeps its zoom, its place and the keyboard from step to step", async ({ lens, page }) => {
  const { after } = await openGraphs(lens, { ...SCALE, passes: "loop-simplify,licm" }, "cfg");
  await after.scroller.focus();
  for (const key of "+++++") await page.keyboard.press(key);
  await page.keyboard.press("ArrowLeft");
  await expect(lens.drawing).toHaveAttribute("data-step", "1");
  await expect(after.scroller).toBeFocused();

  await page.keyboard.press("-");
  // This row is in sight at the next step too, so the camera has no cause to move.
  await after.row("%next = add").scrollIntoViewIfNeeded();
  await after.row("%x = load").click();
  const [size, place] = [await after.textSize(), await after.scroll()];
  expect(place[1]).toBeGreaterThan(0);
  await page.keyboard.press("ArrowRight");
  await expect(lens.drawing).toHaveAttribute("data-step", "2");
  expect(await after.textSize()).toBeCloseTo(size, 1);
  await expect(after.row("%x = load")).toBeInViewport();
  expect(await after.scroll()).toEqual(place);
});
