import { FunctionSearch } from "./support/functions";
import { hoistable, input, loop } from "./support/inputs";
import { expect, test } from "./support/lens";

test("opens on an example with a move, a refusal and its blocker", async ({ lens }) => {
  await lens.open();
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.line("after", "%factor = add")).toHaveAttribute("data-change", "moved");
  await expect(lens.line("after", "store i32 %new")).toHaveClass(/is-selected/);
  await expect(lens.line("after", "%x = load")).toHaveClass(/is-blocker/);
});

test("draws a bar beside the lines of a loop", async ({ lens }) => {
  await lens.open();
  await expect(lens.line("after", "%term = mul")).toHaveCSS("background-size", /^[1-9][\d.]*px 100%$/);
  await expect(lens.line("after", "%any = icmp")).toHaveCSS("background-size", "0px 100%");
});

test("follows clang's output for a nested loop through licm and a link", async ({ lens, page, visit }) => {
  await lens.open();
  await lens.paste(input("nest.ll"));
  await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue("scale");
  await lens.goToStep("input");
  await page.keyboard.press("ArrowRight");
  await lens.arrivedAt("mem2reg");
  await expect(lens.line("before", "%rows.addr = alloca")).toHaveAttribute("data-change", "removed");
  await expect(lens.line("after", "= phi").first()).toHaveAttribute("data-change", "added");
  await page.keyboard.press("ArrowRight");
  await lens.arrivedAt("licm");

  const load = lens.line("after", "load i32, ptr %factor");
  await expect(load).toHaveAttribute("data-change", "moved");
  await expect(lens.drawing.getByText("moved to %entry")).toBeVisible();
  await load.click();
  await expect(lens.line("before", "load i32, ptr %factor")).toHaveClass(/is-selected/);
  await expect(lens.line("after", "%mul2 = mul")).toHaveClass(/is-user/);
  await expect(lens.reasons).toContainText("C line 6");

  const selected = lens.drawing.locator(".is-selected").filter({ hasText: "%factor" }).first();
  for (const [tab, text] of [["CFG", /preheader/i], ["Alias sets", /%arrayidx/], ["MemorySSA", /MemoryPhi/]] as const) {
    await lens.goToTab(tab);
    await expect(lens.drawing).toContainText(text);
    await expect(selected).toBeVisible();
  }

  const visitor = await visit(await lens.share());
  await expect(visitor.page.getByRole("tab", { name: "MemorySSA" })).toHaveAttribute("aria-selected", "true");
  await expect(visitor.currentStep).toContainText("licm");
  await expect(visitor.drawing.locator(".is-selected").filter({ hasText: "%factor" }).first()).toBeVisible();
  await expect(visitor.passes).toHaveValue("mem2reg,licm");
});

test("an unnamed value keeps its number", async ({ lens }) => {
  const ir = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %0, 3\n  ret i32 %3\n}\n";
  await lens.open({ ir, passes: "dce" });
  await expect(lens.line("before", "%2 = add")).toHaveAttribute("data-change", "removed");
  await expect(lens.line("after", "%3 = mul")).toHaveAttribute("data-change", "same");
});

test("updates as you type, and keeps the last result while the text is broken", async ({ lens, page }) => {
  await lens.open({ ir: hoistable() + hoistable("g"), passes: "licm" });
  await lens.editor.getByText("%square").first().click();
  await page.keyboard.press("End");
  await page.keyboard.type("\n%extra = add i64 %k,");
  await expect(page.locator(".source-problem")).toContainText(/line \d+, column \d+/);
  await expect(page.locator(".cm-lintRange-error, .cm-lintPoint-error")).toBeVisible();
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");

  await page.getByRole("combobox", { name: "Function" }).selectOption("g");
  await expect(lens.line("after", "define")).toContainText("@g");
  await page.getByRole("combobox", { name: "Function" }).selectOption("f");
  await lens.editor.focus();
  await page.keyboard.type(" 7");
  await expect(lens.line("before", "%extra = add i64 %k, 7")).toBeVisible();
  await expect(page.locator(".source-problem")).toBeEmpty();
});

test("completes pass names, and names a pass that does not exist", async ({ lens, page }) => {
  await lens.open({ ir: hoistable(), passes: "" });
  await lens.passes.click();
  await expect(page.getByRole("option", { name: /^mem2reg \w+/ })).toBeVisible();
  await page.keyboard.type("dce,lic");
  await expect(page.getByRole("alert")).toContainText("there is no pass lic");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(lens.passes).toHaveValue("dce,licm");
  await expect(lens.currentStep).toContainText("licm");
  await lens.setPasses("newgvn");
  await expect(page.getByRole("alert")).toContainText(/newgvn.*nearest.*gvn/);
});

