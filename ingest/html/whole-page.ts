import type { Content } from "../content/model.js";
import { unreadWarnings } from "../content/unread.js";
import { htmlToBlocks } from "./blocks.js";
import { renderHtml } from "./unread-parts.js";

/** HTML that is all document, as a mail's body or an export is. No article is looked for in it. */
export function wholePage(html: string): Content {
  const { page, unread } = renderHtml(html);
  return { blocks: htmlToBlocks(page), warnings: unreadWarnings(unread) };
}
