import type { Page } from "@playwright/test";

import { hoistable } from "./support/inputs";
import { expect, Lens, test } from "./support/lens";

async function openDraft(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByRole("button", { name: new RegExp(`^@${name} `) }).click();
}

async function isSaved(page: Page, name: string): Promise<void> {
  const titles = () =>
    new Promise<string>((resolve) => {
      const opening = indexedDB.open("passlens");
      opening.onsuccess = () => {
        const all = opening.result.transaction("summaries").objectStore("summaries").getAll();
        all.onsuccess = () => resolve(JSON.stringify(all.result));
      };
    });
  await expect.poll(() => page.evaluate(titles)).toContain(`"@${name} `);
}

test("a draft survives a reload, a link and a lesson", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(hoistable("mine"));
  await lens.goToTab("CFG");
  await page.reload();
  await expect(lens.editor).toContainText("@mine");
  await expect(page.getByRole("tab", { name: "CFG" })).toHaveAttribute("aria-selected", "true");

  await lens.open({ ir: hoistable("theirs"), passes: "licm" });
  await expect(lens.editor).toContainText("@theirs");
  await lens.paste(hoistable("edited"));
  await page.reload();
  await expect(lens.editor).toContainText("@edited");

  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /^3? ?Hoisting Loop/ }).click();
  await expect(lens.editor).toContainText("@fill");
  await openDraft(page, "mine");
  await expect(lens.editor).toContainText("@mine");
});

test("two tabs that edit one draft both keep their work", async ({ lens, page, context }) => {
  await lens.open();
  await lens.paste(hoistable("common"));
  await isSaved(page, "common");
  const other = new Lens(await context.newPage());
  await other.open();
  await expect(other.editor).toContainText("@common");
  await other.paste(hoistable("second"));
  await isSaved(other.page, "second");

  await page.bringToFront();
  await lens.paste(hoistable("first"));
  await isSaved(page, "first");
  await Promise.all([page.reload(), other.page.reload()]);
  await expect(lens.editor).toContainText("@first");
  await expect(other.editor).toContainText("@second");
});

test("full storage is reported, and saving resumes when there is room", async ({ lens, page }) => {
  await lens.open();
  const browser = await page.context().newCDPSession(page);
  const origin = new URL(page.url()).origin;
  await browser.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await lens.paste(hoistable("mine"));
  await expect(page.getByRole("alert")).toContainText("does not fit");
  await browser.send("Storage.overrideQuotaForOrigin", { origin });
  await lens.setPasses("licm");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await isSaved(page, "mine");
});

test("blocked storage is reported, and leaving asks first", async ({ lens, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get }, indexedDB: { get } });
  });
  await lens.open();
  await lens.paste(hoistable("mine"));
  await expect(page.getByRole("alert")).toContainText("blocks storage");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).accept();
});

test("a draft too large for local storage is kept", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(hoistable("large") + `; ${"x".repeat(98)}\n`.repeat(80_000));
  await isSaved(page, "large");
  await page.reload();
  await expect(lens.line("after", "define")).toContainText("@large");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("Back returns to the work that a link or a lesson replaced, and Forward to those", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(hoistable("mine"));
  await lens.open({ ir: hoistable("theirs"), passes: "licm" });
  await expect(lens.editor).toContainText("@theirs");
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /^3? ?Hoisting Loop/ }).click();
  await expect(lens.editor).toContainText("@fill");

  for (const [go, name] of [["goBack", "theirs"], ["goBack", "mine"], ["goForward", "theirs"], ["goForward", "fill"]] as const) {
    await page[go]();
    await expect(lens.editor).toContainText(`@${name}`);
  }
  await expect(page.getByRole("region", { name: "Lesson" })).toBeVisible();
});
