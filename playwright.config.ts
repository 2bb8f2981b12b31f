import { defineConfig } from "@playwright/test";

import { findProgram } from "./e2e/support/programs";

const port = process.env.TEST_PORT ?? "8181";
// The site must work under any sub-path, so it is never tested at the root.
const base = "/courses/compilers/";
const baseURL = `http://127.0.0.1:${port}${base}`;

export default defineConfig({
  testDir: "e2e",
  // A task drives the page as a test does, but makes something instead of checking it.
  testMatch: process.env.TASK ? `tasks/${process.env.TASK}.ts` : "*.spec.ts",
  outputDir: "target/e2e",
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    screenshot: "only-on-failure",
    actionTimeout: 30_000,
    launchOptions: {
      // Without one, Playwright uses the browser that `npx playwright install chromium` downloads.
      executablePath: process.env.CHROMIUM ?? findProgram("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
      args: ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
    },
  },
  webServer: { command: `node scripts/serve.mjs ${process.env.SITE ?? "dist"} ${port} ${base}`, url: baseURL },
});
