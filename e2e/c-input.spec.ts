// C as the source: compiled by clang in the page, and linked to the instructions made from it.

import type { Locator } from "@playwright/test";

import { SCALE } from "./support/graphs";
import { expect, type Lens, test } from "./support/lens";

/** Clang's first start compiles 70 MB of WebAssembly. */
const FIRST_COMPILE = { timeout: 100_000 };

function total(qualifier: string): string {
  return `void total(int *${qualifier}sum, int *a, int n) {\nint i;\nfor (i = 0; i < n; i++) *sum += a[i];\n}`;
}

function cEditor(lens: Lens): Locator {
  return lens.page.getByRole("textbox", { name: "C source" });
}

function sourcePane(lens: Lens): Locator {
  return lens.page.getByRole("region", { name: "Source" });
}

async function switchTo(lens: Lens, language: "IR" | "C" | "C++"): Promise<void> {
  await lens.page.getByRole("group", { name: "Language" }).getByRole("button", { name: language, exact: true }).click();
}

async function typeC(lens: Lens, text: string): Promise<void> {
  await cEditor(lens).focus();
  await lens.page.keyboard.press("ControlOrMeta+a");
  await lens.page.keyboard.type(text);
}

/** The addresses of clang's files that the page or its workers ask for from now on. */
function clangRequests(lens: Lens): string[] {
  const addresses: string[] = [];
  lens.page.context().on("request", (request) => request.url().includes("/clang/") && addresses.push(request.url()));
  return addresses;
}

test("a visit without an edit of C downloads no clang", async ({ lens }) => {
  const requests = clangRequests(lens);
  await lens.open();
  await lens.paste(SCALE.ir);
  await lens.goToTab("CFG");
  await expect(lens.panel).toContainText("%k = load");
  await switchTo(lens, "C");
  const stated = /downloads clang \((\d+) MB\)/.exec((await sourcePane(lens).textContent()) ?? "")?.[1];
  await switchTo(lens, "IR");
  await expect(lens.editor).toContainText("@scale");
  expect(requests).toEqual([]);

  const { dependencies } = (await import("../package.json", { with: { type: "json" } })).default;
  const manifest = await lens.page.request.get(`clang/${dependencies["@yowasp/clang"]}/manifest.json`);
  const bytes = Object.values<number>(await manifest.json()).reduce((sum, size) => sum + size);
  expect(Math.abs(bytes / 1e6 - Number(stated))).toBeLessThan(1);
});

test("the store to *sum stays in its loop until sum is restrict", async ({ lens, visit }) => {
  test.slow();
  await lens.open();
  await switchTo(lens, "C");
  await typeC(lens, total(""));
  await expect(sourcePane(lens).getByRole("status")).toBeEmpty(FIRST_COMPILE);
  await lens.goToStep("licm");
  await lens.line("after", /store .* ptr %sum/).click();
  await expect(lens.line("after", /store .* ptr %sum/)).toContainText("kept");
  await expect(lens.reasons).toContainText(/the load %\d+ may read/);
  await expect(lens.reasons).toContainText("line 3");
  await expect(lens.line("after", "load i32, ptr %arrayidx")).toHaveClass(/is-blocker/);
  await expect(cEditor(lens).locator(".is-selected")).toHaveText(/\*sum \+= a\[i\]/);
  await expect(lens.panel).not.toContainText("!tbaa");

  await typeC(lens, total("restrict "));
  await expect(lens.line("after", "define")).toContainText("noalias");
  await lens.goToStep("licm");
  await lens.goToTab("CFG");
  const holder = (side: string): Locator => lens.drawing.locator(`[data-side=${side}] .graph-node`, { hasText: /store \S+, %sum/ });
  await expect(holder("before")).toHaveAttribute("data-within", /^loop/);
  await expect(holder("after")).not.toHaveAttribute("data-within");

  await lens.goToTab("Assembly");
  await lens.panel.locator('[data-side="after"] .asm-line', { hasText: "ret void" }).click();
  await expect(cEditor(lens).locator(".is-selected")).toHaveText(/^\s*}$/);

  const visitor = await visit(await lens.share());
  await expect(cEditor(visitor)).toContainText("restrict");
  await expect(visitor.panel).toContainText("%arrayidx");
  expect(visitor.page.workers().filter((worker) => worker.url().endsWith("c-worker.js"))).toEqual([]);
});

