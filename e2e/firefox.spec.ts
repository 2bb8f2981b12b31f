// Playwright drives only its own build of Firefox, so this test uses Puppeteer with the installed one.

import { launch } from "puppeteer-core";

import { expect, test } from "./support/lens";
import { findProgram } from "./support/programs";

const executablePath = process.env.FIREFOX ?? findProgram("firefox", "firefox-esr");

test("works in Firefox", async ({ baseURL }) => {
  expect(executablePath, "Install Firefox, or name it in FIREFOX").toBeDefined();
  // Puppeteer sets a viewport by a command that Firefox 140 lacks, so the window is sized instead.
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: null, args: ["--width=1440", "--height=900"] });
  try {
    const page = await browser.newPage();
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    const textOf = (selector: string) => () => page.$$eval(selector, (all) => all.map((it) => it.textContent).join());
    await page.goto(baseURL ?? "");
    await expect.poll(textOf('[data-side="after"][data-change="moved"]')).toContain("%factor = add");
    await expect.poll(textOf(".what-if")).toContain("noalias");
    await page.click(".what-if");
    await expect.poll(textOf('[data-side="before"][data-change="removed"]')).toContain("store i32 %new");
    await page.keyboard.press("2");
    await expect.poll(textOf('[role="tabpanel"] svg')).toContain("%term = mul");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
