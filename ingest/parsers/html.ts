import type { Block, Content } from "../content/model.js";
import { unreadWarnings } from "../content/unread.js";
import { findArticle } from "../html/article.js";
import { htmlToBlocks } from "../html/blocks.js";
import { descendants, parseMarkup } from "../html/dom.js";
import { metadataOf } from "../html/metadata.js";
import { applyStyles } from "../html/styles.js";
import { unreadParts } from "../html/unread-parts.js";
import { withoutSpaces } from "../text/clean.js";
import { decodeText } from "../text/decode.js";

export function parse(bytes: Buffer): Content {
  const { text, warnings } = decodeText(bytes);
  const page = parseMarkup(text);
  applyStyles(page);
  const nodes = descendants(page);
  const { root, dropped } = findArticle(page);
  const metadata = metadataOf(nodes, new Set(descendants(root)));
  const blocks = htmlToBlocks(root);
  warnings.push(...unreadWarnings(unreadParts(root.children)));
  const title = root === page || blocks.length === 0 ? undefined : metadata.title;
  return { ...metadata, blocks: title ? underTitle(blocks, title) : blocks, warnings, dropped };
}

/** A site prints the title outside the article, or breaks it over several lines inside. */
function underTitle(blocks: Block[], title: string): Block[] {
  const opening = blocks.slice(0, 5).map((block) => (block.kind === "table" ? "|" : withoutSpaces(block.text)));
  const lines = opening.findIndex((_, index) => opening.slice(0, index + 1).join("") === withoutSpaces(title)) + 1;
  if (lines === 0 && opening.includes(withoutSpaces(title))) return blocks;
  return [{ kind: "heading", level: 1, text: title, locator: {} }, ...blocks.slice(lines)];
}
