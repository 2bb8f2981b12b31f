// Moving about in the graphs, and taking them elsewhere.

import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";
import { instance } from "@viz-js/viz";

import { violations } from "./support/axe";
import { boxOf, openGraphs, SCALE, type Side, SMOOTH } from "./support/graphs";
import { expect, type Lens, test } from "./support/lens";

/** Where a block is in its graph, whatever the camera does. */
function placeOf(side: Side, title: string): Promise<string | null> {
  return side.node(title).getAttribute("transform");
}

/** Records, from now on, the text of each row that slides. */
async function watchSlides(lens: Lens): Promise<() => Promise<string[]>> {
  const slid = await lens.page.evaluateHandle(() => {
    const [texts, animate] = [[] as string[], Element.prototype.animate];
    Element.prototype.animate = function (frames, timing) {
      if (frames && "translate" in frames) texts.push(this.querySelector(".code")?.textContent ?? "");
      return animate.call(this, frames, timing);
    };
    return texts;
  });
  return () => slid.jsonValue();
}

async function save(lens: Lens, name: string): Promise<{ fileName: string; contents: Buffer }> {
  await lens.panel.getByRole("button", { name: "Save graph" }).click();
  const [download] = await Promise.all([lens.page.waitForEvent("download"), lens.page.getByRole("button", { name }).click()]);
  return { fileName: download.suggestedFilename(), contents: readFileSync(await download.path()) };
}

function tool(lens: Lens, name: string): Locator {
  return lens.panel.getByRole("button", { name });
}

test("both sides pan, zoom and fit in step", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SMOOTH, "cfg");
  const readable = await after.textSize();
  await tool(lens, "Zoom in").click();
  await tool(lens, "Zoom in").click();
  for (const side of [before, after]) expect(await side.textSize()).toBeCloseTo(readable * 1.25 ** 2, 1);

  const [{ x, y }, [, top = 0]] = [await boxOf(before.scroller), await after.scroll()];
  await lens.page.mouse.move(x + 200, y + 200);
  await lens.page.mouse.down();
  await lens.page.mouse.move(x + 200, y + 120, { steps: 3 });
  await lens.page.mouse.up();
  expect((await after.scroll())[1]).toBeCloseTo(top + 80, -1);
  await expect(lens.drawing.locator("svg.graph .is-selected")).toHaveCount(0);
  await lens.page.mouse.wheel(0, 100);
  await expect.poll(async () => (await after.scroll())[1]).toBeCloseTo(top + 180, -1);

  await tool(lens, "Fit").click();
  for (const side of [before, after]) await expect(side.picture).toBeInViewport({ ratio: 1 });
  await tool(lens, "Fit").click();
  expect(await after.textSize()).toBeCloseTo(readable, 1);
});

test("a hoisted load slides while blocks stay put", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SCALE, "cfg", { step: 0 });
  const slid = await watchSlides(lens);
  await lens.goToStep("licm");
  await expect.poll(slid).toContain("%k = load %scale");
  for (const block of ["%entry", "%loop", "%done"]) expect(await placeOf(after, block)).toBe(await placeOf(before, block));
});

test("nothing slides when reduced motion is asked for", async ({ lens }) => {
  await lens.page.emulateMedia({ reducedMotion: "reduce" });
  const { after } = await openGraphs(lens, SCALE, "cfg", { step: 0 });
  const slid = await watchSlides(lens);
  await lens.goToStep("licm");
  await expect(after.row("%k = load")).toHaveAttribute("data-change", "moved");
  expect(await slid()).toEqual([]);
});

test("the graphs follow a pass one decision at a time", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SCALE, "cfg");
  const place = await placeOf(after, "%loop");
  // The new preheader is only scaffolding, so the first step is the move.
  await lens.why.getByRole("button", { name: "Step through" }).click();
  await expect(lens.why).toContainText("Decision 1 of");
  await expect(before.nodeWith("%k = load")).toHaveAttribute("data-title", "%loop");
  await expect(after.nodeWith("%k = load")).toHaveAttribute("data-title", "%loop.preheader");
  expect(await placeOf(after, "%loop")).toBe(place);

  await lens.why.getByRole("button", { name: /more decision/ }).click();
  await lens.why.getByRole("button", { name: /gets a preheader/ }).click();
  await expect(after.node("%loop.preheader").locator(".graph-title")).toHaveAttribute("data-change", "added");
  await expect(after.nodeWith("%k = load")).toHaveAttribute("data-title", "%loop");

  await lens.goToTab("MemorySSA");
  await expect(after.nodeWith("%k = load")).toHaveAttribute("data-within", "%loop");
  await lens.why.getByRole("button", { name: /%k is hoisted/ }).click();
  await expect(after.row("%k = load")).toHaveAttribute("data-change", "moved");
  await expect(before.nodeWith("%k = load")).toHaveAttribute("data-within", "%loop");
  await expect(after.nodeWith("%k = load")).toHaveAttribute("data-within", "%loop.preheader");
});

