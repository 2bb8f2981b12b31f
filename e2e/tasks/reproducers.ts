// Opens each lit test of the folder REPRODUCERS from a link, on LLVM, and counts those that run to their end.

import { readdirSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "../support/lens";
import { passlens } from "../support/programs";

const LEAST_SHARE = 0.9;

test("reproducers run with their own pipelines", async ({ lens, page, baseURL }) => {
  test.setTimeout(0);
  const folder = process.env.REPRODUCERS ?? "";
  const names = readdirSync(folder).filter((name, index) => name.endsWith(".ll") && index % Number(process.env.EVERY ?? 1) === 0);
  const [done, refused] = [page.getByRole("button", { name: "Find the first bad pass" }), page.getByRole("alert")];
  const problemWith = async (name: string): Promise<string | undefined> => {
    const link = passlens(["link", "--llvm", `--base=${baseURL}`, join(folder, name)], "").trim();
    // An empty document in between, so that nothing on show is left of the last one.
    await lens.open({ ir: "", passes: "" });
    await expect(done.or(refused)).toHaveCount(0);
    await page.goto(link);
    await expect(done.or(refused).first()).toBeVisible({ timeout: 200_000 });
    if (await refused.count()) return refused.first().innerText();
    await expect(lens.drawing).toBeVisible();
    return undefined;
  };
  let ran = 0;
  for (const name of names) {
    const problem = await problemWith(name).catch(String);
    if (problem) console.log(`${name}: ${problem.slice(0, 200).replaceAll("\n", " ")}`);
    else ran++;
  }
  console.log(`${ran} of ${names.length} ran`);
  expect(ran / names.length).toBeGreaterThanOrEqual(LEAST_SHARE);
});
