/** Saves a picture as it looks now, with its legend and its notes, and the theme's colours in it. */

import { download } from "../ui/export.tsx";

const KEPT_STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "opacity",
  "fill-opacity",
  "stroke-opacity",
  "font-family",
  "font-size",
  "font-style",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
];
const PNG_SCALE = 2;
/** In pixels. The text may be set in a wider font where the file is opened. */
const CAPTION = { font: "12px sans-serif", line: 22, margin: 16, gap: 18, keyGap: 5, slack: 1.1 };

function withStyles(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const originals = svg.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(originals.item(index));
    for (const name of KEPT_STYLES) element.setAttribute(name, style.getPropertyValue(name));
    element.removeAttribute("class");
  });
  return copy;
}

function withAttributes(element: Element, attributes: Record<string, string | number>): Element {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** Sets the legend and the notes of the page below the picture, and gives the height of all. */
function addCaption(copy: SVGSVGElement, svg: SVGSVGElement): number {
  const view = svg.closest(".picture-view");
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (!view || !ruler) return svg.clientHeight;
  ruler.font = CAPTION.font;
  const widthOf = (text: string) => ruler.measureText(text).width * CAPTION.slack;
  const right = svg.clientWidth - CAPTION.margin;
  let [x, y] = [CAPTION.margin, svg.clientHeight + CAPTION.line / 2];
  const newLine = () => {
    [x, y] = [CAPTION.margin, y + CAPTION.line];
  };
  const write = (text: string, like: Element) => {
    const element = document.createElementNS(svg.namespaceURI, "text");
    const [fill, font] = [
      getComputedStyle(like).color,
      { "font-size": 12, "font-family": "sans-serif" },
    ];
    element.textContent = text;
    copy.append(withAttributes(element, { x, y: y + 4, fill, ...font }));
  };

  for (const entry of view.querySelectorAll(".legend > :not([aria-pressed=false])")) {
    const [key, text] = [entry.querySelector("svg"), entry.textContent ?? ""];
    const keyWidth = key ? key.width.baseVal.value + CAPTION.keyGap : 0;
    if (x > CAPTION.margin && x + keyWidth + widthOf(text) > right) newLine();
    if (key) copy.append(withAttributes(withStyles(key), { x, y: y - 6 }));
    x += keyWidth;
    write(text, entry);
    x += widthOf(text) + CAPTION.gap;
  }
  const notes = view.querySelector(".notes");
  const lines: string[] = [];
  for (const word of notes?.textContent?.match(/\S+/g) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && CAPTION.margin + widthOf(longer) <= right) lines.splice(-1, 1, longer);
    else lines.push(word);
  }
  for (const line of lines) {
    newLine();
    write(line, notes ?? view);
  }
  return y + CAPTION.line;
}

function standalone(svg: SVGSVGElement): Blob {
  const copy = withStyles(svg);
  const height = addCaption(copy, svg);
  const background = document.createElementNS(svg.namespaceURI, "rect");
  const fill = getComputedStyle(svg).backgroundColor;
  copy.prepend(withAttributes(background, { width: "100%", height: "100%", fill }));
  withAttributes(copy, { height, viewBox: `0 0 ${svg.clientWidth} ${height}` });
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

export function saveSvg(svg: SVGSVGElement): void {
  download("iteration-space.svg", standalone(svg));
}

export async function savePng(svg: SVGSVGElement): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(standalone(svg));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download("iteration-space.png", await canvas.convertToBlob());
}
