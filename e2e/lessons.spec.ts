import { readdirSync, readFileSync } from "node:fs";

import type { Page } from "@playwright/test";

import { hoistable } from "./support/inputs";
import { expect, test } from "./support/lens";

const lessonOf = (page: Page) => page.getByRole("region", { name: "Lesson" });

const FILES = readdirSync("static/lessons").sort().map((name) => readFileSync(`static/lessons/${name}`, "utf8"));

test("every lesson in the gallery plays to its end, and only what is meant to break does", async ({ lens, page }) => {
  test.slow();
  expect(FILES.length).toBeGreaterThanOrEqual(12);
  await lens.open();
  const lesson = lessonOf(page);
  const verdicts = (kind: string) => lens.timeline.locator(`[data-verdict="${kind}"]`);
  for (const [index, file] of FILES.entries()) {
    await page.getByRole("button", { name: "Lessons" }).click();
    const [title = "", entry] = [file.split('"')[1], page.getByRole("dialog").getByRole("listitem").nth(index)];
    // The assignments may be listed before the reader of lessons has come.
    await expect(entry).toContainText(title);
    await entry.click();
    await expect(lesson.getByRole("heading")).toHaveText(title);
    const steps = file.split("[[step]]").slice(1);
    for (const [at, step] of steps.entries()) {
      await expect(lesson).toContainText(`${at + 1} of ${steps.length}`);
      await expect(lesson).toHaveAttribute("aria-busy", "false");
      await lens.settled();
      await expect(verdicts("pending")).toHaveCount(0);
      await expect(verdicts("counterexample")).toHaveCount(/force = true|the checker objects/.test(step) ? 1 : 0);
      await expect(page.getByRole("alert")).toHaveCount(0);
      await page.keyboard.press("PageDown");
    }
  }
});

test("a prediction is answered by the optimizer", async ({ lens, page }) => {
  await lens.open();
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /Loop-invariant code motion/ }).click();
  const lesson = lessonOf(page);
  await lesson.getByRole("checkbox", { name: /^%sum/ }).check();
  await lesson.getByRole("checkbox", { name: /^%share/ }).check();
  await expect(lens.currentStep).toHaveText("input");

  await lesson.getByRole("button", { name: "Run the pass and see" }).click();
  const choices = lesson.getByRole("listitem");
  await expect(choices).toContainText([/Yes, as you said/, /Yes, not as you said/, /No, as you said/, /No, not as you said/]);
  await choices.last().getByRole("button").click();
  await expect(lens.line("after", "%share = udiv")).toHaveClass(/is-selected/);
});

test("an instructor writes a lesson in the page and shares it", async ({ lens, page, visit }) => {
  await lens.open({ ir: hoistable(), passes: "licm" });
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /^Write a lesson/ }).click();
  await page.getByRole("button", { name: "Edit the lesson" }).click();
  const source = page.getByRole("textbox", { name: "The lesson's text" });
  const head = (await source.inputValue()).split("[[step]]")[0];

  await source.fill(`${head}[[step]]\ntxet = "typo"`);
  await expect(page.getByRole("dialog")).toContainText(/line \d+: unknown field `txet`/);
  const step = `text = "<b>Watch</b>"\nselect = "%square"\nclaims = { "%square" = "stays" }`;
  await source.fill(`${head}[[step]]\n${step}`);
  await page.getByRole("button", { name: "Play" }).click();
  await expect(lessonOf(page).getByRole("alert")).toContainText("the claim about `%square` is not true of licm");

  const student = await visit(await lens.share());
  await expect(lessonOf(student.page)).toContainText("<b>Watch</b>");
  await expect(student.line("after", "%square = mul")).toHaveClass(/is-selected/);
  await page.reload();
  await expect(lessonOf(page)).toContainText("<b>Watch</b>");
});

test("a reload keeps the place in a lesson", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(hoistable("mine"));
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /Sinking a load/ }).click();
  for (const step of [2, 3]) {
    await lessonOf(page).getByRole("button", { name: "Next" }).click();
    await expect(lessonOf(page)).toContainText(`${step} of`);
  }
  await expect(lens.line("after", "%value = load")).toHaveClass(/is-selected/);
  await page.reload();
  await expect(lessonOf(page)).toContainText(/Sinking a load.*3 of/s);
  await expect(lens.line("after", "define")).toContainText("@freed");
});

test("what an author changes in the IR is part of the lesson", async ({ lens, page, visit }) => {
  await lens.open({ ir: hoistable(), passes: "licm" });
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /^Write a lesson/ }).click();
  await lens.paste(`; in the editor\n${hoistable()}`);
  await lessonOf(page).getByRole("button", { name: "Next" }).click();
  await expect(lessonOf(page)).toContainText("2 of");
  await expect(lens.editor).toContainText("; in the editor");

  await page.getByRole("button", { name: "Edit the lesson" }).click();
  const source = page.getByRole("textbox", { name: "The lesson's text" });
  await source.fill((await source.inputValue()).replace("; in the editor", "; in the lesson"));
  await page.keyboard.press("Escape");
  await expect(lens.editor).toContainText("; in the lesson");
  await page.reload();
  const student = await visit(await lens.share());
  await lessonOf(student.page).getByRole("button", { name: "Back" }).click();
  await expect(lessonOf(student.page)).toContainText("1 of");
  await expect(student.editor).toContainText("; in the lesson");
});
