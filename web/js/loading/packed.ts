// The site's WebAssembly is packed with xz, which is a quarter smaller than gzip and needs nothing of the host.

import { XzReadableStream } from "xz-decompress";

/** A dev build, or one made without xz, is not packed. */
export async function compileWasm(
  name: string,
  fetched: Promise<Response> = fetch(new URL(`${name}_bg.wasm${IS_PACKED ? ".packed" : ""}`, import.meta.url)),
): Promise<WebAssembly.Module> {
  const response = await fetched;
  if (!response.ok || !response.body) throw new Error(`the site answered ${response.status} for ${name}`);
  const body = IS_PACKED ? new XzReadableStream(response.body) : response.body;
  return WebAssembly.compileStreaming(new Response(body, { headers: { "Content-Type": "application/wasm" } }));
}
