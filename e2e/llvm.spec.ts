// LLVM 22 as the engine. Its first start takes long, so each test covers much.

import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";

import { SCALE } from "./support/graphs";
import { hoistable } from "./support/inputs";
import { expect, fragment, type Lens, test } from "./support/lens";

const FIRST_RUN = { timeout: 200_000 };
const DOUBLING = "define i32 @f(i32 %x) {\n  %twice = mul i32 %x, 2\n  ret i32 %twice\n}\n";

test.slow();

function maker(lens: Lens): Locator {
  return lens.page.getByRole("region", { name: "Engine" });
}

test("the switch gives LLVM's steps with remarks, opinions and verdicts, and a link keeps it", async ({ lens, page, visit }) => {
  await lens.open(SCALE);
  await page.getByRole("combobox", { name: "Engine" }).selectOption("LLVM 22");
  await expect(maker(lens)).toContainText("LLVM 22 made these steps. The analyses drawn are ours.", FIRST_RUN);
  await lens.goToStep("licm");
  await expect(lens.line("after", "%k = load")).toHaveAttribute("data-change", "moved");
  await expect(lens.reasons).toContainText("hoisting load");
  await expect(lens.timeline.locator("[data-verdict]").last()).toHaveAttribute("data-verdict", "proved");
  await lens.goToTab("MemorySSA");
  await expect(lens.drawing).toContainText("MemoryPhi");

  await lens.passes.fill("licm,no-such-pass");
  await expect(page.getByRole("alert")).toContainText("no-such-pass");
  await lens.setPasses("loop-unroll");
  await page.getByRole("textbox", { name: "Flags for LLVM" }).fill("-unroll-count=4");
  await lens.goToTab("IR");
  await lens.goToStep("loop-unroll");
  await expect(lens.line("after", "%x.3 = load")).toBeVisible();
  await expect(maker(lens)).toContainText("cost model");

  const visitor = await visit("./");
  await visitor.page.goto(await lens.share());
  await expect(visitor.line("after", "%x.3 = load")).toBeVisible(FIRST_RUN);
});

test("a RUN line with a pass that we lack offers LLVM, and a crash in LLVM is a result", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(`; RUN: opt -passes=aggressive-instcombine,instcombine -S %s\n${DOUBLING}`);
  await page.getByRole("button", { name: "Run it with LLVM" }).first().click();
  await expect(lens.line("after", "shl i32 %x, 1")).toBeVisible(FIRST_RUN);

  await lens.setPasses("instcombine,trigger-crash-function");
  await expect(page.getByRole("alert")).toContainText("LLVM crashed in TriggerCrashFunctionPass");
  await lens.goToStep("instcombine");
  await expect(lens.line("after", "shl i32 %x, 1")).toBeVisible();
});

test("dropped bitcode becomes text, and a damaged file is named", async ({ lens, page }) => {
  // What llvm-as makes of DOUBLING, for x86-64 Linux.
  const bitcode = readFileSync("e2e/inputs/doubling.bc");
  await lens.open();
  await lens.drop("doubling.bc", bitcode);
  await expect(lens.editor).toContainText("%twice = mul i32 %x, 2", FIRST_RUN);
  await expect(lens.editor).toContainText('target triple = "x86_64-unknown-linux-gnu"');
  await lens.drop("cut.bc", bitcode.subarray(0, 64));
  await expect(page.getByRole("alert")).toContainText("cut.bc is LLVM bitcode that LLVM 22 cannot read");
  await expect(lens.editor).toContainText("%twice");
});

test("a download can be cancelled, and started again", async ({ lens, page, context }) => {
  await context.route("**/clang/**/*.packed", () => {});
  await page.goto(`./${fragment({ ir: hoistable(), passes: "licm", engine: "llvm" })}`);
  await maker(lens).getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("alert")).toContainText("Cancelled");
  await expect(lens.editor).toContainText("%square");
  await context.unrouteAll({ behavior: "ignoreErrors" });
  await page.getByRole("button", { name: "Run LLVM again" }).click();
  await expect(lens.line("after", "%square =")).toHaveAttribute("data-change", "moved", FIRST_RUN);
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("LLVM works offline after its first use", async ({ lens, page, context }) => {
    await page.goto(`./${fragment({ ir: DOUBLING, passes: "instcombine", engine: "llvm" })}`);
    await expect(lens.line("after", "shl i32 %x, 1")).toBeVisible(FIRST_RUN);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await context.setOffline(true);
    await page.reload();
    await lens.paste(DOUBLING.replace("%x, 2", "%x, 8"));
    await expect(lens.line("after", "shl i32 %x, 3")).toBeVisible(FIRST_RUN);
  });
});
