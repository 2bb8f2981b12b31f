// Starts the page.

import { wasmSource } from "./loading/packed";
import init, { start } from "./page.js";
import { ignoreRepeatedClicks } from "./widgets/double-click";

const root: HTMLElement | null = document.getElementById("app");
if (root) {
  ignoreRepeatedClicks();
  await init(await wasmSource("page"));
  await start(root);
}
