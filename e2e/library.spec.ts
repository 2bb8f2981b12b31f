// Runs in the page use the C library, and say what they invent.

import type { Locator } from "@playwright/test";

import { expect, type Lens, test } from "./support/lens";

const PROGRAM = String.raw`#include <ctype.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static jmp_buf back;
static int base;
__attribute__((constructor)) static void early(void) { base = 10; }
static void caught(int number) { longjmp(back, number); }
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(int argc, char **argv) {
  int numbers[8], count = 0;
  char line[32];
  while (fgets(line, sizeof line, stdin))
    for (char *word = strtok(line, ",\n"); word; word = strtok(NULL, ",\n"))
      if (isdigit(*word)) numbers[count++] = strtol(word, NULL, base);
  qsort(numbers, count, sizeof *numbers, compare);
  for (int i = 0; i < count; i++) printf("%d ", numbers[i]);
  strtol("99999999999999999999", NULL, base);
  printf("| %d %d %zu %ld %d | ", errno, ERANGE, SIZE_MAX, CLOCKS_PER_SEC, CLOCK_MONOTONIC);
  signal(SIGINT, caught);
  if (!setjmp(back)) raise(SIGINT);
  printf("%d %d", argc, rand());
  return 0;
}`;

function calling(name: string): string {
  return `declare i32 @sensor()
define i32 @${name}() {
  %cell = alloca i32
  %reading = call i32 @sensor()
  store i32 %reading, ptr %cell
  %kept = load i32, ptr %cell
  ret i32 %kept
}`;
}

const LENGTH = `declare i64 @strcspn(ptr, ptr)
@newline = constant [2 x i8] c"\\0A\\00"
define i64 @line(ptr %s) {
  %unused = add i32 1, 1
  %length = call i64 @strcspn(ptr %s, ptr @newline)
  ret i64 %length
}`;

const LONG_LOOP = `define i32 @sum(ptr %a) {
entry:
  %unused = add i32 1, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %at
  %more = add i32 %sum, %v
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 500
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}`;

function after(lens: Lens): Locator {
  return lens.panel.getByRole("region", { name: "The after side" });
}

function inputField(lens: Lens): Locator {
  return lens.panel.getByRole("textbox", { name: /^Input/ });
}

async function run(lens: Lens, ir: string, passes: string): Promise<void> {
  await lens.open({ ir, passes });
  await lens.goToTab("Run");
}

test("a program in C prints what it prints on Linux, and reads what is typed for it", async ({ lens }) => {
  test.slow();
  await lens.open();
  await lens.page.getByRole("group", { name: "Language" }).getByRole("button", { name: "C", exact: true }).click();
  await lens.paste(PROGRAM, lens.page.getByRole("textbox", { name: "C source" }));
  await expect(lens.page.getByRole("region", { name: "Source" }).getByRole("status")).toBeEmpty({ timeout: 100_000 });
  await lens.page.getByRole("textbox", { name: "C source" }).getByText("char line").click();
  await lens.goToTab("Run");
  await expect(inputField(lens)).toHaveValue(/stdin = ""/);
  await inputField(lens).fill((await inputField(lens).inputValue()).replace('""', String.raw`"30,x,4\n100\n"`));
  await expect(after(lens).locator("pre")).toHaveText("4 30 100 | 34 34 18446744073709551615 1000000 1 | 1 1804289383");
  await expect(after(lens)).not.toContainText("invented");
});

test("a whole program stops at a function that nobody knows", async ({ lens }) => {
  await run(lens, calling("main"), "mem2reg");
  await expect(after(lens).locator(".run-outcome.is-wrong")).toContainText("a call to @sensor, which is declared but not defined");
});

test("a function's invented results are marked", async ({ lens }) => {
  await run(lens, calling("read"), "mem2reg");
  await expect(after(lens).locator(".run-outcome")).toContainText("what @sensor does is invented");
  await expect(after(lens).locator(".run-code li", { hasText: "invented" })).toHaveText([/call i32 @sensor/]);
});

test("a typed string takes escapes", async ({ lens }) => {
  await run(lens, LENGTH, "adce");
  await inputField(lens).fill(String.raw`%s = "a\"b\nc"`);
  await expect(after(lens).locator(".run-outcome")).toContainText("It returns 3.");
  await expect(after(lens)).not.toContainText("invented");
});

test("a generated input is long enough for the function's loop", async ({ lens }) => {
  await run(lens, LONG_LOOP, "adce");
  await expect(after(lens).locator(".run-outcome:not(.is-wrong)")).toContainText("500 loads");
});
