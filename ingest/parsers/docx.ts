import type { Content } from "../content/model.js";
import { MARGIN_COMMENTS, unreadWarnings } from "../content/unread.js";
import { htmlToBlocks } from "../html/blocks.js";
import { findAll, mainPartOf, propertiesOf, relationsOf, unpack } from "../office/archive.js";
import { renderWord } from "../office/word-html.js";
import { runningLines } from "../office/word-runs.js";

export async function parse(bytes: Buffer): Promise<Content> {
  const parts = unpack(bytes);
  const relations = relationsOf(parts, mainPartOf(parts, "document"));
  const related = (types: RegExp): string[] =>
    relations.filter(({ type }) => types.test(type)).map(({ path }) => parts.get(path) ?? "");
  const { page, unread } = await renderWord(bytes, parts);
  const blocks = htmlToBlocks(page);
  const warnings = unreadWarnings(unread);
  if (related(/^comments$/).some((xml) => findAll(xml, "comment").length > 0)) warnings.push(MARGIN_COMMENTS);
  const { title, author, modified } = propertiesOf(parts);
  return {
    // The stored title is often left over from a template, so it counts only if the text bears it out.
    title: blocks.slice(0, 10).some((block) => block.kind !== "table" && block.text === title) ? title : undefined,
    author,
    modified,
    blocks,
    dropped: related(/^(header|footer)$/).flatMap(runningLines),
    warnings,
  };
}
