// The checker's verdicts, the Run tab, and "do it anyway".

import type { Locator } from "@playwright/test";

import { expect, type Lens, test } from "./support/lens";

const USE = "declare void @use(i32) nounwind willreturn nosync nofree memory(inaccessiblemem: readwrite)";

/** A loop whose `guarded` lines run only when `%i` is `%k`. */
function guardedLoop(params: string, guarded: string, prelude: string = USE): string {
  return `${prelude}
define void @f(${params}i32 %k, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %hit = icmp eq i32 %i, %k
  br i1 %hit, label %then, label %latch
then:
  ${guarded}
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}`;
}

const SUM = `define i32 @sum(ptr %step, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %step
  %next = add i32 %i, %v
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}`;

const ZERO_TRIPS = `${USE}
define void @f(i32 %x, i32 %d, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %q = udiv i32 %x, %d
  call void @use(i32 %q)
  %next = add i32 %i, 1
  br label %test
exit:
  ret void
}`;

const FREED = `${USE}
declare void @free(ptr)
define void @f(ptr dereferenceable(4) align 4 %p, i1 %rare) {
entry:
  %v = load i32, ptr %p, !invariant.load !0
  call void @free(ptr %p)
  br i1 %rare, label %cold, label %exit, !prof !1
cold:
  call void @use(i32 %v)
  br label %exit
exit:
  ret void
}
!0 = !{}
!1 = !{!"branch_weights", i32 1, i32 1000}`;

const STALE = `define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i32, ptr %p
  ret i32 %a
right:
  store i32 7, ptr %q
  %b = load i32, ptr %p
  ret i32 %b
}`;

interface Review {
  name: string;
  ir: string;
  passes: string;
  refused: string;
  breaks: RegExp;
  input: RegExp;
}

const REVIEWS: Review[] = [
  {
    name: "store promotion adds a race",
    ir: guardedLoop("", "store i32 %i, ptr @last", "@last = global i32 0"),
    passes: "licm",
    refused: "store i32 %i",
    breaks: /data race: it stores to @last/,
    input: /%k = 1\n%n = 0/,
  },
  {
    name: "speculation adds a call that may be undefined",
    ir: guardedLoop(
      "i32 %x, ",
      "%v = call i32 @partial(i32 %x)\n  call void @use(i32 %v)",
      `${USE}\ndeclare i32 @partial(i32) nounwind willreturn memory(none)`,
    ),
    passes: "licm",
    refused: "@partial",
    breaks: /@partial is new on this run/,
    input: /%k = 1\n%n = 0/,
  },
  {
    name: "a hoist divides by zero when the loop does not run",
    ir: ZERO_TRIPS,
    passes: "licm",
    refused: "udiv",
    breaks: /division by zero/,
    input: /%d = 0\n%n = 0/,
  },
  {
    name: "a sunk load reads freed memory",
    ir: FREED,
    passes: "sink-invariant-load",
    refused: "load i32",
    breaks: /use after free/,
    input: /%rare = 1/,
  },
  {
    name: "a merged load reads a stale value",
    ir: STALE,
    passes: "gvn-hoist",
    refused: "%b = load",
    breaks: /returns 0, where before it returns 7/,
    input: /%p = &mem1\n%q = &mem1/,
  },
];

function side(lens: Lens, name: "before" | "after"): Locator {
  return lens.panel.getByRole("region", { name: `The ${name} side` });
}

function inputField(lens: Lens): Locator {
  return lens.panel.getByRole("textbox", { name: /^Input/ });
}

async function force(lens: Lens, review: Review): Promise<void> {
  await lens.open({ ir: review.ir, passes: review.passes });
  await lens.line("before", review.refused).click();
  await lens.why.getByRole("button", { name: "Do it anyway" }).click();
}

for (const review of REVIEWS) {
  test(`do it anyway: ${review.name}`, async ({ lens }) => {
    await force(lens, review);
    await expect(lens.currentStep).toContainText("forced");
    await expect(lens.why.getByRole("status")).toContainText(review.breaks);
    await expect(lens.timeline.getByRole("button", { name: /^Checker: counterexample/ })).toBeVisible();

    await lens.why.getByRole("button", { name: "Replay it in Run" }).click();
    await expect(inputField(lens)).toHaveValue(review.input);
    await expect(side(lens, "before").locator(".run-outcome:not(.is-wrong)")).toContainText("It returns");
    await expect(side(lens, "after").locator(".run-outcome.is-wrong")).toBeVisible();
  });
}

test("a forced move is kept in a link, and can be taken back", async ({ lens, visit }) => {
  await force(lens, REVIEWS[2] as Review);
  await expect(lens.currentStep).toContainText("forced");
  const visitor = await visit(await lens.share());
  await expect(visitor.why.getByRole("status")).toContainText("division by zero");
  await visitor.why.getByRole("button", { name: "Take the move back" }).click();
  await expect(visitor.currentStep).not.toContainText("forced");
  await expect(visitor.why.getByRole("button", { name: "Do it anyway" })).toBeVisible();
});

