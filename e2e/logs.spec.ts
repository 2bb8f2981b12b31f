// Logs of the user's own LLVM, and pairs of modules.

import { createHash } from "node:crypto";

import { expect, test } from "./support/lens";

function module(body: string): string {
  return `; ModuleID = 'bug.ll'\ndefine i32 @half(i32 %x) {\n${body}\n  ret i32 %r\n}\n`;
}

const START = module("  %same = add i32 %x, 0\n  %r = sdiv i32 %same, 2");
const TIDY = module("  %r = sdiv i32 %x, 2");
const WRONG = module("  %r = ashr i32 %x, 1");
const dump = (pass: string, ir: string): string => `*** IR Dump After ${pass} on half ***\n${ir}`;
const LOG = `*** IR Dump At Start ***\n${START}${dump("InstSimplifyPass", TIDY)}${dump("ShiftPass", WRONG)}`;

test("a pasted log is a timeline, whose first bad pass is found and reported", async ({ lens, page, visit }) => {
  await lens.open();
  await lens.paste(LOG.replaceAll("\n", "\r\n"));
  await expect(page.getByRole("region", { name: "Engine" })).toContainText("Your log");
  await lens.goToStep("instsimplify");
  await expect(lens.line("before", "%same = add")).toHaveAttribute("data-change", "removed");

  await page.getByRole("button", { name: "Find the first bad pass" }).click();
  await lens.arrivedAt("ShiftPass");
  await expect(page.getByRole("tab", { name: "Run", exact: true })).toHaveAttribute("aria-selected", "true");
  await expect(lens.panel).toContainText(/counterexample/i);

  await page.getByRole("button", { name: "Report" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Copy" }).click();
  const report = await lens.clipboard();
  for (const part of ["pass: ShiftPass", "%r = sdiv i32 %x, 2", "opt -passes='ShiftPass'", "before the pass: it returns"]) {
    expect(report).toContain(part);
  }
  const reader = await visit(/\(<(.*)>\)/.exec(report)?.[1] ?? "");
  await expect(reader.panel).toContainText(/counterexample/i);
});

test("one step of a long log is shared as a pair", async ({ lens, page, visit }) => {
  const filler = (seed: number): string => `; ${createHash("sha512").update(String(seed)).digest("hex")}\n`;
  await lens.open();
  await lens.paste(LOG + Array.from({ length: 100 }, (_, seed) => filler(seed)).join(""));
  await lens.goToStep("instsimplify");
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Copy a link with only this step of @half" }).click();
  const reader = await visit(await lens.clipboard());
  await expect(reader.line("before", "%same = add")).toHaveAttribute("data-change", "removed");
  await expect(reader.currentStep).toContainText("instsimplify");
  await expect(reader.editor).not.toContainText("ashr");
});

test("a log that is cut off opens up to there", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(LOG.slice(0, -25));
  await expect(page.getByText(/cut off/).first()).toBeVisible();
  await expect(lens.step("instsimplify")).toBeVisible();
  await expect(lens.step("ShiftPass")).toHaveCount(0);
});

test("@src and @tgt are one step", async ({ lens }) => {
  const body = (text: string, name: string): string => text.replace(/.*\n/, "").replace("@half", name);
  await lens.open();
  await lens.paste(body(TIDY, "@src") + body(WRONG, "@tgt"));
  await expect(lens.line("after", "ashr")).toBeVisible();
  await expect(lens.timeline.locator("[data-verdict]")).toHaveAttribute("data-verdict", "counterexample");
});

test("two modules are one step, pasted or opened", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(START + TIDY);
  await expect(lens.line("before", "%same = add")).toHaveAttribute("data-change", "removed");
  await expect(lens.timeline.locator("[data-verdict]")).toHaveAttribute("data-verdict", "proved");

  await page.getByRole("button", { name: "Open", exact: true }).click();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: /^A file/ }).click();
  const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await (await chooser).setFiles([file("after.ll", WRONG), file("before.ll", TIDY)]);
  await expect(lens.line("after", "ashr")).toBeVisible();
});
