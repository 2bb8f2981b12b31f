// The function picker of a module that has too many for a plain list.

import type { Locator } from "@playwright/test";

import { expect, type Lens } from "./lens";

export class FunctionSearch {
  readonly root: Locator;
  readonly button: Locator;
  readonly field: Locator;
  readonly names: Locator;

  constructor(lens: Lens) {
    this.root = lens.page.getByRole("group", { name: "Function", exact: true });
    this.button = this.root.locator("[aria-expanded]");
    this.field = this.root.getByRole("searchbox");
    this.names = this.root.locator(".menu-item code");
  }

  /** Goes to the first function that has `words`. */
  async choose(words: string): Promise<void> {
    await this.button.click();
    await this.field.fill(words);
    await expect(this.names.first()).toBeVisible();
    await this.field.press("Enter");
  }
}
