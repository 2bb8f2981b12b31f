// Shows a step as motion: on the after side, instructions slide from where they stood before.

const TIMING = { duration: 700, delay: 120, easing: "ease-in-out", fill: "backwards" } as const;

export function slideRows(stage: Element, zoom: number): void {
  const [before, after] = stage.querySelectorAll("svg.graph.is-cfg");
  if (!before || !after) return;
  for (const animation of after.getAnimations({ subtree: true })) animation.cancel();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;

  const rowsOf = (svg: Element): Map<string | undefined, { row: Element; x: number; y: number }> => {
    const frame = svg.getBoundingClientRect();
    const rows = [...svg.querySelectorAll<SVGElement>(".graph-row[data-item]")].map((row) => {
      const { x, y } = row.getBoundingClientRect();
      return [row.dataset.item, { row, x: (x - frame.x) / zoom, y: (y - frame.y) / zoom }] as const;
    });
    return new Map(rows);
  };
  // If the two sides have different layouts, everything is elsewhere, and only true moves are shown.
  const blocksStay = before.getAttribute("viewBox") === after.getAttribute("viewBox");
  const origins = rowsOf(before);
  for (const [item, { row, x, y }] of rowsOf(after)) {
    const origin = origins.get(item);
    if (row.matches('[data-change="added"]')) {
      row.animate({ opacity: [0, 1] }, TIMING);
    } else if (origin && Math.hypot(origin.x - x, origin.y - y) > 1 && (blocksStay || row.matches('[data-change="moved"]'))) {
      row.animate({ translate: [`${origin.x - x}px ${origin.y - y}px`, "0 0"] }, TIMING);
    }
  }
}
