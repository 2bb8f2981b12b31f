import { expect, type Lens } from "./lens";

const GRAPH = ".is-shown svg.graph";

/** What each tab holds once it has drawn its answer. */
export const CONTENTS: Record<string, string> = {
  "IR": ".is-shown .line",
  "CFG": GRAPH,
  "Alias sets": GRAPH,
  "MemorySSA": GRAPH,
  "Dominators": GRAPH,
  "Run": ".run-code",
  "Assembly": ".asm-line",
  "Dataflow": ".board table",
};

export const TABS = Object.keys(CONTENTS);

export async function drawn(lens: Lens, tab: string): Promise<void> {
  await expect(lens.page.getByRole("tab", { selected: true })).toHaveText(tab);
  await expect(lens.panel.locator(CONTENTS[tab] ?? "").first()).toBeVisible();
}

/** Also waits for the tab's answer. */
export async function goToTab(lens: Lens, tab: string): Promise<void> {
  await lens.goToTab(tab);
  await drawn(lens, tab);
}