test("folds quiet steps, and shows repeated passes and module passes", async ({ lens }) => {
  const ir = `${hoistable()}define void @caller(ptr %a) {\n  call void @f(ptr %a, i64 2, i64 %x)\n  ret void\n}\n`;
  await lens.open({ ir: ir.replace("(ptr %a) {", "(ptr %a, i64 %x) {"), passes: "mem2reg,dce,inline,licm,dce", view: { function: "caller" } });
  await expect(lens.step("dce")).toHaveCount(0);
  await lens.goToStep("inline");
  await expect(lens.line("before", "call void @f")).toHaveAttribute("data-change", "removed");
  await lens.timeline.getByRole("button", { name: "2 unchanged" }).click();
  await expect(lens.step("dce")).toHaveCount(2);
});

test("folds debug and TBAA metadata away until asked", async ({ lens, page }) => {
  await lens.open({ ir: input("nest.ll"), passes: "mem2reg" });
  const store = lens.line("after", "store i32 %mul2");
  await expect(store).not.toContainText("!");
  await page.getByRole("checkbox", { name: "Metadata" }).check();
  await expect(store).toContainText(/!dbg.*!tbaa/);
});

test("says that optnone functions were skipped, and optimizes them on request", async ({ lens, page }) => {
  await lens.open({ ir: hoistable().replace(") {", ") noinline optnone {"), passes: "licm" });
  await expect(page.getByRole("alert")).toContainText("skipped 1 function marked optnone");
  await page.getByRole("button", { name: "Optimize anyway" }).click();
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
});

test("browses a module of 100,000 lines, and folds a huge function around the selection", async ({ lens, page }) => {
  const filler = (count: number, tag: string) =>
    Array.from({ length: count }, (_, at) => `  store volatile i64 ${at}, ptr %a ; ${tag}`).join("\n");
  const body = (count: number) => `${filler(count, "before")}\n  %square = mul i64 %k, %k\n  store i64 %square, ptr %a`;
  const small = Array.from({ length: 1000 }, (_, at) => loop(`f${at}`, "ptr %a, i64 %k", body(80)));
  const ir = small.join("") + hoistable("huge").replace("entry:", `entry:\n${filler(8000, "entry")}`);
  expect(ir.split("\n").length).toBeGreaterThan(100_000);
  await lens.open();
  await lens.paste(ir);
  for (const name of ["f999", "f500", "huge"]) {
    await new FunctionSearch(lens).choose(name);
    await expect(page.getByRole("button", { name: `@${name}` })).toBeVisible();
    await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
  }
  await expect(lens.line("after", "%again = icmp")).toBeVisible();
  expect(await lens.drawing.locator(".row").count()).toBeLessThan(300);
  await lens.line("after", "%p = getelementptr").click();
  await lens.panel.getByRole("button", { name: /lines folded/ }).first().click();
  await expect(lens.line("after", "store volatile i64 7800,")).toBeAttached();
});

test("the timeline and the panes take a keystroke's result together", async ({ lens, page }) => {
  await lens.open({ ir: hoistable(), passes: "licm" });
  await expect(lens.line("after", "%square = mul")).toBeVisible();
  const drawn = await lens.panel.evaluateHandle((panel) => {
    const texts: string[] = [];
    const note = (): unknown => panel.ariaBusy === "false" && texts.push(panel.querySelector(".is-shown")?.textContent ?? "");
    new MutationObserver(note).observe(panel, { attributeFilter: ["aria-busy"] });
    return texts;
  });
  await lens.editor.getByText("%square").first().dblclick();
  await page.keyboard.press("End");
  await page.keyboard.insertText("\n%cube = mul i64 %square, %k");
  await expect(lens.line("before", "%cube = mul")).toBeVisible();
  expect(await drawn.jsonValue()).toEqual([expect.stringContaining("%cube = mul")]);
});

test("workers of one build share its code, and the reader of lessons waits for one", async ({ lens, page }) => {
  const fetched: string[] = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await lens.open();
  await expect(lens.timeline.locator('[data-verdict="pending"]')).toHaveCount(0);
  await lens.goToTab("Assembly");
  await expect(lens.panel.locator(".asm-line").first()).toBeVisible();
  expect(page.workers()).toHaveLength(3);
  expect(fetched.filter((url) => /(tools|lessons)_bg/.test(url))).toEqual([expect.stringContaining("tools_bg")]);
});
