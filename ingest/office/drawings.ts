import { type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { getOrInsert } from "../../contracts/values/collections.js";
import { PICTURES } from "../content/unread.js";
import { elementsOf, parseMarkup } from "../html/dom.js";
import { cleanText } from "../text/clean.js";
import { scripted } from "../text/scripts.js";
import { attributeOf, childOf, findAll, localName, type OfficeParts, relationsOf } from "./archive.js";

/** A paragraph of a shape, with a new line for each break. `inherited` holds the settings of runs that state none. */
export function shapeText({ children }: Element, inherited: Record<string, string> = {}): string {
  const textOf = (run: Element): string => {
    const { strike = "", baseline = "" } = { ...inherited, ...childOf(run, "rPr")?.attribs };
    const [text, offset] = [childOf(run, "t"), Number.parseFloat(baseline)];
    if (!text || /^(sng|dbl)/.test(strike)) return localName(run.name) === "br" ? "\n" : "";
    return scripted(textContent(text), offset > 0 ? "raised" : offset < 0 ? "lowered" : undefined);
  };
  return children.filter(isTag).map(textOf).join("");
}

function shapeLines(shape: Element): string[] {
  return findAll(shape, "p").flatMap((paragraph) => cleanText(shapeText(paragraph)) || []);
}

/** The boxes of a SmartArt diagram, each followed by those under it. The file lists them in the order they were made. */
export function diagramLines(xml: string): string[] {
  const root = parseMarkup(xml, { xmlMode: true });
  const points = new Map(findAll(root, "pt").map((point) => [point.attribs.modelId, point]));
  const links = findAll(root, "cxn")
    .map(({ attribs }) => attribs)
    .filter(({ type = "parOf" }) => type === "parOf")
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const below = new Map<string | undefined, Array<string | undefined>>();
  for (const { srcId, parTransId, destId, sibTransId } of links)
    getOrInsert(below, srcId, () => []).push(parTransId, destId, sibTransId);
  const visit = (id: string | undefined): string[] => {
    const point = points.get(id);
    if (!point) return [];
    points.delete(id);
    const text = shapeLines(point).join(" ");
    return [...(text ? [`- ${text}`] : []), ...(below.get(id) ?? []).flatMap(visit)];
  };
  const children = new Set([...below.values()].flat());
  return [...[...points.keys()].filter((id) => !children.has(id)), ...points.keys()].flatMap(visit);
}

const UNREAD_KINDS = new Map([
  ["pic", PICTURES],
  ["chart", "charts"],
]);

/** What is drawn over a worksheet: the lines of its text boxes and diagrams, and the kinds of the rest. */
export function readSheetDrawing(parts: OfficeParts, path: string): { lines: string[]; unread: string[] } {
  const targets = new Map(relationsOf(parts, path).map(({ id, path: target }) => [id, parts.get(target)]));
  const [lines, unread]: [string[][], string[]] = [[], []];
  for (const element of elementsOf(parseMarkup(parts.get(path) ?? "", { xmlMode: true }))) {
    const name = localName(element.name);
    const kind = UNREAD_KINDS.get(name);
    if (kind) unread.push(kind);
    // Hidden shapes stand in for form controls, and a fallback only tells older programs what they miss.
    const isShown =
      name === "sp" && !/^(1|true)$/.test(childOf(childOf(element, "nvSpPr"), "cNvPr")?.attribs.hidden ?? "");
    if (isShown && !(element.parent && isTag(element.parent) && localName(element.parent.name) === "Fallback"))
      lines.push(shapeLines(element));
    if (name !== "relIds") continue;
    const data = targets.get(attributeOf(element, "dm") ?? "");
    if (data) lines.push(diagramLines(data));
    else unread.push("damaged diagrams");
  }
  return { lines: lines.flat(), unread };
}
