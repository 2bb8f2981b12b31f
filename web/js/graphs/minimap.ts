// The whole of a large graph in a narrow strip, with a frame around the part that is in sight.

const SVG = "http://www.w3.org/2000/svg";

function rect(name: string, { x, y, width, height }: DOMRect): SVGRectElement {
  const element = document.createElementNS(SVG, "rect");
  for (const [key, value] of Object.entries({ class: name, x, y, width, height })) element.setAttribute(key, String(value));
  return element;
}

/** Reading attributes, unlike measuring, needs no layout. */
function copyOf(shape: SVGRectElement, name: string): SVGRectElement {
  return rect(name, new DOMRect(...[shape.x, shape.y, shape.width, shape.height].map((length) => length.baseVal.value)));
}

function markOf(node: Element | undefined): string {
  if (node?.querySelector(".is-selected")) return "is-here";
  return node?.querySelector('[data-change]:not([data-change="same"])') ? "is-changed" : "";
}

/** Draws the graph of `scroller` into `strip`. */
export function drawMap(strip: Element, scroller: Element): void {
  const graph = scroller.querySelector("svg");
  if (!graph) return;
  const [map, nodes] = [document.createElementNS(SVG, "svg"), graph.querySelectorAll(".graph-node")];
  map.setAttribute("viewBox", graph.getAttribute("viewBox") ?? "");
  // Stretched to the strip, even the smallest block can be seen and hit.
  map.setAttribute("preserveAspectRatio", "none");
  map.append(
    ...[...graph.querySelectorAll<SVGRectElement>(".is-loop > .area")].map((area) => copyOf(area, "map-loop")),
    ...[...graph.querySelectorAll<SVGRectElement>(".graph-box")].map((box, at) => copyOf(box, `map-node ${markOf(nodes[at])}`)),
    rect("map-sight", new DOMRect()),
  );
  strip.replaceChildren(map);
  frameSight(strip, scroller);
}

export function frameSight(strip: Element, scroller: Element): void {
  const graph = scroller.querySelector("svg");
  const toGraph = graph?.getScreenCTM()?.inverse();
  if (!graph || !toGraph) return;
  const { x, y } = scroller.getBoundingClientRect();
  const corner = new DOMPoint(x, y).matrixTransform(toGraph);
  const { width, height } = graph.viewBox.baseVal;
  const [left, top] = [Math.max(corner.x, 0), Math.max(corner.y, 0)];
  const sight = new DOMRect(left, top, Math.min(scroller.clientWidth * toGraph.a, width - left), Math.min(scroller.clientHeight * toGraph.d, height - top));
  strip.querySelector(".map-sight")?.replaceWith(rect("map-sight", sight));
}

/** How far `scroller` must move to have in its middle what the map has under the pointer. */
export function wayTo(strip: Element, scroller: Element, pointer: PointerEvent): [number, number] {
  const [map, graph] = [strip, scroller].map((holder) => holder.querySelector("svg")?.getScreenCTM());
  if (!map || !graph) return [0, 0];
  const goal = new DOMPoint(pointer.x, pointer.y).matrixTransform(map.inverse()).matrixTransform(graph);
  const { x, y } = scroller.getBoundingClientRect();
  return [goal.x - x - scroller.clientWidth / 2, goal.y - y - scroller.clientHeight / 2];
}
