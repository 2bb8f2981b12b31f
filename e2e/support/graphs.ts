// One side of a graph tab, as a user sees it.

import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";

import { expect, type Lens, type Work } from "./lens";

/** What clang makes of inputs/smooth.c, a nest of two loops, and the passes that tidy it. */
export const SMOOTH: Work = {
  ir: readFileSync("e2e/inputs/smooth.ll", "utf8"),
  passes: "mem2reg,licm",
};

/** One loop, from which licm hoists the load of %scale. */
export const SCALE: Work = {
  passes: "licm",
  ir: `define void @scale(ptr noalias %scale, ptr %out, ptr %a, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = load i32, ptr %scale
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %out
  %term = mul i32 %x, %k
  %new = add i32 %old, %term
  store i32 %new, ptr %out
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`,
};

export class Side {
  readonly root: Locator;
  readonly scroller: Locator;
  readonly picture: Locator;
  readonly remark: Locator;

  constructor(lens: Lens, side: "before" | "after") {
    this.root = lens.drawing.locator(`.graph-side[data-side="${side}"]`);
    this.scroller = this.root.locator(".graph-scroller");
    this.picture = this.root.locator("svg.graph");
    this.remark = this.root.getByRole("note");
  }

  node(title: string): Locator {
    return this.root.locator(`.graph-node[data-title="${title}"]`);
  }

  /** The node that shows an instruction. */
  nodeWith(text: string): Locator {
    return this.root.locator(".graph-node").filter({ hasText: text });
  }

  row(text: string | RegExp): Locator {
    return this.root.locator(".graph-row").filter({ hasText: text });
  }

  edge(from: string, to: string): Locator {
    return this.root.locator(`.graph-edge[data-from="${from}"][data-to="${to}"]`);
  }

  group(title: string): Locator {
    return this.root.locator(`.graph-group[data-title="${title}"]`);
  }

  badge(title: string): Locator {
    return this.root.locator(`[data-badge-of="${title}"]`);
  }

  /** How many screen pixels high its code is. */
  textSize(): Promise<number> {
    return this.root
      .locator("text.code")
      .first()
      .evaluate((text: SVGTextElement) => parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM()?.a ?? 0));
  }

  scroll(): Promise<number[]> {
    return this.scroller.evaluate((it) => [it.scrollLeft, it.scrollTop]);
  }
}

export function sidesOf(lens: Lens): { before: Side; after: Side } {
  return { before: new Side(lens, "before"), after: new Side(lens, "after") };
}

/** Opens `work` on a graph tab, and waits for its pictures. */
export async function openGraphs(lens: Lens, work: Work, tab: string, view: object = {}): Promise<ReturnType<typeof sidesOf>> {
  await lens.open({ ...work, view: { tab, ...view } });
  const sides = sidesOf(lens);
  await expect(sides.after.picture).toBeVisible();
  return sides;
}

export async function boxOf(part: Locator): Promise<{ x: number; y: number; width: number; height: number }> {
  const box = await part.boundingBox();
  if (!box) throw new Error("the element is not drawn");
  return box;
}
