import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";

import { violations } from "./support/axe";
import { expect, type Lens, test } from "./support/lens";
import { passlens } from "./support/programs";

/** A loop that mixes in `count` invariant values from memory. Its operations alternate, so none can be regrouped. */
function product(count: number): string {
  const terms = Array.from({ length: count }, (_, at) =>
    [
      `  %p${at} = getelementptr i64, ptr %factors, i64 ${at}`,
      `  %k${at} = load i64, ptr %p${at}`,
      `  %s${at + 1} = ${at % 2 ? "xor" : "mul"} i64 %s${at}, %k${at}`,
    ].join("\n"),
  );
  return `define i64 @product(ptr %factors, i64 %limit) {
entry:
  br label %loop
loop:
  %s0 = phi i64 [ 1, %entry ], [ %s${count}, %loop ]
${terms.join("\n")}
  %more = icmp ult i64 %s${count}, %limit
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %s${count}
}
`;
}

async function openAfterLicm(lens: Lens, ir: string): Promise<void> {
  await lens.open({ ir, passes: "licm" });
  await lens.goToStep("licm");
  await lens.goToTab("Assembly");
}

function side(lens: Lens, name: "before" | "after"): Locator {
  return lens.panel.locator(`.asm-side[data-side="${name}"]`);
}

test("a load leaves the loop, and selecting it selects its IR", async ({ lens }) => {
  await openAfterLicm(lens, product(1));
  const load = (name: "before" | "after"): Locator => side(lens, name).locator('.asm-line[data-role="load"]');
  await expect(load("before")).toHaveAttribute("data-depth", "1");
  await expect(load("after")).toHaveAttribute("data-depth", "0");
  await expect(load("after")).toContainText(/movq\s+\(%rdi\), %r/);
  await expect(side(lens, "before")).toContainText(/In loops: \d instructions, 1 load/);
  await expect(side(lens, "after")).toContainText(/In loops: \d instructions, 0 loads/);

  await load("after").click();
  await expect(load("before")).toHaveClass(/is-selected/);
  await lens.page.keyboard.press("ArrowDown");
  await expect(load("after")).not.toHaveClass(/is-selected/);
  await lens.page.keyboard.press("ArrowUp");
  await expect(load("after")).toHaveClass(/is-selected/);
  await lens.goToTab("IR");
  await expect(lens.line("after", "%k0 = load")).toHaveClass(/is-selected/);
});

test("the syntax and the stage can be switched, and a link keeps them", async ({ lens, visit }) => {
  await openAfterLicm(lens, product(1));
  await lens.page.getByRole("button", { name: "Intel" }).click();
  await expect(side(lens, "after")).toContainText("qword ptr [rdi]");
  await lens.page.getByLabel("Before allocation").check();
  await expect(side(lens, "after")).toContainText("qword ptr [v1]");
  await expect(side(await visit(await lens.share()), "after")).toContainText("qword ptr [v1]");
});

test("hoisting too much costs spills, which the live ranges show", async ({ lens }) => {
  await openAfterLicm(lens, product(18));
  await expect(side(lens, "after").locator(".asm-summary")).toContainText(/\d+ reloads/);
  await expect(side(lens, "before").locator(".asm-tag", { hasText: /spill|reload/ })).toHaveCount(0);
  await lens.page.getByLabel("Live ranges").check();
  const spilled = side(lens, "after").locator(".asm-lane.is-slot .asm-stay").first();
  await spilled.click();
  await expect(spilled).toHaveClass(/is-selected/);
  await expect(side(lens, "after").locator('.asm-line[data-role="spill"].is-selected')).toHaveCount(1);
  for (const colorScheme of ["light", "dark"] as const) {
    await lens.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    expect(await violations(lens.page, "[role=tabpanel]")).toEqual([]);
  }
});

test("a long function is drawn as it is scrolled", async ({ lens }) => {
  await lens.open({ ir: product(1500), passes: "" });
  await lens.goToTab("Assembly");
  const frame = lens.panel.getByRole("group", { name: "Assembly after the step" });
  await expect(frame).toContainText("%k0 = load");
  expect(await frame.locator(".asm-line").count()).toBeLessThan(500);
  await frame.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(frame.locator(".asm-line").last()).toContainText("ret");
});

test("what cannot be compiled is named", async ({ lens }) => {
  await lens.open({ ir: "define bfloat @same(bfloat %x) {\n  ret bfloat %x\n}\n", passes: "" });
  await lens.goToTab("Assembly");
  await expect(lens.panel).toContainText("in @same: the x86-64 backend cannot compile the type bfloat");
});

test("the browser's assembly is the native one, byte for byte", async ({ lens }) => {
  test.slow();
  const programs = ["abi", "control", "frames", "globals"].map((name) => `core/x86/tests/backend/programs/${name}.ll`);
  for (const [index, ir] of [product(400), ...programs.map((path) => readFileSync(path, "utf8"))].entries()) {
    const intel = index % 2 === 1;
    await lens.page.goto("about:blank");
    await lens.open({ ir, passes: "licm", view: { tab: "assembly", step: 1, assembly: { intel } } });
    const saved = lens.page.waitForEvent("download");
    await lens.page.getByRole("button", { name: "Save module.s" }).click();
    const native = passlens(["asm", "-passes=licm", ...(intel ? ["--intel"] : [])], ir);
    expect(readFileSync(await (await saved).path(), "utf8")).toBe(native);
  }
});

test("an instruction that updates memory counts as a load and a store", async ({ lens }) => {
  await lens.open();
  await lens.goToTab("Assembly");
  await expect(side(lens, "before").locator(".asm-summary")).toContainText("2 loads, 1 store");
  await expect(side(lens, "after").locator(".asm-summary")).toContainText("1 load, 1 store");
});
