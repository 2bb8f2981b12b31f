// Each view can be read where it is used: on a projector, in a narrow frame, and while something is picked.

import type { Locator } from "@playwright/test";

import { violations } from "./support/axe";
import { openGraphs, SCALE, sidesOf, SMOOTH } from "./support/graphs";
import { hoistable } from "./support/inputs";
import { expect, fragment, test } from "./support/lens";
import { goToTab, TABS } from "./support/tabs";

/** The texts within `root` that are drawn less than `least` pixels high. */
function smallTexts(root: Locator, least: number): Promise<string[]> {
  return root.evaluate((root, least) => {
    const hasText = (element: Element): boolean => [...element.childNodes].some((it) => it instanceof Text && it.data.trim() !== "");
    const size = (element: Element): number =>
      parseFloat(getComputedStyle(element).fontSize) * (element instanceof SVGGraphicsElement ? (element.getScreenCTM()?.a ?? 1) : 1);
    const shown = [...root.querySelectorAll("*")].filter((it) => hasText(it) && it.checkVisibility({ visibilityProperty: true }));
    return shown.filter((it) => size(it) < least).map((it) => `${size(it)}px: ${it.outerHTML.slice(0, 80)}`);
  }, least);
}

test("the explanation of an alias pair takes no room from the graph", async ({ lens }) => {
  const { before } = await openGraphs(lens, SMOOTH, "alias-sets");
  const room = await before.scroller.boundingBox();
  await before.row("load %gain").click();
  await before.row("store %add").click();
  await expect(before.remark).toContainText(/Apart|Joined/);
  expect(await before.scroller.boundingBox()).toEqual(room);
  await expect(before.row("store %add")).toBeInViewport({ ratio: 0.9 });
});

test("Compare has the controls of the graphs, and the Dataflow tab", async ({ lens }) => {
  await lens.open({ ir: hoistable(), passes: "dce", view: { step: 1, tab: "cfg", compare: { passes: "licm" } } });
  await lens.panel.getByLabel("Text", { exact: true }).selectOption("full IR");
  for (const side of Object.values(sidesOf(lens))) await expect(side.picture).toContainText("mul i64 %k, %k");
  await expect(lens.panel.getByRole("button", { name: "Zoom in" })).toBeVisible();
  await goToTab(lens, "Dataflow");
  await expect(lens.panel.getByRole("table")).toContainText("%square");
});

test("a what-if shows its edit, and a double click makes it once", async ({ lens, page }) => {
  const others = Array.from({ length: 60 }, (_, index) => `declare void @other${index}()\n`).join("");
  const ir = others + SCALE.ir.replace("@scale(ptr noalias %scale", "@scale_every_element_of_the_array(ptr %scale");
  await lens.open({ ir, passes: "licm" });
  await lens.line("before", "%k = load").click();
  await lens.reasons.locator(".what-if").filter({ hasText: "%out were noalias" }).dblclick();
  await expect(lens.line("after", "%k = load")).toHaveAttribute("data-change", "moved");
  await expect(lens.editor).toContainText("(ptr %scale, ptr noalias %out,");
  await expect(lens.editor.getByText("%out", { exact: true }).first()).toBeInViewport({ ratio: 0.95 });
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByRole("button", { name: "Undo" })).toHaveCount(0);
  await expect(lens.editor).not.toContainText("noalias");
});

test("live ranges have level names, and a value has one colour on both sides", async ({ lens }) => {
  await lens.open({ ...SCALE, view: { tab: "assembly", assembly: { live_ranges: true } } });
  const bar = (side: string): Locator => lens.panel.locator(`[data-side="${side}"] .asm-stay`, { hasText: /^%out$/ }).first();
  const name = await bar("after").locator("span").boundingBox();
  expect(name?.width).toBeGreaterThan(1.5 * (name?.height ?? Infinity));
  await expect(bar("after")).toHaveCSS("background-color", await bar("before").evaluate((it) => getComputedStyle(it).backgroundColor));
  await expect(lens.panel.locator(".asm-lane-names span").last()).toBeInViewport();
});

test("Run shows more of a long buffer, and explains the notation of inputs", async ({ lens, page }) => {
  await lens.open({ ir: hoistable(), passes: "licm", view: { tab: "run" } });
  await page.getByRole("button", { name: "Notation" }).click();
  await expect(lens.panel).toContainText("A named buffer, in which the values repeat");
  expect(await violations(page, ".run-input")).toEqual([]);
  await page.getByRole("textbox", { name: "Input" }).fill("%a = 100 x i64 [0]\n%k = 3\n%n = 99");
  const memory = lens.panel.getByRole("group", { name: "Memory and output after" });
  await expect(memory.locator("td code")).toHaveCount(32);
  await memory.getByRole("button", { name: "Show more" }).press("Enter");
  await expect(memory.locator("td code")).toHaveText([...Array<string>(99).fill("9"), "0"]);
});

test("in presentation mode no text is under 14 pixels", async ({ lens, page }) => {
  await lens.open({ ...SMOOTH, view: { tab: "cfg", assembly: { live_ranges: true } } });
  await expect(sidesOf(lens).after.picture).toBeVisible();
  await page.keyboard.press("p");
  for (const tab of ["CFG", ...TABS]) {
    await goToTab(lens, tab);
    await expect.poll(() => smallTexts(page.locator("#app"), 14), tab).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), tab).toBe(1440);
  }
});

test("a narrow embed gives half of its height to the graphs", async ({ lens, page }) => {
  await page.setViewportSize({ width: 760, height: 600 });
  await page.goto(`./?embed${fragment({ ...SCALE, view: { tab: "cfg" } })}`);
  const { after } = sidesOf(lens);
  await expect(after.picture).toBeVisible();
  expect((await after.scroller.boundingBox())?.height).toBeGreaterThan(300);
  await expect(lens.why.getByRole("button", { name: "Why" })).toBeInViewport();
});

test("MemoryPhis have the numbers that opt gives them", async ({ lens }) => {
  const ir = `define void @f(ptr %p, i1 %c) {
entry: br label %outer
outer: br label %inner
inner: store i8 0, ptr %p
  br i1 %c, label %inner, label %latch
latch: br i1 %c, label %outer, label %exit
exit: ret void
}`;
  await lens.open({ ir, passes: "", view: { tab: "memoryssa" } });
  await expect(sidesOf(lens).after.node("2 = MemoryPhi")).toHaveAttribute("data-within", "%inner");
  await expect(sidesOf(lens).after.node("3 = MemoryPhi")).toHaveAttribute("data-within", "%outer");
});

test("the IR, a run and the backend's refusal name functions as their authors did", async ({ lens, page }) => {
  const ir = `declare i32 @personality(...)
define i32 @_ZN6shapes4areaEi(i32 %side) personality ptr @personality {
  invoke void @_ZN6shapes5checkEv() to label %done unwind label %failed
done:
  ret i32 %side
failed:
  %error = landingpad i8 cleanup
  resume i8 %error
}
declare void @_ZN6shapes5checkEv()`;
  await lens.open({ ir, passes: "dce" });
  for (const tab of ["Run", "Assembly", "IR"]) {
    await lens.goToTab(tab);
    await expect(lens.panel).toContainText("@shapes::area");
    await expect(lens.panel).not.toContainText("@_ZN");
  }
  await page.getByLabel("Metadata").check();
  await expect(lens.panel).toContainText("@_ZN6shapes4areaEi");
});
