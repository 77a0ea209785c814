import { randomUUID } from "node:crypto";
import type { Element } from "domhandler";
import mammoth from "mammoth";
import { hasCode } from "../../contracts/errors/errors.js";
import { PICTURES } from "../content/unread.js";
import { elementsOf, parseMarkup } from "../html/dom.js";
import type { Rendered } from "../html/unread-parts.js";
import { attributeOf, extract, localName, mainPartOf, type OfficeParts, pack, relationsOf, unpack } from "./archive.js";
import { diagramLines } from "./drawings.js";
import { renderEmbedded, renderLines } from "./word-embedded.js";
import { spellOutParagraphs } from "./word-paragraphs.js";
import { plainRuns } from "./word-runs.js";
import { readWordStyles } from "./word-styles.js";

const EMBEDDING_DEPTH_MAX = 4;

/** A Word file as HTML. mammoth converts its text, and leaves a slot for each part that it does not know. */
export async function renderWord(bytes: Buffer, parts: OfficeParts, depth = 0): Promise<Rendered> {
  const main = mainPartOf(parts, "document");
  const relations = relationsOf(parts, main);
  const pathOf = (type: string): string => relations.find((relation) => relation.type === type)?.path ?? "";
  const stylesOf = readWordStyles(parts.get(pathOf("styles")));
  const unread: string[] = [];
  const slots: Array<{ path: string; isDiagram: boolean }> = [];
  const token = randomUUID();
  const depthMark = (depth: number): string => `${token}/${depth};`;
  for (const path of [main, pathOf("footnotes"), pathOf("endnotes")].filter((each) => parts.has(each))) {
    const targets = new Map(relationsOf(parts, path).map((relation) => [relation.id, relation.path]));
    const slotFor = (element: Element): string => {
      const isDiagram = localName(element.name) === "relIds";
      const target = targets.get(attributeOf(element, isDiagram ? "dm" : "id") ?? "") ?? "";
      return `${token}:${slots.push({ path: target, isDiagram }) - 1};`;
    };
    const xml = plainRuns(parts.get(path) ?? "", { stylesOf, slotFor, onUnread: (kind) => unread.push(kind) });
    parts.set(path, path === main ? spellOutParagraphs(xml, stylesOf, parts.get(pathOf("numbering")), depthMark) : xml);
  }

  const convertImage = mammoth.images.imgElement(async () => {
    unread.push(PICTURES);
    return { src: "" };
  });
  const { value } = await mammoth.convertToHtml(
    { buffer: pack(parts) },
    { convertImage, includeEmbeddedStyleMap: false },
  );
  const page = parseMarkup(
    value
      .replace(/<a href="#(?:foot|end)note-ref-[^"]*">↑<\/a>/g, "")
      .replace(new RegExp(`${token}/(\\w+);`, "g"), '<span data-list-depth="$1"></span>')
      .replace(new RegExp(`${token}:(\\d+);`, "g"), '<slot name="$1"></slot>'),
  );
  if (slots.length === 0) return { page, unread };

  const wanted = new Set(slots.map(({ path }) => path.toLowerCase()));
  const files = new Map(
    [...extract(bytes, (name) => wanted.has(name.toLowerCase()))].map(([name, data]) => [name.toLowerCase(), data]),
  );
  const renderInner = (inner: Buffer): Promise<Rendered> => renderWord(inner, unpack(inner), depth + 1);
  const render = async ({ path = "", isDiagram = false } = {}): Promise<Rendered> => {
    const file = files.get(path.toLowerCase());
    try {
      if (file && isDiagram) return renderLines(diagramLines(parts.get(path) ?? ""));
      if (file && depth < EMBEDDING_DEPTH_MAX) return await renderEmbedded(path, file, renderInner);
    } catch (error) {
      if (hasCode(error, "DOCUMENT_TOO_LARGE")) throw error;
    }
    return { ...renderLines([]), unread: [`missing or damaged ${isDiagram ? "diagrams" : "embedded files"}`] };
  };
  for (const slot of elementsOf(page).filter(({ name }) => name === "slot")) {
    const rendered = await render(slots[Number(slot.attribs.name)]);
    slot.name = "div";
    slot.children = rendered.page.children;
    for (const kind of rendered.unread) unread.push(kind);
  }
  return { page, unread };
}
