// What the four graph tabs show.

import { openGraphs, SCALE, sidesOf, SMOOTH } from "./support/graphs";
import { expect, test } from "./support/lens";

test("clang's output for a nested loop is explored in every tab and shared", async ({ lens, visit }) => {
  await lens.open();
  await lens.paste(SMOOTH.ir);
  await lens.setPasses(SMOOTH.passes);
  await lens.goToStep("licm");
  await expect(lens.line("after", "%mul = mul nsw")).toHaveAttribute("data-change", "moved");
  await lens.line("after", "%mul = mul nsw").click();

  const { before, after } = sidesOf(lens);
  await lens.goToTab("CFG");
  await expect(before.nodeWith("%mul = mul")).toHaveAttribute("data-title", "%for.body4");
  await expect(after.nodeWith("%mul = mul")).toHaveAttribute("data-title", "%for.body");
  await expect(after.row("%mul = mul")).toHaveAttribute("data-change", "moved");
  for (const side of [before, after]) await expect(side.row("%mul = mul")).toHaveClass(/is-selected/);
  await expect(after.group("loop %for.cond1")).toHaveAttribute("data-within", "loop %for.cond");
  await expect(after.node("%for.body").locator(".graph-tag")).toHaveText(["preheader"]);
  await expect(after.node("%for.inc").locator(".graph-tag")).toHaveText(["latch"]);
  await expect(after.node("%for.cond.cleanup3").locator(".graph-tag")).toHaveText(["exit"]);
  await expect(after.edge("%for.cond1", "%for.body4").locator("text")).toHaveText("T");
  await expect(after.edge("%for.cond1", "%for.cond.cleanup3").locator("text")).toHaveText("F");
  await expect(after.edge("%for.inc", "%for.cond1")).toHaveClass(/is-back/);
  expect(await after.root.locator(".graph-node").count()).toBeGreaterThanOrEqual(10);
  expect(await after.textSize()).toBeGreaterThan(10.9);

  await lens.goToTab("MemorySSA");
  await expect(before.nodeWith("store %add")).toHaveAttribute("data-title", "1 = MemoryDef(2)");
  await expect(before.nodeWith("load %gain")).toHaveAttribute("data-title", "MemoryUse(liveOnEntry)");
  await expect(before.node("2 = MemoryPhi")).toHaveAttribute("data-within", "%for.cond1");
  await expect(before.edge("1 = MemoryDef(2)", "2 = MemoryPhi")).toHaveClass(/is-back/);

  await lens.goToTab("Alias sets");
  await lens.panel.getByLabel("Sets of", { exact: true }).selectOption({ index: 2 });
  await expect(before.node("%gain, 4 bytes")).toHaveAttribute("data-within", "may alias, ref");
  await expect(before.nodeWith("store %add")).toHaveAttribute("data-within", "must alias, mod/ref");
  await before.row("load %gain").click();
  await before.row("store %add").click();
  await expect(before.remark).toContainText(/Apart: %gain and %arrayidx\d+ do not alias.*%out/);

  const visitor = await visit(await lens.share());
  await expect(visitor.page.getByRole("tab", { selected: true })).toHaveText("Alias sets");
  await expect(visitor.currentStep).toContainText("licm");
  await expect(sidesOf(visitor).before.row("store %add")).toHaveClass(/is-selected/);
  for (const side of ["before", "after"] as const) {
    await expect(sidesOf(visitor)[side].root).toHaveText((await sidesOf(lens)[side].root.textContent()) ?? "?");
  }
});

test("a selection marks operands, users and blockers in every graph, on both sides", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SCALE, "cfg");
  await after.row("%term =").click();
  for (const side of [before, after]) {
    await expect(side.row("%k = load")).toHaveClass(/is-operand/);
    await expect(side.row("%new = add")).toHaveClass(/is-user/);
  }
  await after.row("store %new").click();
  for (const tab of ["CFG", "Alias sets", "MemorySSA"]) {
    await lens.goToTab(tab);
    for (const side of [before, after]) {
      await expect(side.row("store %new")).toHaveClass(/is-selected/);
      await expect(side.row("%x = load")).toHaveClass(/is-blocker/);
      await expect(side.row("%x = load").locator(".graph-badge")).toBeVisible();
    }
  }
});

