import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";

/** What axe finds wrong with the page, or with the part that `selector` names. */
export async function violations(page: Page, selector?: string): Promise<{ impact: string; text: string }[]> {
  // The other mode opens a second page each time, for the sake of frames from other sites.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
  const found = (await (selector ? axe.include(selector) : axe).analyze()).violations;
  return found.flatMap(({ id, impact, nodes }) =>
    nodes.map((node) => ({ impact: String(impact), text: `${id}: ${node.html} ${node.failureSummary}` })),
  );
}