test("clang is downloaded once, reports inline, and links lines to instructions", async ({ lens }) => {
  test.slow();
  const requests = clangRequests(lens);
  // The download is held until its progress bar has been seen.
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await lens.page.context().route("**/llvm.core.wasm.packed", (route) => released.then(() => route.continue()));
  await lens.open();
  await lens.paste(SCALE.ir);
  await switchTo(lens, "C");
  await typeC(lens, "int one(void) { return 1; }\nint next(int x) {\nreturn x + y;\n}");
  await expect(lens.page.getByRole("progressbar", { name: "Download of clang" })).toBeVisible();
  release();
  await expect(sourcePane(lens)).toContainText("line 3: error: use of undeclared identifier 'y'", FIRST_COMPILE);
  await expect(cEditor(lens).locator(".cm-lintRange-error")).toHaveText(/^y/);
  await expect(lens.panel).toContainText("@scale");

  await lens.page.reload();
  requests.length = 0;
  await typeC(lens, "#include <stdlib.h>\nint one(void) { return 1; }\nint next(int x) {\nreturn abs(x) + 1;\n}");
  await expect(lens.panel).toContainText("@next", FIRST_COMPILE);
  expect(requests.filter((address) => address.endsWith(".packed"))).toEqual([]);
  await cEditor(lens).getByText("return").first().click();
  await expect(lens.line("after", "ret i32 1")).toHaveClass(/is-selected/);
  await cEditor(lens).getByText("return").last().click();
  await expect(lens.line("after", "add nsw")).toHaveClass(/is-selected/);

  await switchTo(lens, "IR");
  await expect(sourcePane(lens)).toContainText("Compiled from the C");
  await lens.page.getByRole("button", { name: "Open", exact: true }).click();
  await lens.page.getByRole("button", { name: /^@scale/ }).first().click();
  await expect(lens.editor).toContainText("ptr noalias %scale");
});

test("IR that was changed by hand is said to differ from its C", async ({ lens }) => {
  await lens.open({ ...SCALE, c: "void scale(void);" });
  await switchTo(lens, "IR");
  await lens.paste(SCALE.ir.replace("noalias ", ""));
  await expect(sourcePane(lens)).toContainText("Changed since compiling");
  await switchTo(lens, "C");
  await expect(sourcePane(lens)).toContainText("The IR has been changed since this C was compiled.");
});

test("a failed download is explained, and the C is kept", async ({ lens }) => {
  await lens.page.context().route("**/clang/**", (route) => route.fulfill({ status: 503 }));
  await lens.open();
  await switchTo(lens, "C");
  await typeC(lens, "int x;");
  await expect(sourcePane(lens)).toContainText("clang could not be loaded: the site answered 503");
  await expect(sourcePane(lens).getByRole("button", { name: "Try again" })).toBeVisible();
  await expect(cEditor(lens)).toHaveText("int x;");
  lens.faults.splice(0, Infinity, ...lens.faults.filter((fault) => !fault.includes("503")));
});

test("C++ is compiled with the user's flags, and a link keeps both", async ({ lens, page, visit }) => {
  test.slow();
  await lens.open();
  await switchTo(lens, "C++");
  await page.getByRole("textbox", { name: "Flags for clang" }).fill("-DSIDE=6");
  await lens.paste('#include <utility>\nextern "C" int area() { return std::pair(SIDE, 7).first * 7; }', cEditor(lens));
  await expect(lens.line("after", "ret i32 42")).toBeVisible(FIRST_COMPILE);
  const visitor = await visit(await lens.share());
  await expect(visitor.page.getByRole("textbox", { name: "Flags for clang" })).toHaveValue("-DSIDE=6");
  await expect(visitor.page.getByRole("button", { name: "C++" })).toHaveAttribute("aria-pressed", "true");
});
