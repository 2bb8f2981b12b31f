import { expect, test } from "./support/lens";

test("compares two pipelines, and jumps to their first difference", async ({ lens, page, visit }) => {
  await lens.open();
  await page.getByRole("button", { name: "Compare" }).click();
  await expect(lens.panel).toContainText("The two make the same changes");
  const rival = page.getByRole("combobox", { name: "Second pipeline" });
  await rival.fill("dce,mem2reg,loop-simplify");
  await rival.blur();
  await expect(lens.panel).toContainText("The results differ.");

  await lens.goToStep("input");
  await page.getByRole("button", { name: "First difference" }).click();
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.panel).toContainText("Second pipeline, after loop-simplify");
  await expect(lens.line("before", "%factor = add")).toHaveAttribute("data-change", "moved");
  await expect(lens.line("after", "= phi")).toHaveAttribute("data-change", "same");

  const visitor = await visit(await lens.share());
  await expect(visitor.panel).toContainText("Second pipeline, after loop-simplify");
});
