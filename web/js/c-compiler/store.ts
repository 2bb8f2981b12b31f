// Fetches the files that scripts/clang.mjs packs, and keeps them in the browser's cache.

import { dependencies } from "../../../package.json";

/** The size of each packed file. */
type Manifest = Record<string, number>;

/** package.json names an exact version, which is also the name of its folder in the site. */
const VERSION = dependencies["@yowasp/clang"];
const CACHE_PREFIX = "passlens-clang-";
const [MANIFEST, ENTRY] = ["manifest.json", "bundle.js"];

/** There is no cache on plain HTTP, or where the browser blocks storage. Clang then works without one. */
async function openCache(): Promise<Cache | undefined> {
  try {
    return await caches.open(CACHE_PREFIX + VERSION);
  } catch {
    return undefined;
  }
}

/** To be called in the page. */
export async function isCached(): Promise<boolean> {
  const entry = await globalThis.caches?.match(`clang/${VERSION}/${ENTRY}`).catch(() => undefined);
  return entry !== undefined;
}

async function download(address: string, count: (bytes: number) => void): Promise<Blob> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the site answered ${response.status} for ${address}`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      count(chunk.length);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter), response).blob();
}

async function forgetOtherVersions(): Promise<void> {
  const names = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE_PREFIX + VERSION);
  await Promise.all(names.map((name) => caches.delete(name)));
}

export interface Clang {
  /** The address of its JavaScript module. */
  entry: string;
  unpacked: (address: string) => Response;
  /** The path and the text of each header. */
  headers: [string, string][];
}

/** To be called in a worker in assets/. `progress` is not called if everything is in the cache. */
export async function fetchClang(progress: (done: number, total: number) => void): Promise<Clang> {
  const addressOf = (name: string): string => new URL(`../clang/${VERSION}/${name}`, location.href).href;
  const cache = await openCache();
  if (cache) await forgetOtherVersions();
  const obtain = async (name: string, count: (bytes: number) => void = () => {}): Promise<Blob> => {
    const kept = await cache?.match(addressOf(name));
    if (kept) return kept.blob();
    const blob = await download(addressOf(name), count);
    // A full cache only means another download on the next visit.
    await cache?.put(addressOf(name), new Response(blob)).catch(() => {});
    return blob;
  };

  const manifest = JSON.parse(await (await obtain(MANIFEST)).text()) as Manifest;
  const total = Object.values(manifest).reduce((sum, size) => sum + size);
  let done = 0;
  const count = (bytes: number): void => progress((done += bytes), total);
  const pairs = Object.keys(manifest).map(async (name) => [addressOf(name), await obtain(`${name}.packed`, count)] as const);
  const packed = new Map(await Promise.all(pairs));
  // The service worker answers from this cache, so that the module can be imported offline.
  await obtain(ENTRY);
  const headers = JSON.parse(await (await obtain(C_HEADERS)).text()) as Clang["headers"];

  const unpacked = (address: string): Response => {
    const contents = packed.get(address)?.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(contents, { headers: { "Content-Type": "application/wasm" } });
  };
  return { entry: addressOf(ENTRY), unpacked, headers };
}
