// Finding one's place in real code.

import type { Locator } from "@playwright/test";

import { violations } from "./support/axe";
import { FunctionSearch } from "./support/functions";
import { boxOf, sidesOf } from "./support/graphs";
import { compiled } from "./support/inputs";
import { expect, type Lens, test } from "./support/lens";

/** Opens a program as if the user had also chosen "Optimize anyway". */
async function open(lens: Lens, name: string, view: Record<string, unknown> = {}): Promise<void> {
  const work = { ir: compiled(name), passes: "mem2reg,licm", ignore_optnone: true, view };
  await lens.open(work);
}

function decision(lens: Lens, text: string | RegExp): Locator {
  return lens.reasons.locator(".decision > h3 > button").filter({ hasText: text });
}

function outline(lens: Lens): Locator {
  return lens.page.getByRole("button", { name: "Outline" });
}

/** Clipped by every pane around it, so more than merely drawn. */
async function expectInSight(part: Locator): Promise<void> {
  await expect(part).toBeInViewport({ ratio: 0.95 });
}

/** A file, the function to search for, and a loop with a load that is blocked. */
const PATHS = [
  ["matmul.c", null, "%22", "%53"],
  ["switch.c", null, "%884", "%890"],
  ["containers.cpp", "interp", "%282", "%288"],
  ["words.rs", "merge_down", "%bb1", "%self1"],
] as const;

for (const [file, wanted, header, load] of PATHS) {
  test(`within five actions, a blocked load of ${file} and its reason are on screen`, async ({ lens, page }) => {
    await lens.open();
    const picker = new FunctionSearch(lens);
    const blocked = decision(lens, `the load ${load} is not hoisted out of loop ${header}`);
    const actions = [() => lens.paste(compiled(file))];
    if (file !== "words.rs") actions.push(() => page.getByRole("button", { name: "Optimize anyway" }).click());
    if (wanted) {
      const entry = picker.names.filter({ hasText: wanted }).first();
      actions.push(() => picker.button.click());
      // The user's own functions need no search.
      if (file === "words.rs") actions.push(() => page.keyboard.type(wanted));
      actions.push(() => expectInSight(entry).then(() => entry.click()));
    }
    actions.push(() => expectInSight(blocked).then(() => blocked.click()));
    expect(actions.length).toBeLessThanOrEqual(5);
    for (const action of actions) await action().then(() => lens.settled());

    const reason = lens.reasons.locator('[aria-current] [data-outcome="no"]').first();
    await expect(reason).toContainText(/may (read and )?write/);
    await expectInSight(reason);
    for (const side of ["before", "after"] as const) await expectInSight(lens.line(side, `${load} = load`));
    await lens.goToTab("CFG");
    for (const side of Object.values(sidesOf(lens))) {
      await expectInSight(side.row(`${load} = load`));
      expect(await side.textSize()).toBeGreaterThan(10.9);
    }
  });
}

test("a small input has no outline, map, search or filter", async ({ lens, page }) => {
  await lens.open();
  await lens.goToTab("CFG");
  await expect(sidesOf(lens).after.picture).toBeVisible();
  await expect(outline(lens).or(page.getByRole("searchbox")).or(page.locator(".graph-minimap, .why-cause"))).toHaveCount(0);
});

test("functions are demangled, the user's come first, and a search finds the rest", async ({ lens, page }) => {
  await open(lens, "containers.cpp");
  const picker = new FunctionSearch(lens);
  await expect(picker.button).toHaveText("total");
  await expect(lens.reasons).toContainText("__gnu_cxx::operator!=");
  await expect(lens.reasons).not.toContainText("_ZN");
  await picker.button.click();
  await expect(picker.names.nth(3)).toHaveText(/^std::/);
  expect((await picker.names.allTextContents()).slice(0, 3)).toEqual(["total", "srt", "interp"]);
  expect(await violations(page, ".function-picker")).toEqual([]);

  await picker.root.getByRole("checkbox", { name: "Only those that licm changes" }).check();
  await expect(picker.names.filter({ hasText: "interp" })).toBeVisible();
  await expect(picker.names.filter({ hasText: "srt" })).toHaveCount(0);
  await picker.root.getByRole("checkbox").uncheck();
  await picker.field.fill("VECTOR push_back");
  await expect(picker.names.first()).toHaveText("std::vector<…>::push_back");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(picker.button).toHaveText("std::vector<…>::push_back");
});

