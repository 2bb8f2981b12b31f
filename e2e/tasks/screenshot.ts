import { expect, test } from "../support/lens";

test("takes the README's picture", async ({ lens, page }) => {
  await lens.open();
  await expect(lens.why.getByRole("button", { name: /^What if/ }).first()).toBeVisible();
  await page.screenshot({ path: "docs/screenshot.png", animations: "disabled" });
});
