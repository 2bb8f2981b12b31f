// The page as a user sees it. Tests take `lens` from this module's `test`.

import { deflateSync } from "node:zlib";

import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

export interface Work {
  ir: string;
  passes: string;
  engine?: "llvm";
  flags?: string;
  script?: string;
  /** The C that the IR was made from. */
  c?: string;
  /** Fields of the link's view, as docs/links.md names them. */
  view?: Record<string, unknown>;
}

/** A link's fragment, made by the documented format and not by the code under test. */
export function fragment({ c, view, ...input }: Work): string {
  const document = { input, c: c === undefined ? undefined : { text: c, compiled: true } };
  return `#v1.${deflateSync(JSON.stringify({ document, view })).toString("base64url")}`;
}

export class Lens {
  readonly editor: Locator;
  readonly passes: Locator;
  readonly timeline: Locator;
  readonly currentStep: Locator;
  readonly panel: Locator;
  readonly why: Locator;
  /** The IR or the graphs of the step on show. `panel` also holds earlier steps, out of sight. */
  readonly drawing: Locator;
  /** Likewise, what `why` says of the step on show. */
  readonly reasons: Locator;
  /** Console errors, uncaught exceptions and requests to other hosts. A test fails if any are left here. */
  readonly faults: string[] = [];

  constructor(readonly page: Page) {
    this.editor = page.getByRole("textbox", { name: "LLVM IR" });
    this.passes = page.getByRole("combobox", { name: "Passes", exact: true });
    this.timeline = page.getByRole("navigation", { name: "Timeline", exact: true });
    this.currentStep = this.timeline.locator("[aria-current]");
    this.panel = page.getByRole("tabpanel");
    this.why = page.getByRole("region", { name: "Why" });
    this.drawing = this.panel.locator(".step-card.is-shown");
    this.reasons = this.why.locator(".step-card.is-shown");
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("request", (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith("http") && hostname !== "127.0.0.1") this.faults.push(`request to ${request.url()}`);
    });
  }

  /** Opens the page, on its example unless there is work to open. */
  async open(work?: Work): Promise<void> {
    await this.page.goto(`./${work ? fragment(work) : ""}`);
    await this.settled();
  }

  /** Waits until the views show the document as it is now. */
  async settled(): Promise<void> {
    await expect(this.panel).toHaveAttribute("aria-busy", "false");
  }

  /** Replaces an editor's text through the clipboard. */
  async paste(text: string, editor: Locator = this.editor): Promise<void> {
    await editor.focus();
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
    await editor.blur();
    await this.settled();
  }

  async drop(name: string, bytes: Buffer): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
        return transfer;
      },
      { name, bytes: [...bytes] },
    );
    await this.panel.dispatchEvent("drop", { dataTransfer });
  }

  async setPasses(passes: string): Promise<void> {
    await this.passes.fill(passes);
    await this.passes.blur();
    await this.settled();
  }

  /** The timeline's buttons for a pass. Quiet steps are folded, and have none. */
  step(name: string): Locator {
    return this.timeline.getByRole("button").filter({ has: this.page.getByText(name, { exact: true }) });
  }

  async goToStep(name: string): Promise<void> {
    await this.step(name).first().click();
    await this.arrivedAt(name);
  }

  /** The timeline moves first. Until the tab follows, clicks and keys would go to the last step's lines. */
  async arrivedAt(name: string): Promise<void> {
    await expect(this.currentStep).toContainText(name);
    const step = await this.currentStep.getAttribute("data-step");
    await expect(this.panel.locator(`.is-shown[data-step]:not([data-step="${step}"])`)).toHaveCount(0);
  }

  async goToTab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** The lines of the IR tab, on one side, that hold `text`. */
  line(side: "before" | "after", text: string | RegExp): Locator {
    return this.drawing.locator(`.line[data-side="${side}"]`).filter({ hasText: text });
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Presses Share, and returns the link that it copied. */
  async share(): Promise<string> {
    await this.page.getByRole("button", { name: "Share", exact: true }).click();
    await expect(this.page.getByText("Link copied.")).toBeVisible();
    await this.page.keyboard.press("Escape");
    return this.clipboard();
  }
}

interface Fixtures {
  lens: Lens;
  /** Opens an address as someone else would: in a browser with no storage. */
  visit: (url: string) => Promise<Lens>;
}

export const test = base.extend<Fixtures>({
  lens: async ({ page }, use) => {
    const lens = new Lens(page);
    await use(lens);
    expect(lens.faults).toEqual([]);
  },
  visit: async ({ browser }, use) => {
    const visitors: Lens[] = [];
    await use(async (url) => {
      const lens = new Lens(await browser.newPage());
      visitors.push(lens);
      await lens.page.goto(url);
      await lens.settled();
      return lens;
    });
    await Promise.all(visitors.map((lens) => lens.page.close()));
    expect(visitors.flatMap((lens) => lens.faults)).toEqual([]);
  },
});
