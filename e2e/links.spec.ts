import { randomBytes } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";

import { hoistable } from "./support/inputs";
import { expect, fragment, test } from "./support/lens";

const work = { ir: hoistable("linked"), passes: "licm" };

test("a link spells out the default pipeline, and keeps the function, step and selection", async ({ lens, page, visit }) => {
  await lens.open({ ir: hoistable("one") + hoistable("two"), passes: "default" });
  await page.getByRole("combobox", { name: "Function" }).selectOption("two");
  await lens.goToStep("input");
  await lens.line("after", "%p = getelementptr").click();
  const visitor = await visit(await lens.share());
  await expect(visitor.passes).toHaveValue(/licm/);
  await expect(visitor.currentStep).toHaveText("input");
  await expect(visitor.line("after", "define")).toContainText("@two");
  await expect(visitor.line("after", "%p = getelementptr")).toHaveClass(/is-selected/);
});

test("a link names its step and its line by their text, and says when one is gone", async ({ lens, page }) => {
  await lens.open({ ...work, passes: "licm,licm" });
  await lens.line("after", "%p = getelementptr").click();
  const link = JSON.parse(inflateSync(Buffer.from((await lens.share()).split("#v1.")[1] ?? "", "base64url")).toString());
  expect(link.at).toEqual({ step: "licm", selection: "%p = getelementptr i64, ptr %a, i64 %i" });
  expect(link.view.selection).toBeUndefined();
  const reopen = async (input: object) => {
    await page.goto(`./#v1.${deflateSync(JSON.stringify({ ...link, document: { input } })).toString("base64url")}`);
  };

  await reopen({ ir: work.ir.replace("entry:", "entry:\n%first = add i64 %k, 1"), passes: "sroa,licm" });
  await expect(lens.line("after", "%first")).toBeVisible();
  await expect(lens.currentStep).toContainText("licm");
  await expect(lens.line("after", "%p = getelementptr")).toHaveClass(/is-selected/);
  await reopen({ ir: work.ir.replace("i64, ptr %a", "i32, ptr %a"), passes: "licm" });
  await expect(page.getByRole("alert")).toContainText("no longer exists: the line %p = getelementptr i64");
  await expect(lens.drawing.locator(".is-selected")).toHaveCount(0);
});

test("a cut-off or newer link is explained", async ({ lens, page }) => {
  await page.goto(`./${fragment(work).slice(0, -20)}`);
  await expect(page.getByRole("alert")).toContainText("cut off");
  await expect(lens.editor).toContainText("@sum");
  await page.goto("./#v2.abc");
  await expect(page.getByRole("alert")).toContainText("newer passlens");
});

test("a link that points at what does not exist still opens", async ({ lens }) => {
  const view = { function: "missing", step: 99, decision: 99, selection: { inst: 4294967295 }, spotlight: { block: 77 } };
  await lens.open({ ...work, view });
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
});

test("markup in a link stays text, and inline scripts are refused", async ({ lens, page }) => {
  const name = "<img src=x onerror=alert(1)>";
  await lens.open({ ir: hoistable(`"${name}"`).replaceAll("%square", `%"${name}"`), passes: "licm" });
  await expect(lens.line("after", "define")).toContainText(name);
  await expect(lens.reasons).toContainText(name);
  await expect(page.locator('img[src="x"]')).toHaveCount(0);

  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
  expect(lens.faults.splice(0).join()).toContain("Content Security Policy");
});

test("a long link says so, and offers one with only the function and what it needs", async ({ lens, page, visit }) => {
  const ballast = `@ballast = constant [8000 x i8] c"${randomBytes(4000).toString("hex")}"\n@needed = global i64 0\n`;
  const ir = ballast + hoistable("other") + hoistable("wanted").replace("ret void", "store i64 1, ptr @needed\n  ret void");
  await lens.open({ ir, passes: "licm", view: { function: "wanted" } });
  await lens.line("after", "%square = mul").click();
  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByText(/characters long/)).toBeVisible();
  await page.getByRole("button", { name: "Copy a link with only @wanted" }).click();
  await expect.poll(async () => (await lens.clipboard()).length).toBeLessThan(1000);

  const visitor = await visit(await lens.clipboard());
  await expect(visitor.editor).toContainText("@needed = global");
  await expect(visitor.editor).not.toContainText(/@other|@ballast/);
  await expect(visitor.line("after", "%square = mul")).toHaveClass(/is-selected/);
});

test("an embed is compact, and leads to the full page", async ({ lens, page }) => {
  await lens.open(work);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Copy as an embed" }).click();
  await expect.poll(() => lens.clipboard()).toContain("<iframe");
  const notes = `<!doctype html><link rel="icon" href="data:,"><h1>Notes</h1>${await lens.clipboard()}`;
  await page.route("**/notes.html", (route) => route.fulfill({ contentType: "text/html", body: notes }));
  await page.goto("/notes.html");

  const frame = page.frameLocator("iframe");
  await expect(frame.getByText("moved to %entry")).toBeVisible();
  await expect(frame.getByRole("textbox", { name: "LLVM IR" })).toBeHidden();
  await expect(frame.getByRole("link", { name: "Open in full" })).toHaveAttribute("href", /compilers\/#v1\./);
});
