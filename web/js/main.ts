// Starts the page.

import init, { start } from "./page.js";

const root: HTMLElement | null = document.getElementById("app");
if (root) {
  await init();
  root.replaceChildren();
  start(root);
}
