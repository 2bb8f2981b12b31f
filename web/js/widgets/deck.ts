// web/app/src/widgets/deck.rs keeps the steps that have been drawn, out of sight.

/** What `parent` shows of the present step. A search of `parent` itself would find the other steps too. */
export function shownCard(parent: Element): Element {
  return [...parent.children].find((child) => child.matches(".is-shown")) ?? parent;
}
