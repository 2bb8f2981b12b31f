// Small jobs that are shorter in TypeScript than through web-sys.

export async function copyText(text: string, done: (copied: boolean) => void): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    done(true);
  } catch {
    done(false);
  }
}

export function download(name: string, type: string, contents: BlobPart): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([contents], { type }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

function lineOf(listing: Element, side: string, item: string | undefined): HTMLElement | null {
  return listing.querySelector(`[data-side="${side}"][data-item="${item}"]`);
}

/** Brings the item's line into sight, unless one side shows it already. Without an item, the first change. */
export function revealLine(listing: Element, item: string | undefined): void {
  const found = item
    ? [lineOf(listing, "after", item), lineOf(listing, "before", item)]
    : [listing.querySelector('[data-change]:not([data-change="same"])')];
  const lines = found.filter((line) => line !== null);
  const frame = listing.getBoundingClientRect();
  const headingHeight = listing.firstElementChild?.clientHeight ?? 0;
  const isVisible = (line: Element): boolean => {
    const { top, bottom } = line.getBoundingClientRect();
    return top >= frame.top + headingHeight - 1 && bottom <= frame.bottom + 1;
  };
  if (lines[0] && !lines.some(isVisible)) {
    listing.scrollTop += lines[0].getBoundingClientRect().top - frame.top - frame.height / 2;
  }
}

/** Slides each moved line on the after side from the height at which it stood before. */
export function slideMovedLines(listing: Element): void {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const line of listing.querySelectorAll<HTMLElement>('[data-side="after"][data-change="moved"]')) {
    const origin = lineOf(listing, "before", line.dataset.item);
    if (!origin) continue;
    const distance = origin.offsetTop - line.offsetTop;
    line.animate({ translate: [`0 ${distance}px`, "0 0"], zIndex: [1, 1] }, { duration: 550, easing: "ease-in-out" });
  }
}
