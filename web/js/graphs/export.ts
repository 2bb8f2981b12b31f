// Saves a graph as it is drawn, in a file that needs neither the page's style sheet nor its fonts.

import { download } from "../browser";

const SVG = "http://www.w3.org/2000/svg";
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "stroke-linecap"];
const TYPE = ["font-family", "font-size", "font-weight", "text-anchor", "paint-order"];
const PADDING = 20;
const PNG_SCALE = 2;
/** Browsers refuse a larger canvas. */
const LONGEST_PNG_SIDE = 16_000;
const MOST_PNG_PIXELS = 64_000_000;

function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve(reader.result as string);
    reader.readAsDataURL(blob);
  });
}

/** The page's rules for the faces of `family`, each with its font file inside it. */
async function embeddedFonts(family: string): Promise<string> {
  const faces = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule && family.includes(rule.style.getPropertyValue("font-family")));
  const embed = async ({ cssText, parentStyleSheet }: CSSRule): Promise<string> => {
    const address = /url\("(.*?)"\)/.exec(cssText)?.[1] ?? "";
    const font = await fetch(new URL(address, parentStyleSheet?.href ?? location.href));
    return cssText.replace(address, await dataUrl(await font.blob()));
  };
  return (await Promise.all(faces.map(embed))).join("\n");
}

/** Other programs know only the plainest way to write a colour, and a canvas converts to it. */
function plainColours(): (value: string) => string {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  return (value) => {
    if (!context || !/^(color|okl)/.test(value)) return value;
    context.fillStyle = value;
    context.fillRect(0, 0, 1, 1);
    return `rgb(${context.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
  };
}

/** A copy in which each element states its own looks, as far as they differ from its parent's. */
function withOwnStyles(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const [twins, plain] = [[copy, ...copy.querySelectorAll("*")], plainColours()];
  [svg, ...svg.querySelectorAll("*")].forEach((element, index) => {
    const [twin, style] = [twins[index], getComputedStyle(element)];
    const inherited = element === svg ? undefined : getComputedStyle(element.parentElement ?? svg);
    for (const name of ["class", "style"]) twin?.removeAttribute(name);
    for (const name of [...PAINT, ...TYPE]) {
      const value = style.getPropertyValue(name);
      if (value !== inherited?.getPropertyValue(name)) twin?.setAttribute(name, plain(value));
    }
  });
  return copy;
}

function element(name: string, attributes: Record<string, string | number>, text = ""): Element {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.textContent = text;
  return made;
}

async function standalone(svg: SVGSVGElement, title: string): Promise<{ text: string; width: number; height: number }> {
  const box = svg.getBBox();
  const [x, y] = [Math.floor(box.x) - PADDING, Math.floor(box.y) - PADDING];
  const [width, height] = [Math.ceil(box.width) + 2 * PADDING, Math.ceil(box.height) + 2 * PADDING];
  const copy = withOwnStyles(svg);
  for (const [name, value] of Object.entries({ width, height, viewBox: `${x} ${y} ${width} ${height}` })) {
    copy.setAttribute(name, String(value));
  }
  copy.prepend(
    element("title", {}, title),
    element("style", {}, `${await embeddedFonts(getComputedStyle(svg).fontFamily)}\ntext { white-space: pre; font-variant-ligatures: none }`),
    element("rect", { x, y, width, height, fill: getComputedStyle(document.body).backgroundColor }),
  );
  return { text: new XMLSerializer().serializeToString(copy), width, height };
}

async function toPng(text: string, width: number, height: number): Promise<Blob> {
  const image = new Image();
  image.src = await dataUrl(new Blob([text], { type: "image/svg+xml" }));
  await image.decode();
  const scale = Math.min(PNG_SCALE, LONGEST_PNG_SIDE / Math.max(width, height), Math.sqrt(MOST_PNG_PIXELS / (width * height)));
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** The format is the one that `fileName` ends in: `.svg` or `.png`. */
export async function savePicture(svg: SVGSVGElement, title: string, fileName: string): Promise<void> {
  for (const animation of svg.getAnimations({ subtree: true })) animation.finish();
  const { text, width, height } = await standalone(svg, title);
  if (fileName.endsWith(".png")) download(fileName, "image/png", await toPng(text, width, height));
  else download(fileName, "image/svg+xml", text);
}
