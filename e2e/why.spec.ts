import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";

import { expect, type Lens, test } from "./support/lens";

function lessonIr(name: string): string {
  return readFileSync(`static/lessons/${name}.toml`, "utf8").split("ir = '''\n")[1]?.split("'''")[0] ?? "";
}

function checks(lens: Lens, outcome: "yes" | "no"): Locator {
  return lens.reasons.locator(`[data-outcome="${outcome}"]`);
}

/** For each kind of code motion: a function and line that move, and a function and line that do not, and why. */
const CASES = [
  ["08-thread-local", "licm", ["private", "store i32 %new"], ["shared", "store i32 %new"], /race with another thread/],
  ["09-speculation", "licm", ["tag", "%thread = call"], ["tag", "%part = call"], /speculatable/],
  ["10-first-iteration", "licm", ["nonempty", "%w = load"], ["any", "%w = load"], /%fail|%check/],
  ["11-sinking", "sink-invariant-load", ["kept", "%value = load"], ["freed", "%value = load"], /@free/],
  ["12-gvn-hoist", "gvn-hoist", ["arms", "%y1 = add"], ["arms", "%z2 = load"], /store to %s/],
] as const;

for (const [lesson, passes, made, refused, evidence] of CASES) {
  test(`explains a move and a refusal: ${lesson}`, async ({ lens, page }) => {
    await lens.open({ ir: lessonIr(lesson), passes, view: { function: made[0], step: 1 } });
    await expect(lens.line("before", made[1])).toHaveAttribute("data-change", /moved|removed/);
    await lens.line("before", made[1]).click();
    await expect(lens.reasons.locator("[aria-current]")).toContainText(/^done/);
    await expect(checks(lens, "yes").first()).toBeVisible();

    await page.getByRole("combobox", { name: "Function" }).selectOption(refused[0]);
    await expect(lens.line("after", "define")).toContainText(`@${refused[0]}`);
    await expect(lens.line("after", refused[1])).toHaveAttribute("data-change", /same|changed/);
    await lens.line("after", refused[1]).click();
    await expect(checks(lens, "no").filter({ hasText: evidence }).first()).toBeVisible();
  });
}

test("a blocker is pointed out in every view, and the reason stays open", async ({ lens }) => {
  await lens.open();
  await lens.why.getByRole("button", { name: "Show the blocker" }).first().click();
  for (const tab of ["IR", "CFG", "Alias sets", "MemorySSA", "Run", "Assembly"]) {
    await lens.goToTab(tab);
    await expect(lens.panel.locator(".is-blocker.is-spotlight:visible", { hasText: "%x = load" }), tab).toHaveCount(2);
    await expect(checks(lens, "no").first()).toContainText("%x");
  }
});

test("steps through a pass one decision at a time", async ({ lens, page }) => {
  await lens.open({ ir: lessonIr("03-hoisting"), passes: "licm" });
  const moved = lens.drawing.locator('[data-side="after"][data-change="moved"]');
  await expect(moved).toContainText(["%sum = add", "%scaled = mul"]);
  await lens.why.getByRole("button", { name: "Step through" }).click();
  await expect(moved).toHaveText([/%sum = add/]);
  await page.keyboard.press("Shift+ArrowRight");
  await expect(moved).toHaveText([/%scaled = mul/]);
  await expect(lens.why).toContainText("Decision 2 of");
  await lens.why.getByRole("button", { name: "Whole pass" }).click();
  await expect(moved).toHaveCount(2);
});

test("a what-if edits the text, lifts the refusal, and can be undone", async ({ lens, page }) => {
  await lens.open();
  await lens.why.getByRole("button", { name: "What if %sum were noalias?" }).first().click();
  await expect(lens.editor).toContainText("@sum(ptr noalias %sum, ptr %a,");
  await expect(lens.line("before", "store i32 %new")).toHaveAttribute("data-change", "removed");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(lens.editor).toContainText("@sum(ptr %sum, ptr %a,");
  await expect(lens.line("before", "store i32 %new")).toHaveAttribute("data-change", "same");
});

test("a what-if can put another pass first", async ({ lens }) => {
  await lens.open({ ir: lessonIr("04-rotation"), passes: "mem2reg,simplifycfg,licm", view: { step: 3 } });
  await lens.line("after", "load i32, ptr %step").click();
  await lens.why.getByRole("button", { name: "What if loop-rotate ran first?" }).click();
  await expect(lens.passes).toHaveValue("mem2reg,simplifycfg,loop-rotate,licm");
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.line("after", "load i32, ptr %step")).toHaveAttribute("data-change", "moved");
});

test("mem2reg explains a phi by its frontier, and sccp by the value of each edge", async ({ lens }) => {
  const ir = `define i32 @f(i1 %c) {
entry:
  %slot = alloca i32
  store i32 2, ptr %slot
  br i1 %c, label %set, label %join
set:
  %two = add i32 1, 1
  store i32 %two, ptr %slot
  br label %join
join:
  %x = load i32, ptr %slot
  ret i32 %x
}`;
  await lens.open({ ir, passes: "mem2reg,sccp", view: { step: 1 } });
  await lens.line("after", "= phi").click();
  await expect(lens.reasons.locator("[aria-current]")).toContainText(/frontier.*%set|%set.*frontier/);
  await lens.goToStep("sccp");
  await expect(lens.reasons.locator("[aria-current]")).toContainText(/%slot.0 is always 2.*from %set.*%two is 2/);
});

test("the open reason is whole in sight, with the buttons that come later", async ({ lens }) => {
  await lens.open();
  for (const step of ["licm", "mem2reg", "licm"]) await lens.goToStep(step);
  await expect(lens.reasons.getByRole("button", { name: /What if/ })).toHaveCount(2);
  await expect(lens.reasons.getByRole("button", { name: "Do it anyway" })).toBeInViewport({ ratio: 1 });
});

test("an unnamed value has the same number in the editor, on both sides and in Why", async ({ lens }) => {
  const ir = `define void @f(ptr %0, i32 %1, i1 %2) {
  br label %4
4:
  %5 = add i32 %1, 5
  %6 = mul i32 %1, 3
  store volatile i32 %6, ptr %0
  br i1 %2, label %4, label %7
7:
  ret void
}`;
  await lens.open({ ir, passes: "dce,licm" });
  await lens.line("after", "%6 = mul").click();
  await expect(lens.line("before", "%6 = mul")).toHaveClass(/is-selected/);
  await expect(lens.reasons.locator("[aria-current] h3")).toContainText("%6");
});

test("a reason about code from a header names the header", async ({ lens }) => {
  const ir = `define void @f(ptr %p, ptr %q, i1 %c) !dbg !3 {
entry:
  br label %loop
loop:
  %size = load i32, ptr %p, !dbg !DILocation(line: 4, scope: !4, inlinedAt: !DILocation(line: 2, scope: !3))
  store volatile i32 %size, ptr %q, !dbg !DILocation(line: 3, scope: !3)
  br i1 %c, label %loop, label %done
done:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "input.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "size", file: !DIFile(filename: "./box.h", directory: "/"), spFlags: DISPFlagDefinition, unit: !0)`;
  await lens.open({ ir, passes: "licm" });
  await lens.line("after", "%size = load").click();
  await expect(lens.reasons).toContainText("From box.h:4");
  await expect(lens.reasons.getByRole("button", { name: /C line/ })).toHaveCount(0);
});
