// Starts the page.

import { compileWasm } from "./loading/packed";
import init, { start } from "./page.js";
import { ignoreRepeatedClicks } from "./widgets/double-click";

const root: HTMLElement | null = document.getElementById("app");
if (root) {
  ignoreRepeatedClicks();
  await init({ module_or_path: await compileWasm("page") });
  await start(root);
}