test("a Rust module opens on its own function, with its cold paths folded", async ({ lens, page }) => {
  await open(lens, "words.rs", { tab: "cfg" });
  const { after } = sidesOf(lens);
  await expect(new FunctionSearch(lens).button).toHaveText("words::count");
  await expect(after.nodeWith("cold blocks")).toBeAttached();
  await expect(after.picture.locator("text.code").filter({ hasText: /landingpad|_ZN/ })).toHaveCount(0);
  await page.getByRole("combobox", { name: "Side paths" }).selectOption("shown");
  await expect(after.row("landingpad").first()).toBeAttached();
});

test("a wide switch has one case open, or all of them in a column", async ({ lens, page }) => {
  await open(lens, "switch.c", { tab: "cfg" });
  const { after } = sidesOf(lens);
  await outline(lens).click();
  await page.keyboard.type("case 4");
  await page.getByRole("button", { name: /^case 4 / }).click();
  await expectInSight(after.row(/icmp sgt %\d+, 4/));
  await after.row(/^\W*5: /).click();
  await expectInSight(after.row(/mul %\d+, 5/));
  for (const paths of ["folded", "shown"]) {
    await page.getByRole("combobox", { name: "Side paths" }).selectOption(paths);
    for (const tab of ["Dominators", "MemorySSA", "CFG"]) {
      await lens.goToTab(tab);
      await expect(after.root).toContainText(paths === "folded" ? "blocks are folded" : "Showing");
      expect((await boxOf(after.picture)).width, `${tab}, ${paths}`).toBeLessThan(900);
    }
  }
});

test("the outline goes to a loop and folds it, and a link keeps the fold and the filter", async ({ lens, page, visit }) => {
  await open(lens, "matmul.c", { tab: "cfg" });
  const { before, after } = sidesOf(lens);
  await lens.why.getByRole("searchbox").fill("load");
  await outline(lens).click();
  await expect(page.locator(".landmark code")).toHaveText(["loop %12", "loop %17, inside %12", "loop %22, inside %17"]);
  expect(await violations(page, ".tab-bar")).toEqual([]);
  await page.getByRole("button", { name: "Fold loop %22" }).click();
  for (const side of [before, after]) await expectInSight(side.nodeWith("loop %22: "));
  await expect(after.row("%53 = load")).toHaveCount(0);

  const visitor = await visit(await lens.share());
  await expect(visitor.why.getByRole("searchbox")).toHaveValue("load");
  await sidesOf(visitor).after.nodeWith("loop %22: ").click();
  await expect(sidesOf(visitor).after.row("%53 = load")).toBeAttached();
});

test("a click on the minimap moves both sides", async ({ lens }) => {
  await open(lens, "switch.c", { tab: "cfg" });
  const map = lens.drawing.locator(".graph-minimap .map-node").last();
  const { x, y, width, height } = await boxOf(map);
  await lens.page.mouse.click(x + width / 2, y + height / 2);
  for (const side of Object.values(sidesOf(lens))) await expectInSight(side.row("ret "));
});

for (const file of ["switch.c", "matmul.c", "words.rs"]) {
  test(`each decision about ${file} brings its instruction into sight on both sides`, async ({ lens }) => {
    await open(lens, file);
    const choices = decision(lens, /is (not )?hoisted/);
    await expect(choices.first()).toBeVisible();
    const headlines = (await choices.allTextContents()).filter((text) => !text.includes("call"));
    expect(headlines.length).toBeGreaterThan(1);
    for (const tab of ["IR", "CFG"]) {
      await lens.goToTab(tab);
      for (const headline of [...headlines.slice(0, 3), ...headlines.slice(-3)]) {
        await decision(lens, headline).click();
        const text = `${/%[\w.]+/.exec(headline)?.[0]} = `;
        for (const side of ["before", "after"] as const) {
          await expectInSight(tab === "IR" ? lens.line(side, text) : sidesOf(lens)[side].row(text));
        }
      }
    }
  });
}

