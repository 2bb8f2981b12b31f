// The user's own version of an after side.

import { hoistable } from "./support/inputs";
import { expect, type Lens, test } from "./support/lens";

const HELPER = "@scale = global i64 3\ndefine i64 @helper() {\n  %v = load i64, ptr @scale\n  ret i64 %v\n}\n";
const FUNCTION = hoistable().replace("ret void", "%h = call i64 @helper()\n  store i64 %h, ptr %a\n  ret void");
const SQUARE = "  %square = mul i64 %k, %k\n";
const HOISTED = FUNCTION.replace(SQUARE, "").replace("entry:\n", `entry:\n${SQUARE}`);

const editorOf = (lens: Lens) => lens.panel.getByRole("textbox", { name: "Your version" });
const verdictOf = (lens: Lens) => lens.panel.locator(".verdict-line");
const versionsOf = (lens: Lens) => lens.page.getByRole("group", { name: "After side" });

async function write(lens: Lens, text: string): Promise<void> {
  await lens.open({ ir: HELPER + FUNCTION, passes: "sroa,dce", view: { function: "f", step: 2 } });
  await lens.panel.getByRole("button", { name: "Edit and check" }).click();
  await expect(editorOf(lens)).toContainText("define void @f");
  await lens.paste(text, editorOf(lens));
}

test("the function alone is checked, and an error in it is placed", async ({ lens }) => {
  await write(lens, HOISTED);
  await expect(verdictOf(lens)).toHaveAttribute("data-verdict", "proved");
  await lens.paste(HOISTED.replace("mul", "add"), editorOf(lens));
  await expect(verdictOf(lens)).toContainText("Counterexample");
  await expect(lens.timeline.locator('[data-verdict="counterexample"]')).toBeVisible();
  await lens.panel.getByRole("button", { name: "Counts on the CFG" }).click();
  await expect(lens.drawing.locator('.graph-side[data-side="after"]')).toContainText(/\d×.*square = add/);
  await lens.panel.getByRole("button", { name: "Edit the after side" }).click();
  await lens.paste(HOISTED.replace("mul", "times"), editorOf(lens));
  await expect(verdictOf(lens)).toContainText("line 3");
  await versionsOf(lens).getByRole("button", { name: "Discard" }).click();
  await expect(verdictOf(lens)).toContainText("Proved for all inputs");
  await lens.page.getByRole("button", { name: "Undo" }).click();
  await expect(editorOf(lens)).toContainText("times");
});

test("every tab and the exports show it, and the pass's own is one click away", async ({ lens, page }) => {
  await write(lens, HOISTED);
  for (const tab of ["CFG", "Alias sets", "MemorySSA", "Dominators", "Assembly", "IR"]) {
    await lens.goToTab(tab);
    await expect(lens.panel).toContainText("Your version");
  }
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
  await page.getByRole("button", { name: "Export" }).click();
  await page.getByRole("button", { name: "An @src/@tgt pair" }).click();
  await expect(page.getByRole("dialog")).toContainText(/@tgt[^\n]*\nentry:\n {2}%square/);
  await page.keyboard.press("Escape");
  await versionsOf(lens).getByRole("button", { name: "dce" }).click();
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "same");
});

test("it is in the draft and the link, and outlasts other work being opened", async ({ lens, page, visit }) => {
  await write(lens, `; mine\n${HOISTED}`);
  await page.reload();
  await expect(editorOf(lens)).toContainText("; mine");
  await expect(editorOf(await visit(await lens.share()))).toContainText("; mine");
  await lens.open({ ir: hoistable("other"), passes: "licm" });
  await expect(lens.editor).toContainText("@other");
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByRole("button", { name: /^@f · sroa,dce/ }).click();
  await expect(editorOf(lens)).toContainText("; mine");
});

test("it stays with its pass when the pipeline changes", async ({ lens, page }) => {
  await write(lens, `; mine\n${HOISTED}`);
  await lens.setPasses("sroa,licm");
  await expect(page.getByText(/Your version of @f after dce is kept/)).toBeVisible();
  await expect(lens.timeline).not.toContainText("yours");
  await lens.setPasses("dce,sroa,licm");
  await expect(lens.step("dce")).toContainText("yours");
  await lens.goToStep("dce");
  await expect(editorOf(lens)).toContainText("; mine");
});

test("it is judged again when the input changes", async ({ lens }) => {
  await write(lens, HOISTED);
  await expect(verdictOf(lens)).toHaveAttribute("data-verdict", "proved");
  await lens.paste(HELPER + FUNCTION.replace("mul", "add"));
  await expect(verdictOf(lens)).toHaveAttribute("data-verdict", "counterexample");
  await expect(editorOf(lens)).toContainText("mul");
});
