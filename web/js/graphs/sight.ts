// How far to scroll the sides of a stage so that something is in sight on each.

/** A part of a graph, by its place in its scroller's viewport. */
export interface Sight {
  scroller: HTMLElement;
  box: DOMRect;
}

// The margin is the room around whatever is brought into sight. A blocker is often some lines above or below.
export const ACROSS = { start: "left", end: "right", scroll: "scrollLeft", length: "clientWidth", whole: "scrollWidth", margin: 36 } as const;
export const DOWN = { start: "top", end: "bottom", scroll: "scrollTop", length: "clientHeight", whole: "scrollHeight", margin: 180 } as const;

/** The scroll positions of the first and the last side. They are equal if that shows all, or unless they `mayPart`. */
export function scrollsFor(sights: Sight[], axis: typeof ACROSS | typeof DOWN, mayPart: boolean): [number, number] {
  const spans = sights.map(({ scroller, box }) => {
    const [scroll, length] = [scroller[axis.scroll], scroller[axis.length]];
    return { scroll, length, most: scroller[axis.whole] - length, start: scroll + box[axis.start], end: scroll + box[axis.end] };
  });
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last) return [0, 0];
  const show = ({ scroll, length, most, start, end }: typeof first): number => {
    if (start >= scroll && end <= scroll + length) return scroll;
    const margin = Math.max(0, Math.min((length - (end - start)) / 2, axis.margin));
    return Math.max(0, Math.min(start < scroll || end - start > length ? start - margin : end - length + margin, most));
  };
  const both = { ...first, start: Math.min(first.start, last.start), end: Math.max(first.end, last.end) };
  if (both.end - both.start <= both.length) return [show(both), show(both)];
  if (mayPart) return [show(first), show(last)];
  const shared = show(first) === first.scroll ? first.scroll : show(last);
  return [shared, shared];
}
