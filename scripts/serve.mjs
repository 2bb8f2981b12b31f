// Serves a built site on loopback: `node scripts/serve.mjs FOLDER PORT [SUB-PATH]`.

import { createServer } from "node:http";

import sirv from "sirv";

import { fail } from "./toolchain.mjs";

const [folder, port, base = "/"] = process.argv.slice(2);
const files = sirv(folder, { dev: true, etag: true });

createServer((request, response) => {
  if (!request.url.startsWith(base)) return response.writeHead(404).end();
  request.url = request.url.slice(base.length - 1);
  files(request, response);
})
  .on("error", (error) => fail(`cannot serve on port ${port} (${error.code}). Choose another with PORT=NUMBER.`))
  .listen(Number(port), "127.0.0.1", () => console.log(`passlens is at http://127.0.0.1:${port}${base}`));
