import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

import type { Page } from "@playwright/test";
import sirv from "sirv";

import { expect, test } from "./support/lens";

test.use({ serviceWorkers: "allow" });

let site: string;
let server: Server;

// Each test gets a copy of the site and a server of its own, to stop or to update.
test.beforeEach(async ({ page }, { outputDir }) => {
  site = outputDir;
  cpSync(process.env.SITE ?? "dist", site, { recursive: true, filter: (path) => !path.endsWith("clang") });
  server = createServer(sirv(site, { dev: true, etag: true }));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
});

function stopServer(): void {
  server.close();
  server.closeAllConnections();
}

test.afterEach(stopServer);

function siteCaches(page: Page): Promise<string[]> {
  return page.evaluate(() => caches.keys());
}

test("works offline after one visit", async ({ lens, page }) => {
  await lens.settled();
  stopServer();
  await page.reload();
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: /Dominators and loops/ }).click();
  await expect(lens.editor).toContainText("@find");
  await expect(page.getByRole("region", { name: "Lesson" })).toHaveAttribute("aria-busy", "false");
  await lens.goToTab("CFG");
  await expect(lens.panel).toContainText(/latch/i);
});

test("keeps Python once a script has needed it", async ({ lens, page }) => {
  test.slow();
  await lens.settled();
  const kept = () => page.evaluate(async () => (await caches.keys()).filter((name) => name.includes("python")));
  expect(await kept()).toEqual([]);
  expect(readFileSync(join(site, "service-worker.js"), "utf8")).not.toMatch(/python[^"]*\.wasm/);
  await page.getByRole("button", { name: "Open" }).click();
  await page.getByRole("button", { name: "A pass in Python" }).click();
  const printed = page.getByRole("group", { name: "What the script prints" });
  await expect(printed).toContainText("has the blocks");
  stopServer();
  await page.reload();
  await expect(printed).toContainText("has the blocks");
});

test("offers a new release, and switches to it whole", async ({ lens, page }) => {
  const edit = (name: string, from: RegExp, to: string) =>
    writeFileSync(join(site, name), readFileSync(join(site, name), "utf8").replace(from, to));
  edit("index.html", /<title>passlens/, "<title>passlens 2");
  edit("service-worker.js", /"[0-9a-f]{16}"/, '"next"');
  await page.reload();
  await page.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await expect(page.getByText("A new version of passlens is ready.")).toBeVisible();
  await expect(page).toHaveTitle("passlens");

  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page).toHaveTitle("passlens 2");
  await lens.settled();
  expect(await siteCaches(page)).toEqual([expect.stringMatching(/ next$/)]);
});