test("a forced move that breaks nothing says so", async ({ lens }) => {
  const ir = ZERO_TRIPS.replace("br label %test", "%d.top = mul i32 %d, %d\n  %odd = add i32 %d.top, 2\n  br label %test")
    .replace("udiv i32 %x, %d", "udiv i32 %x, %odd")
    .replace("i32 %d,", "i32 noundef %d,");
  await force(lens, { ...(REVIEWS[2] as Review), ir });
  await expect(lens.why.getByRole("status")).toContainText("Proved for all inputs");
});

test("a sound step gets its verdict, and Run counts what it saves", async ({ lens }) => {
  await lens.open({ ir: SUM, passes: "licm" });
  await lens.timeline.getByRole("button", { name: /^Checker: proved for all inputs/ }).click();
  await inputField(lens).fill("%step = i32 [1]\n%n = 1000");
  await expect(side(lens, "before").getByRole("list", { name: "Executed" })).toContainText("1,000 loads");
  await expect(side(lens, "after").getByRole("list", { name: "Executed" })).toContainText("1 load");

  await lens.panel.getByRole("button", { name: "Counts on the CFG" }).click();
  await expect(lens.drawing.locator("svg").getByText("1,000×").first()).toBeVisible();
});

test("a run steps forward and back, with its values and memory", async ({ lens }) => {
  await lens.open({ ir: SUM, passes: "licm", view: { tab: "run", run: { inputs: { sum: "i32 [5]\n12" } } } });
  const before = side(lens, "before");
  const current = before.locator("[aria-current]");
  const next = before.getByRole("listitem").filter({ hasText: "%next = add" }).locator("output");
  await expect(next).toHaveText("15");
  await expect(before.getByRole("row", { name: /step.data/ })).toContainText("5");

  await before.getByRole("button", { name: "Go to the start" }).click();
  await expect(next).toHaveCount(0);
  for (let step = 0; step < 3; step++) await before.getByRole("button", { name: "Step forward" }).click();
  await expect(current).toContainText("icmp");
  await expect(next).toHaveText("5");
  await before.getByRole("button", { name: "Step back" }).click();
  await expect(current).toContainText("%next = add");
  await expect(next).toHaveCount(0);
});

test("an endless run stops at its budget, and a bad input is explained and kept", async ({ lens }) => {
  await lens.open({ ir: SUM, passes: "licm", view: { tab: "run" } });
  await inputField(lens).fill("i32 [1]\n2000000000");
  await expect(side(lens, "before")).toContainText(/the budget of 1,?000,?000 steps is spent/);
  await inputField(lens).fill("i32 [1\n5");
  await expect(lens.panel.getByRole("alert")).toContainText("line 1: expected `,` or `]`");
  await expect(inputField(lens)).toHaveValue("i32 [1\n5");
  await lens.panel.getByRole("button", { name: "Generate" }).click();
  await expect(inputField(lens)).toHaveValue(/%step = &mem1/);
});

test("a typed input that tells the sides apart is a counterexample", async ({ lens }) => {
  // No test guesses the one number whose product is 1, and the prover does not cover x86_fp80.
  const rare = "%wide = uitofp i64 %x to x86_fp80\n"
    + "%y = mul i64 %x, 6364136223846793005\n%is = icmp eq i64 %y, 1\n%r = zext i1 %is to i64\nret i64 %r";
  const code = (body: string) => `define i64 @f(i64 noundef %x) {\n${body}\n}`;
  const edits = [{ function: "f", step: 0, text: code(rare) }];
  await lens.open({ ir: code("ret i64 0"), passes: "dce", view: { step: 0, tab: "run", run: { edits } } });
  const banner = lens.panel.locator(".verdict-line");
  await expect(banner).not.toHaveAttribute("data-verdict", /pending|counterexample/);
  await inputField(lens).fill("%x = -4568919932995229531");
  await expect(banner).toHaveAttribute("data-verdict", "counterexample");
  await expect(lens.timeline.locator('[data-verdict="counterexample"]')).toBeVisible();
});

test("a result does not outlast the input that it was for", async ({ lens, page }) => {
  await lens.open({ ir: SUM, passes: "licm", view: { tab: "run", run: { inputs: { sum: "i32 [5]\n12" } } } });
  await expect(side(lens, "before")).toContainText("It returns 15");
  const stale = await page.evaluate(async () => {
    const field = document.querySelector("#run-input") as HTMLTextAreaElement;
    field.value = "i32 [1]\n900000";
    field.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((drawn) => requestAnimationFrame(drawn));
    return document.body.textContent?.includes("It returns 15");
  });
  expect(stale).toBe(false);

  await inputField(lens).fill("i32 [5]\n12");
  await expect(side(lens, "before")).toContainText("It returns 15");
  await lens.editor.press("x");
  await expect(lens.panel.locator(".verdict-line")).toContainText("Not checked");
  await expect(lens.panel.locator(".run-outcome")).toHaveCount(0);
});
