import { readFileSync } from "node:fs";

import { hoistable } from "./support/inputs";
import { expect, test } from "./support/lens";

const EXPORTS = [
  ["IR before this step", /loop:.*\n.*\n {2}%square = mul/],
  ["IR after this step", /entry:\n {2}%square = mul/],
  ["The opt command", /^opt -passes='function\(loop-mssa\(licm\)\)' -S input\.ll$/m],
  ["A lit test", /^; RUN: .*licm.*FileCheck[^]*; CHECK-LABEL: define void @f\(/],
  ["An @src/@tgt pair", /define void @src\([^]*define void @tgt\(/],
] as const;

test("copies and saves a step in each form", async ({ lens, page }) => {
  await lens.open({ ir: hoistable(), passes: "licm" });
  for (const [title, contents] of EXPORTS) {
    await page.getByRole("button", { name: "Export", exact: true }).click();
    await page.getByRole("button", { name: title }).click();
    const dialog = page.getByRole("dialog", { name: title });
    await dialog.getByRole("button", { name: "Copy" }).click();
    await expect.poll(() => lens.clipboard()).toMatch(contents);
    const download = page.waitForEvent("download");
    await dialog.getByRole("button", { name: /^Save as/ }).click();
    expect(readFileSync(await (await download).path(), "utf8")).toBe(await lens.clipboard());
    await dialog.getByRole("button", { name: "Close" }).click();
  }
});
