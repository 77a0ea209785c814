import { type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import type { Content } from "../content/model.js";
import { corrupt, encrypted } from "../content/refusals.js";
import { MARGIN_COMMENTS, unreadWarnings } from "../content/unread.js";
import { parseMarkup } from "../html/dom.js";
import { childOf, childrenOf, extract, findAll } from "../office/archive.js";
import { runningLinesIn } from "../office/flow.js";
import { Styles } from "../opendocument/styles.js";
import { type OpenDocument, TextReader } from "../opendocument/text.js";
import { cleanText } from "../text/clean.js";

const PARTS = ["META-INF/manifest.xml", "content.xml", "styles.xml", "meta.xml"];

function readText(body: Element, file: OpenDocument, styleRoot: Element | undefined): Content {
  const reader = new TextReader(file);
  const blocks = reader.prose.blocks(reader.read(body));
  // The headers' automatic styles have the same names as the body's.
  const margins = new TextReader({ ...file, styles: new Styles([styleRoot]) });
  const pages = childrenOf(childOf(styleRoot, "master-styles"), "master-page");
  return {
    blocks,
    dropped: runningLinesIn(pages.flatMap((page) => margins.read(page))),
    warnings: [...unreadWarnings(reader.unread), ...(reader.hasComments ? [MARGIN_COMMENTS] : [])],
  };
}

export async function parse(bytes: Buffer): Promise<Content> {
  const parts = extract(bytes, (path) => PARTS.includes(path));
  const rootOf = (path: string): Element | undefined =>
    parseMarkup(parts.get(path)?.toString() ?? "", { xmlMode: true }).children.find(isTag);
  const entries = childrenOf(rootOf("META-INF/manifest.xml"), "file-entry");
  if (entries.some((entry) => childOf(entry, "encryption-data"))) throw encrypted();
  const [root, styleRoot, meta] = [rootOf("content.xml"), rootOf("styles.xml"), rootOf("meta.xml")];
  const file: OpenDocument = {
    styles: new Styles([styleRoot, root]),
    types: new Map(entries.map(({ attribs }) => [attribs["manifest:full-path"], attribs["manifest:media-type"]])),
  };
  const property = (name: string): string => cleanText(textContent(findAll(meta, name).slice(0, 1)));
  const origin = { author: property("initial-creator") || property("creator"), modified: property("date") };
  const body = childOf(root, "body")?.children.find(isTag);
  switch (body?.name) {
    case "office:text":
      return { ...origin, ...readText(body, file, styleRoot) };
    case "office:spreadsheet":
      return { ...origin, ...(await import("../opendocument/spreadsheet.js")).readSpreadsheet(body, file) };
    case "office:presentation":
      return {
        ...origin,
        ...(await import("../opendocument/presentation.js")).readPresentation(body, file, styleRoot),
      };
    default:
      throw corrupt("the archive holds no text, spreadsheet or presentation.");
  }
}
