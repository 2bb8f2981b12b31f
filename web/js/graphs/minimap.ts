// The whole of a large graph in a narrow strip, with a frame around the part that is in sight.

const SVG = "http://www.w3.org/2000/svg";

/** The class of a rectangle, then its left, top, width and height. */
type Shape = [string, ...number[]];

/** What each strip shows, so that a step or a key which changes nothing in it costs no layout. */
const drawnIn = new WeakMap<Element, string>();

function place(element: Element, [name, ...lengths]: Shape): Element {
  element.setAttribute("class", name);
  ["x", "y", "width", "height"].forEach((key, at) => element.setAttribute(key, String(lengths[at] ?? 0)));
  return element;
}

/** Reading attributes, unlike measuring, needs no layout. */
function shapeOf(rect: SVGRectElement, name: string): Shape {
  return [name, ...[rect.x, rect.y, rect.width, rect.height].map((length) => length.baseVal.value)];
}

function markOf(node: Element | undefined): string {
  if (node?.querySelector(".is-selected")) return "is-here";
  return node?.querySelector('[data-change]:not([data-change="same"])') ? "is-changed" : "";
}

/** Draws the graph of `scroller` into `strip`. */
export function drawMap(strip: Element, scroller: Element): void {
  const graph = scroller.querySelector("svg");
  if (!graph) return;
  const [box, nodes] = [graph.getAttribute("viewBox") ?? "", graph.querySelectorAll(".graph-node")];
  const shapes = [
    ...[...graph.querySelectorAll<SVGRectElement>(".is-loop > .area")].map((area) => shapeOf(area, "map-loop")),
    ...[...graph.querySelectorAll<SVGRectElement>(".graph-box")].map((box, at) => shapeOf(box, `map-node ${markOf(nodes[at])}`)),
    sightOf(scroller),
  ];
  if (drawnIn.get(strip) === [box, shapes].join()) return;
  drawnIn.set(strip, [box, shapes].join());
  const map = document.createElementNS(SVG, "svg");
  map.setAttribute("viewBox", box);
  // Stretched to the strip, even the smallest block can be seen and hit.
  map.setAttribute("preserveAspectRatio", "none");
  map.append(...shapes.map((shape) => place(document.createElementNS(SVG, "rect"), shape)));
  strip.replaceChildren(map);
}

function sightOf(scroller: Element): Shape {
  const graph = scroller.querySelector("svg");
  const toGraph = graph?.getScreenCTM()?.inverse();
  if (!graph || !toGraph) return ["map-sight"];
  const { x, y } = scroller.getBoundingClientRect();
  const corner = new DOMPoint(x, y).matrixTransform(toGraph);
  const { width, height } = graph.viewBox.baseVal;
  const [left, top] = [Math.max(corner.x, 0), Math.max(corner.y, 0)];
  return ["map-sight", left, top, Math.min(scroller.clientWidth * toGraph.a, width - left), Math.min(scroller.clientHeight * toGraph.d, height - top)];
}

export function frameSight(strip: Element, scroller: Element): void {
  drawnIn.delete(strip);
  for (const sight of strip.querySelectorAll(".map-sight")) place(sight, sightOf(scroller));
}

/** How far `scroller` must move to have in its middle what the map has under the pointer. */
export function wayTo(strip: Element, scroller: Element, pointer: PointerEvent): [number, number] {
  const [map, graph] = [strip, scroller].map((holder) => holder.querySelector("svg")?.getScreenCTM());
  if (!map || !graph) return [0, 0];
  const goal = new DOMPoint(pointer.x, pointer.y).matrixTransform(map.inverse()).matrixTransform(graph);
  const { x, y } = scroller.getBoundingClientRect();
  return [goal.x - x - scroller.clientWidth / 2, goal.y - y - scroller.clientHeight / 2];
}
