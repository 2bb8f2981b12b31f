// Shows a step as motion: on the after side, instructions slide from where they stood before.

const TIMING = { duration: 700, delay: 120, easing: "ease-in-out", fill: "backwards" } as const;

let running: Animation[] = [];

/** To be called before anything is measured, so that all is at rest. */
export function stopSlides(): void {
  for (const animation of running.splice(0)) animation.cancel();
}

/** Where each row is in its graph, in pixels of the screen. */
function rowsOf(svg: Element): Map<string | undefined, { row: Element; x: number; y: number }> {
  const frame = svg.getBoundingClientRect();
  const rows = [...svg.querySelectorAll<SVGElement>(".graph-row[data-item]")].map((row) => {
    const { x, y } = row.getBoundingClientRect();
    return [row.dataset.item, { row, x: x - frame.x, y: y - frame.y }] as const;
  });
  return new Map(rows);
}

export function slideRows(sides: Element, zoom: number): void {
  const [before, after] = sides.querySelectorAll("svg.graph.is-cfg");
  if (!before || !after || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  // Rows that merely make room slide along with a moved one, unless the sides have different layouts.
  if (!after.querySelector('[data-change="moved"]')) return;
  const blocksStay = before.getAttribute("viewBox") === after.getAttribute("viewBox");
  const origins = rowsOf(before);
  running = [...rowsOf(after)].flatMap(([item, { row, x, y }]) => {
    const origin = origins.get(item);
    if (!origin) return blocksStay ? [row.animate({ opacity: [0, 1] }, TIMING)] : [];
    const [right, down] = [(origin.x - x) / zoom, (origin.y - y) / zoom];
    const slides = Math.hypot(right, down) > 1 && (blocksStay || row.matches('[data-change="moved"]'));
    return slides ? [row.animate({ translate: [`${right}px ${down}px`, "0 0"] }, TIMING)] : [];
  });
}
