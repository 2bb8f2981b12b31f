// Starts the page.

import { wasmSource } from "./loading/packed";
import init, { start } from "./page.js";

const root: HTMLElement | null = document.getElementById("app");
if (root) {
  await init(await wasmSource("page"));
  await start(root);
}
