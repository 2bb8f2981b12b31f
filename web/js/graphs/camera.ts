// Pan and zoom, the same for every side of a stage. Panning is scrolling, so wheels and fingers need no code.

import { shownCard } from "../widgets/deck";
import { drawMap, frameSight, wayTo } from "./minimap";
import { ACROSS, DOWN, scrollsFor, type Sight } from "./sight";
import { slideRows, stopSlides } from "./slide";

/** The smallest zoom that is chosen unasked. Text is then 11 pixels high. */
const READABLE = 11 / 12;
const LARGEST_UNASKED = 1.25;
const LEAST = 0.03;
const MOST = 4;
/** The room around a graph. */
const PADDING = 14;
/** A press that moves less than this is a click. */
const DRAG_THRESHOLD = 4;
const CHANGE = '[data-change]:not([data-change="same"])';

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

/** Presentation mode enlarges the page's type, and graphs follow it. */
function typeScale(): number {
  return parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
}

function followDrag(moved: (pointer: PointerEvent) => void): void {
  const dragging = new AbortController();
  window.addEventListener("pointermove", moved, { signal: dragging.signal });
  window.addEventListener("pointerup", () => dragging.abort(), { signal: dragging.signal });
  window.addEventListener("pointercancel", () => dragging.abort(), { signal: dragging.signal });
}

export class Camera {
  private zoom = 1;
  private mode: "readable" | "whole" | "chosen" = "readable";
  private width = 0;
  private scale = 1;
  private isFresh = true;
  /** Each step has scrollers of its own, and they take up where those of the last step were. */
  private scroll: [number, number] = [0, 0];
  /** How much further than the first side the second is scrolled. */
  private lead: [number, number] = [0, 0];
  private mapFrame = 0;
  /** Where the camera last put each scroller, to tell its own scrolling from the user's. */
  private readonly placed = new WeakMap<Element, string>();
  private readonly listening = new AbortController();
  private readonly resizes = new ResizeObserver(() => this.resized());

  constructor(private readonly stage: HTMLElement) {
    const signal = this.listening.signal;
    stage.addEventListener("scroll", (event) => this.scrolled(event), { signal, capture: true });
    stage.addEventListener("wheel", (event) => this.wheeled(event), { signal, passive: false });
    stage.addEventListener("pointerdown", (event) => this.pressed(event), { signal });
    stage.addEventListener("pointerdown", (event) => this.pressedOnMap(event), { signal });
    this.resizes.observe(stage);
  }

  private get scrollers(): HTMLElement[] {
    return [...shownCard(this.stage).querySelectorAll<HTMLElement>(".graph-scroller")];
  }

  private scrollerOf(event: Event): HTMLElement | null {
    return (event.target as Element).closest(".graph-scroller");
  }

  private get strip(): Element | null {
    return shownCard(this.stage).querySelector(".graph-minimap");
  }

  /** Scrolls the first side to there, and the others along with it. */
  private moveTo(left: number, top: number, except?: Element): void {
    this.scroll = [left, top];
    this.scrollers.forEach((scroller, side) => {
      if (scroller === except) return;
      const [right, down] = this.leadOf(side);
      scroller.scrollTo(left + right, top + down);
      this.placed.set(scroller, `${scroller.scrollLeft} ${scroller.scrollTop}`);
    });
  }

  private leadOf(side: number): [number, number] {
    return side === 0 ? [0, 0] : this.lead;
  }

  pan(right: number, down: number): void {
    const [scroller] = this.scrollers;
    if (scroller) this.moveTo(scroller.scrollLeft + right, scroller.scrollTop + down);
  }

  private scrolled(event: Event): void {
    const [scroller, scrollers, strip] = [this.scrollerOf(event), this.scrollers, this.strip];
    if (!scroller || !scrollers.includes(scroller)) return;
    if (strip && scroller === scrollers.at(-1)) frameSight(strip, scroller);
    if (this.placed.get(scroller) === `${scroller.scrollLeft} ${scroller.scrollTop}`) return;
    this.placed.delete(scroller);
    this.moveSide(scroller, scroller.scrollLeft, scroller.scrollTop, scroller);
  }

  private moveSide(scroller: HTMLElement, left: number, top: number, except?: Element): void {
    const [right, down] = this.leadOf(this.scrollers.indexOf(scroller));
    this.moveTo(left - right, top - down, except);
  }

  /** The map is of the last side. It waits for the frame, by which the new marks are drawn. */
  private redrawMap(): void {
    cancelAnimationFrame(this.mapFrame);
    this.mapFrame = requestAnimationFrame(() => {
      const [strip, scroller] = [this.strip, this.scrollers.at(-1)];
      if (strip && scroller) drawMap(strip, scroller);
    });
  }

  private pressedOnMap(press: PointerEvent): void {
    const [strip, scroller] = [this.strip, this.scrollers.at(-1)];
    if (!scroller || !strip?.contains(press.target as Node)) return;
    const moved = (pointer: PointerEvent): void => {
      const [right, down] = wayTo(strip, scroller, pointer);
      this.lead = [0, 0];
      this.moveTo(scroller.scrollLeft + right, scroller.scrollTop + down);
    };
    moved(press);
    followDrag(moved);
  }