test("going back to a step needs no new answer from the worker", async ({ lens }) => {
  const { after } = await openGraphs(lens, SMOOTH, "cfg", { step: 1 });
  await lens.goToStep("licm");
  await expect(after.row("%mul = mul")).toHaveAttribute("data-change", "moved");
  for (const worker of lens.page.workers()) await worker.evaluate(() => void (self.onmessage = null));
  await lens.goToStep("mem2reg");
  await expect(after.row("%r.0 = phi")).toHaveAttribute("data-change", "added");
});

test("a huge function opens on the loop around the selection, and its folds lead on", async ({ lens }) => {
  const loop = (at: number): string => `b${at}:\n  store i32 ${at}, ptr %p\n  br i1 %c, label %b${at}, label %b${at + 1}\n`;
  const loops = Array.from({ length: 2000 }, (_, at) => loop(at)).join("");
  const ir = `define void @f(ptr %p, i1 %c) {\nentry:\n  br label %b0\n${loops}b2000:\n  ret void\n}`;
  const { after } = await openGraphs(lens, { ir, passes: "verify" }, "cfg", { step: 1, selection: { inst: 2001 } });
  await expect(after.row("store 1000, %p")).toBeInViewport();
  await expect(after.root).toContainText("Showing 3 of 2002 blocks, around the loop %b1000. At most 120 nodes");
  await after.node("999 later blocks").click();
  await expect(after.group("loop %b1002")).toBeAttached();
  await expect(after.root).toContainText("around the loop %b1002");
});

test("the graphs work by keyboard", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SCALE, "cfg");
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await lens.page.keyboard.press(key);
  };
  await after.scroller.focus();
  await press("ArrowDown", "ArrowDown");
  await expect(before.row("%any = icmp")).toHaveClass(/is-selected/);
  const size = await after.textSize();
  await press("+", "+", "+");
  expect(await before.textSize()).toBeGreaterThan(size * 1.9);
  const [left = 0] = await before.scroll();
  await press("d");
  expect((await before.scroll())[0]).toBeGreaterThan(left);
  await press("ArrowLeft");
  await lens.arrivedAt("input");
  await press("ArrowRight");
  await lens.arrivedAt("licm");

  await lens.goToTab("Alias sets");
  await after.scroller.focus();
  await press("ArrowDown", "Enter", "ArrowDown", "ArrowDown");
  await expect(after.remark).toContainText("Apart: %scale and %out do not alias");
});

test("a graph is saved as standalone SVG, PNG and DOT", async ({ lens, browser }) => {
  await openGraphs(lens, SCALE, "cfg");
  const svg = await save(lens, "after licm as SVG");
  expect(svg.fileName).toBe("cfg-of-scale-after-licm.svg");
  expect(svg.contents.toString()).not.toMatch(/var\(|light-dark|color\(|url\("(?!data:)/);
  const viewer = await browser.newPage();
  await viewer.goto(`data:image/svg+xml;base64,${svg.contents.toString("base64")}`);
  const moved = viewer.locator('[data-change="moved"]');
  await expect(moved.locator("text").last()).toHaveText("%k = load %scale");
  await expect(moved.locator("rect")).toHaveCSS("fill", "rgb(255, 243, 207)");
  const width = Number(await viewer.locator("svg").getAttribute("width"));
  await viewer.close();

  const png = (await save(lens, "after licm as PNG")).contents;
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2 * width]);

  const graphviz = await instance();
  const shown = { CFG: "%any = icmp", "Alias sets": "may alias", MemorySSA: "1 = MemoryDef(2)", Dominators: "DF %loop" };
  for (const [tab, text] of Object.entries(shown)) {
    await lens.goToTab(tab);
    await expect(lens.panel).toContainText(text);
    const dot = (await save(lens, "before licm as DOT")).contents.toString();
    expect(graphviz.renderString(dot, { format: "svg" })).toContain(text);
  }
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds no fault in the graph tabs in the ${colorScheme} theme`, async ({ lens }) => {
    await lens.page.emulateMedia({ colorScheme });
    const { after } = await openGraphs(lens, SCALE, "cfg", { graphs: { overlay: "frequency" } });
    await after.row("store %new").click();
    for (const tab of ["CFG", "Alias sets", "MemorySSA", "Dominators"]) {
      await lens.goToTab(tab);
      await expect(after.remark).toBeVisible();
      expect(await violations(lens.page, "[role=tabpanel]")).toEqual([]);
    }
  });
}

test("on a phone the sides are stacked and readable", async ({ lens }) => {
  await lens.page.setViewportSize({ width: 390, height: 844 });
  const { before, after } = await openGraphs(lens, SCALE, "cfg");
  const [upper, lower] = [await boxOf(before.scroller), await boxOf(after.scroller)];
  expect(lower.y).toBeGreaterThanOrEqual(upper.y + upper.height);
  expect(lower.width).toBeGreaterThan(360);
  expect(await after.textSize()).toBeGreaterThan(10.9);
  expect(await lens.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
});
