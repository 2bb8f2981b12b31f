// What a new user pastes and types first.

import { hoistable } from "./support/inputs";
import { expect, test } from "./support/lens";

const FIRST_COMPILE = { timeout: 100_000 };

/** With the marks of plain `clang -O0`. */
const SQUARES = `define i32 @sum(i32 %x) noinline optnone {
  %r = call i32 @square(i32 %x)
  ret i32 %r
}
define i32 @square(i32 %x) noinline optnone {
  %product = mul i32 %x, %x
  ret i32 %product
}`;

test("Optimize anyway also inlines what clang -O0 marks noinline", async ({ lens, page }) => {
  await lens.open({ ir: SQUARES, passes: "inline" });
  await page.getByRole("button", { name: "Optimize anyway" }).click();
  await lens.goToStep("inline");
  await expect(lens.line("after", "= mul i32 %x, %x")).toHaveAttribute("data-change", "added");
});

test("noinline on every function is respected, with a way to inline anyway that a link keeps", async ({ lens, page, visit }) => {
  await lens.open({ ir: SQUARES.replaceAll(" optnone", ""), passes: "inline" });
  await expect(page.getByRole("alert")).toContainText("Every function is marked noinline");
  await expect(lens.line("after", "call i32 @square")).toBeVisible();
  await page.getByRole("button", { name: "Inline anyway" }).click();
  await expect(lens.reasons).toContainText("you chose to ignore that");
  const visitor = await visit(await lens.share());
  await expect(visitor.line("after", "= mul i32 %x, %x")).toHaveAttribute("data-change", "added");
});

test("the pipeline field takes -passes= and a whole opt command, and corrects a slip", async ({ lens, page }) => {
  await lens.open({ ir: hoistable(), passes: "dce" });
  const command = "opt -S -passes='mem2reg,licm' in.ll -o out.ll";
  await lens.passes.clear();
  await lens.passes.pressSequentially(command);
  await expect(lens.passes).toHaveValue(command);
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
  await lens.passes.blur();
  await expect(lens.passes).toHaveValue("mem2reg,licm");
  await expect(page.getByRole("alert")).toHaveCount(0);

  await lens.setPasses("-passes=lcim");
  await expect(page.getByRole("alert")).toContainText("did you mean licm?");
  await lens.setPasses("opt -passes=licm -licm-max-num-uses-traversed=1");
  await expect(page.getByRole("alert")).toContainText("only when the engine is LLVM 22");
});

test("unused static functions are kept, and the starter's advice is valid C++", async ({ lens, page }) => {
  test.slow();
  await lens.open();
  const editor = page.getByRole("textbox", { name: "C source" });
  const language = (name: string) => page.getByRole("group", { name: "Language" }).getByRole("button", { name, exact: true });
  await language("C++").click();
  const parameter = /`(.*)`/.exec((await editor.textContent()) ?? "")?.[1];
  await lens.paste(`static int first(${parameter}) { return *sum; }`, editor);
  await expect(lens.line("after", /define internal.*first.*noalias/)).toBeVisible(FIRST_COMPILE);

  await lens.paste("#include <cstdlib>\nstatic int size(int x) { return std::abs(x); }", editor);
  await expect(lens.line("after", /define internal.*@size/)).toBeVisible(FIRST_COMPILE);

  await language("C").click();
  await lens.paste("#include <stdlib.h>\nstatic int span(int x) { return abs(x); }", editor);
  await expect(lens.line("after", /define internal.*@span/)).toBeVisible(FIRST_COMPILE);
});

test("the command for one of LLVM's steps has the flags of the run", async ({ lens, page }) => {
  test.slow();
  await lens.open({ ir: hoistable(), passes: "loop-unroll", engine: "llvm", flags: "-unroll-count=4" });
  await lens.goToStep("loop-unroll");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: /command/i }).click();
  await expect(page.getByRole("dialog")).toContainText("opt -passes='loop-unroll' '-unroll-count=4' -S before.ll");
});