test("the CFG shows added and removed code, and writes it briefly or in full", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SMOOTH, "cfg", { step: 1 });
  await expect(before.row("%r = alloca")).toHaveAttribute("data-change", "removed");
  await expect(after.row("%r.0 = phi").locator(".sign")).toHaveText("+");
  await expect(after.row("%cmp = icmp").locator(".code")).toHaveText("%cmp = icmp slt %r.0, %rows");
  await lens.panel.getByLabel("Text").selectOption("full IR");
  await expect(after.row("%cmp = icmp").locator(".code")).toHaveText("%cmp = icmp slt i32 %r.0, %rows");
  await lens.panel.getByLabel("Text").selectOption("names only");
  await expect(after.root.locator(".graph-row")).toHaveCount(0);
  await expect(after.node("%if.then")).toBeAttached();
});

test("two members of an alias set tell the rule that joined them", async ({ lens }) => {
  const { after } = await openGraphs(lens, SCALE, "alias-sets");
  await expect(after.edge("%p, 4 bytes", "%out, 4 bytes").locator("text")).toHaveText("may");
  await after.node("%p, 4 bytes").locator(".graph-title").click();
  await expect(after.remark).toHaveText("Pick another member to compare with %p.");
  await after.node("%out, 4 bytes").locator(".graph-title").click();
  await expect(after.remark).toContainText("Joined: %p and %out may alias, since nothing shows that %a and %out");
});

test("a MemoryUse shows the walk to its clobber", async ({ lens }) => {
  const { before, after } = await openGraphs(lens, SCALE, "memoryssa");
  await expect(before.edge("liveOnEntry", "MemoryUse(liveOnEntry)")).toBeAttached();
  await before.row("%k = load").click();
  await expect(before.remark).toContainText("The clobber of the load %k is liveOnEntry");
  await expect(before.remark.getByRole("listitem").nth(1)).toContainText("the store to %out does not interfere");
  await expect(before.badge("1 = MemoryDef(2)")).toHaveText("2. passed");
  await expect(after.remark.getByRole("listitem")).toHaveCount(1);
  await before.row("%x = load").click();
  await expect(before.badge("2 = MemoryPhi")).toHaveText("1. clobber");
  await lens.panel.getByLabel("A use names").selectOption("the nearest def");
  await expect(before.nodeWith("%k = load")).toHaveAttribute("data-title", "MemoryUse(2)");
});

test("the dominator trees show parents and frontiers", async ({ lens }) => {
  const { after } = await openGraphs(lens, SMOOTH, "dominators");
  await expect(after.edge("%for.body4", "%if.end")).toBeAttached();
  await after.node("%if.then").locator(".graph-title").click();
  await expect(after.remark).toContainText("Its dominance frontier is %if.end");
  await expect(after.badge("%for.body4")).toHaveText("idom");
  await lens.panel.getByLabel("Tree", { exact: true }).selectOption("post-dominators");
  await expect(after.edge("%if.end", "%for.body4")).toBeAttached();
  await expect(after.remark).toContainText("Its frontier is %for.body4");
});

test("the CFG can be overlaid with must-execute and frequency", async ({ lens }) => {
  const { after } = await openGraphs(lens, SMOOTH, "cfg");
  await lens.panel.getByLabel("Overlay").selectOption("must execute");
  await expect(after.row("%cmp2 = icmp").locator(".graph-note")).toHaveText("✓");
  await expect(after.row("load %gain").locator(".graph-note")).toHaveText("?");
  await after.row("load %gain").click();
  await expect(after.remark).toContainText("In loop %for.cond1 it may not");
  await lens.panel.getByLabel("Overlay").selectOption("frequency");
  await expect(after.node("%entry").locator(".graph-note")).toHaveText("×1");
  await expect(after.node("%for.cond").locator(".graph-note")).toHaveText("×32");
  await expect(after.edge("%for.cond", "%for.body").locator("text")).toHaveText("T 97%");
});

test("a user's names stay text", async ({ lens }) => {
  const ir = 'define void @f() {\n"<b>&</b>":\n  ret void\n}';
  const { after } = await openGraphs(lens, { ir, passes: "verify" }, "cfg");
  await expect(after.root.locator(".graph-title .name")).toHaveText('%"<b>&</b>"');
});

for (const tab of ["MemorySSA", "Dominators"]) {
  test(`badges leave the arrowheads of ${tab} in sight`, async ({ lens }) => {
    await lens.open();
    await lens.goToTab(tab);
    await expect(lens.drawing.locator("[data-side=after] [data-badge-of]").first()).toBeVisible();
    const boxes = (selector: string): Promise<DOMRect[]> =>
      lens.drawing.locator(selector).evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
    const [badges, arrows] = [await boxes("[data-badge-of] .pill"), await boxes(".arrow")];
    const covers = (a: DOMRect, b: DOMRect): boolean => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(arrows.length).toBeGreaterThan(0);
    expect(arrows.filter((arrow) => badges.some((badge) => covers(badge, arrow)))).toEqual([]);
  });
}