test("choosing the open decision again goes back to its instruction", async ({ lens, page }) => {
  // So low that even the IR of one loop must be scrolled.
  await page.setViewportSize({ width: 1440, height: 560 });
  await open(lens, "switch.c");
  const load = "%890 = load";
  const views = {
    IR: [lens.panel.locator(".listing"), lens.line("after", load)],
    CFG: [sidesOf(lens).after.scroller, sidesOf(lens).after.row(load)],
    Assembly: [lens.panel.locator(".asm-frame").last(), lens.panel.locator('[data-side="after"] .asm-line.is-selected').first()],
  } as const;
  await decision(lens, "the load %890").click();
  for (const [tab, [pane, part]] of Object.entries(views)) {
    await lens.goToTab(tab);
    await expectInSight(part);
    await pane.evaluate((it) => it.scrollTo(0, 2 * it.scrollTop + it.clientHeight > it.scrollHeight ? 0 : it.scrollHeight));
    await expect(part).not.toBeInViewport();
    await decision(lens, "the load %890").click();
    await expectInSight(part);
  }
});

test("a remark that opens under a graph leaves the selection in sight", async ({ lens }) => {
  await open(lens, "matmul.c", { tab: "cfg", graphs: { overlay: "evolution" } });
  const { after } = sidesOf(lens);
  await expect(after.row("%51 = sext")).toContainText("sext(%0)");
  await after.row("%34 = gep").click();
  await expect(after.remark).toContainText("each iteration adds");
  await expectInSight(after.row("%34 = gep"));
});

test("a function of C++ fits its pane, opens on a run that ends, and has its callees by name", async ({ lens }) => {
  await open(lens, "containers.cpp", { tab: "cfg" });
  const { after } = sidesOf(lens);
  await expect(after.picture).toBeVisible();
  expect((await boxOf(after.picture)).width).toBeLessThan((await boxOf(after.scroller)).width);
  await lens.goToTab("Run");
  await expect(lens.panel.locator(".run-outcome > p")).toHaveText([/^It returns/, /^It returns/]);
  await lens.goToTab("Assembly");
  await expect(lens.panel.locator(".asm-line").filter({ hasText: /call\s+std::vector<…>::begin/ }).first()).toHaveAttribute("title", /_ZNKSt6vector/);
});

test("the alias sets of Rust fit their pane, and Run says why no input ends", async ({ lens }) => {
  await open(lens, "words.rs", { tab: "alias-sets" });
  const { after } = sidesOf(lens);
  await expect(after.picture).toBeVisible();
  expect((await boxOf(after.picture)).width).toBeLessThan((await boxOf(after.scroller)).width);
  await lens.goToTab("Run");
  await expect(lens.panel.locator(".run-finding")).toContainText(/runs to its end on none of \d+ generated inputs. It calls code that is not in this module/);
});

test("Why goes by loop and by blocker, and can be filtered", async ({ lens, page }) => {
  await open(lens, "switch.c");
  await expect(lens.reasons.locator(".why-place").first()).toHaveText("loop %884, inside %14");
  await expect(lens.reasons.locator(".why-cause").first()).toHaveText("Blocked by the store to %897");
  await expect(decision(lens, "the load")).toHaveCount(4);
  expect(await violations(page, ".why")).toEqual([]);
  await lens.reasons.getByRole("button", { name: /more like this/ }).click();
  await expect(decision(lens, "the load")).toHaveCount(35);
  await lens.why.getByRole("searchbox").fill("load %115");
  await expect(decision(lens, "")).toHaveText([/the load %115/]);
  await lens.why.getByRole("searchbox").fill("no such thing");
  await expect(lens.reasons).toContainText("No decision has these words.");
});
