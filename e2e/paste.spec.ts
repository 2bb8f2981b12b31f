// What people really paste, open and drop.

import type { Page } from "@playwright/test";

import { hoistable } from "./support/inputs";
import { expect, type Lens, test } from "./support/lens";

const repairs = (page: Page) => page.getByRole("status").filter({ hasText: "Adapted what you pasted" });

async function expectHoisted(lens: Lens): Promise<void> {
  await expect(lens.line("after", "%square = mul")).toHaveAttribute("data-change", "moved");
}

const COMPILER_EXPLORER = hoistable("square(int)")
  .replace(") {", ") #0 !dbg !10 {")
  .replace("ptr %p\n", "ptr %p, !tbaa !21\n  call void @llvm.dbg.value(metadata i64 %k, metadata !82, metadata !DIExpression())\n")
  .concat("[truncated; too many lines]\n");

const marked = (mark: string): string => `${hoistable().trimEnd().replace(/^/gm, mark)}\n`;
const FILE_HEADER = "diff --git a/t.ll b/t.ll\n--- a/t.ll\n+++ b/t.ll\n";
const ADDED_LINES = hoistable().trimEnd().split("\n").length;

const PASTES = [
  ["a review diff", `@@ -0,0 +1,14 @@\n${marked("+")}`, "diff"],
  ["a diff that appends", `${FILE_HEADER}@@ -8,2 +8,${ADDED_LINES + 2} @@\n   ret void\n }\n${marked("+")}`, "only in part"],
  ["a patch", `Subject: [PATCH] Add it\n\n---\n${FILE_HEADER}@@ -0,0 +1,${ADDED_LINES} @@\n${marked("+")}-- \n2.47.3\n`, "diff"],
  ["a quoted mail", `On Monday, you wrote:\n> It fails on:\n${marked("> ")}\nWhy is that?\n`, "quotation"],
  ["a Markdown code block", `Try this:\n\n\`\`\`llvm\n${hoistable()}\`\`\`\n`, "Markdown"],
  ["non-breaking spaces", hoistable().replaceAll("  ", "\u00a0\u00a0"), "non-breaking"],
  ["a bare function", hoistable().replace("ret void", "call void @log(ptr @text), !dbg !4\n  ret void"), "@log"],
  ["Compiler Explorer's output", COMPILER_EXPLORER, "TBAA metadata is lost"],
] as const;

test("repairs what people paste, says how, and can undo it", async ({ lens, page }) => {
  await lens.open();
  for (const [kind, text, note] of PASTES) {
    await test.step(kind, async () => {
      await lens.paste("; nothing yet");
      await expect(lens.panel).toContainText("There is no function to show");
      await lens.paste(text);
      await expect(repairs(page)).toContainText(note);
      await expectHoisted(lens);
      await page.getByRole("button", { name: "Undo" }).click();
      await expect(page.locator(".source-problem")).toContainText("line ");
      await page.getByRole("button", { name: "Repair" }).click();
      await expect(page.locator(".source-problem")).toBeEmpty();
    });
  }
});

test("takes the pipeline from a lit test, and names the passes that it lacks", async ({ lens, page }) => {
  await lens.open();
  await lens.paste(`; RUN: opt < %s -basicaa -licm -loop-vectorize -S | FileCheck %s\n${hoistable()}`);
  await expect(lens.passes).toHaveValue("licm");
  await expect(repairs(page)).toContainText(/lacks.*loop-vectorize/);
  await expectHoisted(lens);
});

test("lets the user pick one code block of an issue", async ({ lens, page }) => {
  const block = (name: string) => `Here:\n\n\`\`\`llvm\n${hoistable().replaceAll("square", name)}\`\`\`\n`;
  await lens.open();
  await lens.paste(block("early") + block("late"));
  await expect(lens.line("after", "= mul")).toContainText("%late");
  await page.getByRole("combobox", { name: "Dump" }).selectOption({ index: 0 });
  await expect(lens.line("after", "= mul")).toContainText("%early");
});

test("replays the log of -print-changed=diff", async ({ lens, page }) => {
  const start = "*** IR Dump At Start ***\ndefine i32 @f(i32 %x) {\nentry:\n  %d = sub i32 %x, %x\n  ret i32 %d\n}\n";
  const change = "*** IR Dump After APass on f ***\n \n entry:\n-  %d = sub i32 %x, %x\n-  ret i32 %d\n+  ret i32 7\n";
  await lens.open();
  await lens.paste(start + change);
  await expect(repairs(page)).toContainText("Replayed");
  await expect(lens.line("after", "ret i32")).toContainText("7");
});

test("says what C in the IR editor is", async ({ lens, page }) => {
  await lens.open();
  await lens.paste("#include <stdio.h>\n\nint main(void) {\n  return 0;\n}\n");
  await expect(page.locator(".source-problem")).toContainText("looks like C");
});

test("opens a file as it was saved on Windows", async ({ lens, page }) => {
  await lens.open();
  await page.getByRole("button", { name: "Open", exact: true }).click();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "A file…" }).click();
  const buffer = Buffer.from(`\ufeff${hoistable().replaceAll("\n", "\r\n")}`);
  await (await chooser).setFiles({ name: "loop.ll", mimeType: "text/plain", buffer });
  await expectHoisted(lens);
});

test("takes dropped IR and C, and says what an archive is", async ({ lens, page }) => {
  await lens.open();
  await lens.drop("loop.ll", Buffer.from(hoistable()));
  await expectHoisted(lens);
  await lens.drop("wide.ll", Buffer.from(`\ufeff${hoistable("wide")}`, "utf16le"));
  await expect(lens.line("after", "define")).toContainText("@wide");
  await expectHoisted(lens);
  await lens.drop("loop.ll.gz", Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0]));
  await expect(page.getByRole("alert").filter({ hasText: "gzip" })).toContainText("gunzip");
  await lens.drop("twice.c", Buffer.from("int twice(int x) { return 2 * x; }\n"));
  await expect(page.getByRole("region", { name: "Source" })).toContainText("int twice(int x)");
});
