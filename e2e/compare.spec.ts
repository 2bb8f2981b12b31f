import { hoistable } from "./support/inputs";
import { expect, test } from "./support/lens";

test("compares two pipelines, and jumps to their first difference", async ({ lens, page, visit }) => {
  await lens.open();
  await page.getByRole("button", { name: "Compare" }).click();
  const bar = page.getByRole("region", { name: "Compare" });
  await expect(bar).toContainText("The two make the same changes");
  const rival = page.getByRole("combobox", { name: "Second pipeline" });
  await rival.fill("dce,mem2reg,loop-simplify");
  await rival.blur();
  await expect(bar).toContainText("The results differ.");

  await lens.goToStep("input");
  await page.getByRole("button", { name: "First difference" }).click();
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.panel).toContainText("Second pipeline, after loop-simplify");
  await expect(lens.line("before", "%factor = add")).toHaveAttribute("data-change", "moved");
  await expect(lens.line("after", "= phi")).toHaveAttribute("data-change", "same");

  const visitor = await visit(await lens.share());
  await expect(visitor.panel).toContainText("Second pipeline, after loop-simplify");
});

test("an operand that differs only in its number is a difference", async ({ lens }) => {
  const ir = "define i32 @f(ptr %0, i32 %1, i32 %2) {\nstore i32 %1, ptr %0\n%4 = load i32, ptr %0\n%5 = sub i32 %4, %2\nret i32 %5\n}";
  await lens.open({ ir, passes: "dce", view: { step: 1, compare: { passes: "early-cse" } } });
  await expect(lens.line("before", "%5 = sub i32 %4, %2")).toHaveAttribute("data-change", "changed");
  await expect(lens.line("after", "%5 = sub i32 %1, %2")).toHaveAttribute("data-change", "changed");
});

test("every tab sets the two pipelines side by side, with one selection", async ({ lens }) => {
  await lens.open({ ir: hoistable(), passes: "dce", view: { step: 1, compare: { passes: "licm" } } });
  await lens.line("before", "%square = mul").click();
  await expect(lens.line("after", "%square = mul")).toHaveClass(/is-selected/);
  for (const tab of ["CFG", "Alias sets", "MemorySSA", "Dominators", "Run", "Assembly"]) {
    await lens.goToTab(tab);
    await expect(lens.panel).toContainText(/First pipeline, after dce.*Second pipeline, after licm/s);
  }
});
