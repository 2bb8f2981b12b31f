import { expect, test } from "../support/lens";

test.use({ viewport: { width: 1440, height: 810 }, deviceScaleFactor: 1.5 });

test("takes the README's picture", async ({ lens, page }) => {
  await lens.open();
  await lens.goToTab("CFG");
  await expect(lens.panel.locator("svg .is-blocker")).toHaveCount(2);
  await expect(lens.timeline.locator('[data-verdict="proved"]')).toHaveCount(2);
  await expect(lens.why.getByRole("button", { name: /^What if/ }).first()).toBeVisible();
  await page.screenshot({ path: "docs/screenshot.png", animations: "disabled" });
});
