import type { Page } from "@playwright/test";

import { expect, test } from "./support/lens";

/** Makes the worker run `fault` as soon as it has announced licm, as if that pass had a bug. */
async function breakLicm(page: Page, fault: string): Promise<void> {
  await page.context().route("**/assets/worker.js", async (route) => {
    const response = await route.fetch();
    const prelude = `{
      const post = self.postMessage.bind(self);
      self.postMessage = (json) => {
        post(json);
        if (typeof json === "string" && json.startsWith('{"Working"') && json.includes('"licm"')) { ${fault} }
      };
    }`;
    await route.fulfill({ response, body: `${prelude}\n${await response.text()}` });
  });
}

/** Lets the page's 15 seconds pass at once, when it hears that licm has begun. */
async function skipPatience(page: Page): Promise<void> {
  await page.clock.install();
  await page.addInitScript(() => {
    globalThis.Worker = class extends Worker {
      constructor(url: string, options?: WorkerOptions) {
        super(url, options);
        this.addEventListener("message", ({ data }) => /^{"Working".*"licm"/.test(data) && console.log("licm"));
      }
    };
  });
  void page.waitForEvent("console", (message) => message.text() === "licm").then(() => page.clock.runFor(16_000));
}

const FAULTS = [
  ["crashes", "throw new RangeError('stack overflow');", "The pass licm crashed: RangeError: stack overflow"],
  ["hangs", "for (;;);", "The pass licm did not finish"],
] as const;

for (const [kind, fault, message] of FAULTS) {
  test(`when a pass ${kind}, it is named and the earlier steps remain`, async ({ lens, page }) => {
    await breakLicm(page, fault);
    if (kind === "hangs") await skipPatience(page);
    await lens.open();
    await expect(page.getByRole("alert")).toContainText(message);
    await expect(lens.step("licm")).toHaveCount(0);
    await expect(lens.line("before", "%i.addr = alloca")).toHaveAttribute("data-change", "removed");
    await expect(lens.editor).toContainText("define void @sum");

    await lens.setPasses("mem2reg,loop-simplify");
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expect(lens.step("loop-simplify")).toBeVisible();
  });
}