  /** A pinch on a touchpad also arrives as the wheel with Ctrl. */
  private wheeled(event: WheelEvent): void {
    const scroller = this.scrollerOf(event);
    if (!scroller || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.mode = "chosen";
    this.setZoom(this.zoom * Math.exp(clamp(-event.deltaY, -20, 20) / 100), scroller, event);
  }

  private pressed(press: PointerEvent): void {
    const scroller = this.scrollerOf(press);
    const isOnScrollbar = press.target === scroller && (press.offsetX >= (scroller?.clientWidth ?? 0) || press.offsetY >= (scroller?.clientHeight ?? 0));
    if (!scroller || isOnScrollbar || press.pointerType === "touch" || press.button !== 0) return;
    const { scrollLeft, scrollTop } = scroller;
    followDrag(({ x, y }) => {
      if (Math.hypot(x - press.x, y - press.y) < DRAG_THRESHOLD && !scroller.hasPointerCapture(press.pointerId)) return;
      // The click that ends a drag then goes to the scroller, and picks nothing.
      scroller.setPointerCapture(press.pointerId);
      this.moveSide(scroller, scrollLeft + press.x - x, scrollTop + press.y - y);
    });
  }

  /** Zooms, keeping still what is at `pivot` on the screen. */
  private setZoom(zoom: number, scroller: HTMLElement, pivot: { x: number; y: number }): void {
    const picture = (): DOMRect => (scroller.querySelector("svg") ?? scroller).getBoundingClientRect();
    const [before, old] = [picture(), this.zoom];
    this.zoom = clamp(zoom, LEAST, MOST);
    this.stage.style.setProperty("--zoom", String(this.zoom));
    const [after, growth] = [picture(), this.zoom / old];
    this.lead = [this.lead[0] * growth, this.lead[1] * growth];
    const [right, down] = [after.x + (pivot.x - before.x) * growth - pivot.x, after.y + (pivot.y - before.y) * growth - pivot.y];
    this.moveSide(scroller, scroller.scrollLeft + right, scroller.scrollTop + down);
    this.redrawMap();
  }

  zoomBy(factor: number): void {
    const [scroller] = this.scrollers;
    if (!scroller) return;
    const { x, y, width, height } = scroller.getBoundingClientRect();
    this.mode = "chosen";
    this.setZoom(this.zoom * factor, scroller, { x: x + width / 2, y: y + height / 2 });
  }

  /** Shows all of the graphs or, if they are shown already, goes back to the readable size. */
  fit(focus: string | undefined): void {
    this.mode = this.mode === "whole" ? "readable" : "whole";
    this.isFresh = true;
    this.drawn(false, focus);
  }

  /** Only a new width or size of type zooms: a remark that opens under a graph should not move it. */
  private resized(): void {
    if (this.stage.clientWidth !== this.width || typeScale() !== this.scale) this.frame();
  }

  /** To be called when the pictures have changed. `stepped` says that they show another step. */
  drawn(stepped: boolean, focus: string | undefined): void {
    if (stepped) stopSlides();
    this.moveTo(...this.scroll);
    if (document.activeElement?.matches(".is-away .graph-scroller")) this.scrollers.at(-1)?.focus({ preventScroll: true });
    this.frame();
    this.reveal(focus);
    this.redrawMap();
    if (stepped) slideRows(shownCard(this.stage), this.zoom);
  }

  private frame(): void {
    const [scroller] = this.scrollers;
    const boxes = [...shownCard(this.stage).querySelectorAll<SVGSVGElement>("svg.graph")].map((svg) => svg.viewBox.baseVal);
    if (!scroller || boxes.length === 0) return;
    [this.width, this.scale] = [this.stage.clientWidth, typeScale()];
    if (this.mode !== "chosen") {
      const wide = (scroller.clientWidth - 2 * PADDING) / Math.max(...boxes.map((box) => box.width));
      const whole = Math.min(wide, (scroller.clientHeight - 2 * PADDING) / Math.max(...boxes.map((box) => box.height)));
      // On a projector, a graph is never shrunk unasked.
      const readable = this.scale > 1 ? this.scale : READABLE;
      const zoom = clamp(whole, this.mode === "whole" ? LEAST : readable, LARGEST_UNASKED * this.scale);
      const { x, y, width } = scroller.getBoundingClientRect();
      if (zoom !== this.zoom) this.setZoom(zoom, scroller, { x: x + width / 2, y });
    }
    if (this.isFresh) this.moveTo((scroller.scrollWidth - scroller.clientWidth) / 2, 0);
    this.isFresh = false;
  }

  /** To be called when the focus has changed. */
  follow(focus: string | undefined): void {
    if (focus) this.reveal(focus);
    this.redrawMap();
  }

  /** Brings an item into sight, or else the first change. The sides part ways only if each needs its own place for the item. */
  private reveal(item: string | undefined): void {
    // What is drawn itself goes before a fold that stands for it.
    const selectors = item ? [`:not(.is-fold) > [data-item="${item}"]:not(.is-fold)`, `[data-item="${item}"]`] : [CHANGE, ".graph-title"];
    const sights = (selector: string): Sight[] =>
      this.scrollers.flatMap((scroller) => {
        const part = scroller.querySelector(selector);
        return part ? [{ scroller, box: this.restingBox(part, scroller) }] : [];
      });
    const found = selectors.reduce((found: Sight[], selector) => (found.length > 0 ? found : sights(selector)), []);
    if (found.length === 0) return;
    const [[left, lastLeft], [top, lastTop]] = [scrollsFor(found, ACROSS, Boolean(item)), scrollsFor(found, DOWN, Boolean(item))];
    this.lead = [lastLeft - left, lastTop - top];
    this.moveTo(left, top);
  }

  /** Where a part of a graph is in its scroller's viewport, once it has stopped sliding. */
  private restingBox(part: Element, scroller: Element): DOMRect {
    const [box, frame] = [part.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const [right = 0, down = 0] = getComputedStyle(part).translate.split(" ").map((length) => parseFloat(length) || 0);
    return new DOMRect(box.x - frame.x - right * this.zoom, box.y - frame.y - down * this.zoom, box.width, box.height);
  }

  destroy(): void {
    cancelAnimationFrame(this.mapFrame);
    this.listening.abort();
    this.resizes.disconnect();
  }
}
