// Registers the service worker, and moves the page to a new release when the user agrees.

let registration: ServiceWorkerRegistration | undefined;

export async function keepOffline(onNewRelease: () => void): Promise<void> {
  try {
    registration = await navigator.serviceWorker.register("service-worker.js");
  } catch {
    // Plain HTTP and some private windows have no service workers. The page then works only online.
    return;
  }
  const check = (): void => {
    if (registration?.waiting && navigator.serviceWorker.controller) onNewRelease();
  };
  const watch = (): void => registration?.installing?.addEventListener("statechange", check);
  registration?.addEventListener("updatefound", watch);
  watch();
  check();
}

export function switchToNewRelease(): void {
  // Another tab may have made the switch already.
  if (!registration?.waiting) return location.reload();
  navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
  registration.waiting.postMessage("take over");
}
