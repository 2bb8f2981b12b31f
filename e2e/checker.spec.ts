// How far the checker's search gets in the page, and what it says of that.

import { expect, test } from "./support/lens";

/** `for (i = 0; i < 10; i++) if (a[i] > 0) out[i] = x / d;` */
const GUARDED_DIVISION = `define void @f(ptr %out, ptr %a, i32 %x, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %element = load i32, ptr %from
  %positive = icmp sgt i32 %element, 0
  br i1 %positive, label %then, label %latch
then:
  %quotient = sdiv i32 %x, %d
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %quotient, ptr %to
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}`;

// The prover does not cover x86_fp80, so this is only tested.
const RARE_BLOCK = `define i64 @f(i64 %x) {
entry:
  %unused = uitofp i64 %x to x86_fp80
  %square = mul i64 %x, %x
  %hit = icmp eq i64 %square, 15241578750190521
  br i1 %hit, label %rare, label %usual
rare:
  ret i64 1
usual:
  ret i64 0
}`;

test("a division forced out of a loop with a fixed count divides by zero", async ({ lens }) => {
  await lens.open({ ir: GUARDED_DIVISION, passes: "licm" });
  await lens.line("before", "sdiv").click();
  await lens.why.getByRole("button", { name: "Do it anyway" }).click();
  await expect(lens.why.getByRole("status")).toContainText("division by zero");

  await lens.why.getByRole("button", { name: "Replay it in Run" }).click();
  await expect(lens.panel.getByRole("textbox", { name: /^Input/ })).toHaveValue(/%d = 0\n/);
});

test("the verdict names the blocks that no run has reached", async ({ lens }) => {
  await lens.open({ ir: RARE_BLOCK, passes: "dce" });
  await lens.timeline.getByRole("button", { name: /^Checker: no counterexample/ }).click();
  await expect(lens.panel.locator(".verdict-line")).toContainText("in the optimized @f, no run reached %rare");
});
