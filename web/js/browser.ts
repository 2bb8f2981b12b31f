// Small jobs that are shorter in TypeScript than through web-sys.

import { shownCard } from "./widgets/deck";

export { loadLessonReader, readLesson, rewriteLesson } from "./loading/lesson-reader";
export { startWorker } from "./loading/workers";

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
  return shownCard(listing).querySelector(`[data-side="${side}"][data-item="${item}"]`);
}

/**
 * Brings the item's line into sight, or else the first change. Of a moved line that is where it came from,
 * since its new place stays in sight by itself. A user who is working in the listing needs only one of them.
 */
export function revealLine(listing: Element, item: string | undefined): void {
  const found = item
    ? [lineOf(listing, "before", item), lineOf(listing, "after", item)]
    : [shownCard(listing).querySelector('[data-change]:not([data-change="same"])')];
  const lines = found.filter((line) => line !== null).slice(0, listing.contains(document.activeElement) ? 2 : 1);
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
  // All is measured before anything is animated, since each animation would force a new layout.
  const slides = [...shownCard(listing).querySelectorAll<HTMLElement>('[data-side="after"][data-change="moved"]')].map((line) => {
    const origin = lineOf(listing, "before", line.dataset.item) ?? line;
    return { line, distance: origin.getBoundingClientRect().top - line.getBoundingClientRect().top };
  });
  for (const { line, distance } of slides.filter(({ distance }) => distance !== 0)) {
    line.animate({ translate: [`0 ${distance}px`, "0 0"], zIndex: [1, 1] }, { duration: 550, easing: "ease-in-out" });
  }
}

export function pickFiles(accept: string, chosen: (files: File[]) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", accept, multiple: true });
  input.addEventListener("change", () => input.files?.length && chosen([...input.files]), { once: true });
  input.click();
}

/** Unlike `File.text`, this follows a byte order mark, so it reads the UTF-16 that PowerShell's `>` writes. */
export function readText(file: File, done: (text: string | null) => void): void {
  const reader = new FileReader();
  reader.onloadend = (): void => done(reader.result as string | null);
  reader.readAsText(file);
}

/** Takes files dropped anywhere, before an editor can insert them as text or the browser can leave for them. */
export function catchDrops(dropped: (files: File[]) => void): void {
  const intercept = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") dropped([...event.dataTransfer.files]);
  };
  addEventListener("dragover", intercept, true);
  addEventListener("drop", intercept, true);
}

/** The texts of the lessons in static/lessons, which the build gathers into one file. */
export async function fetchLessons(): Promise<string[]> {
  return (await fetch("lessons.json")).json();
}

/** The title, the summary and the link of each assignment that comes with the site. */
export async function fetchAssignments(): Promise<string[][]> {
  return (await fetch("assignments.json")).json();
}

/** Room to leave after a list's current entry, so that the next one shows. */
const SLACK = 40;

const currentEntries = new WeakMap<Element, ResizeObserver>();

/** Scrolls a list to its current entry. Unlike `scrollIntoView`, this leaves the page around it where it is. */
export function revealCurrent(list: Element): void {
  currentEntries.get(list)?.disconnect();
  const current = list.querySelector("[aria-current]");
  if (!current) return;
  // This is told once the page is laid out, so it forces no layout, and again if the entry grows.
  const sizes = new ResizeObserver(() => {
    const [entry, frame] = [current.getBoundingClientRect(), list.getBoundingClientRect()];
    const headings = parseFloat(getComputedStyle(current).scrollMarginTop);
    list.scrollBy(
      Math.min(entry.left - frame.left, Math.max(entry.right + SLACK - frame.right, 0)),
      Math.min(entry.top - headings - frame.top, Math.max(entry.bottom + SLACK - frame.bottom, 0)),
    );
  });
  sizes.observe(current);
  currentEntries.set(list, sizes);
}
