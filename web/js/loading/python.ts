// Python is fetched when a script first needs it, and then kept for offline use. Its file is named by its contents.

// Several copies of the site may share an origin, and so their caches.
const CACHE = `passlens-python-${new URL(".", import.meta.url).href}`;

async function keptOrFetched(address: URL): Promise<Response> {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(address);
  if (kept) return kept;
  const response = await fetch(address);
  if (response.ok) {
    await Promise.all((await cache.keys()).map((outdated) => cache.delete(outdated)));
    await cache.put(address, response.clone());
  }
  return response;
}

export async function fetchPython(): Promise<Response> {
  const address = new URL(PYTHON_FILE, import.meta.url);
  try {
    // Several workers start at once, and one download serves them all.
    return await navigator.locks.request(CACHE, () => keptOrFetched(address));
  } catch {
    // There is no cache on plain HTTP, or where the browser blocks storage.
    return fetch(address);
  }
}
