// Serves one whole release of the site from a cache, so that it works offline and never mixes releases.

declare const self: ServiceWorkerGlobalScope;
/** The site's files and a hash of their contents. The build fills them in. */
declare const FILES: string[];
declare const RELEASE: string;

// Several copies of the site may share an origin, and so their caches.
const FAMILY = `passlens-site-${self.registration.scope} `;
const CACHE = FAMILY + RELEASE;

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
}

async function activate(): Promise<void> {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request: Request): Promise<Response> {
  // Clang is in a cache of its own, which the page fills when it is first needed.
  const scope = request.url.startsWith(`${self.registration.scope}clang/`) ? {} : { cacheName: CACHE };
  return (await caches.match(request, { ...scope, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
self.addEventListener("message", () => void self.skipWaiting());

export {};
