import { type AnyNode, type Document, type Element, isTag } from "domhandler";
import { findAll } from "domutils";
import { PICTURES } from "../content/unread.js";
import { isUnread } from "./blocks.js";
import { parseMarkup } from "./dom.js";
import { applyStyles } from "./styles.js";

const ICON_PIXELS_MAX = 64;

function kindOf({ name, attribs, children }: Element): string | undefined {
  const isIcon = [attribs.width, attribs.height].some(
    (size) => /^\d+(px)?$/.test(size ?? "") && Number.parseInt(size ?? "", 10) <= ICON_PIXELS_MAX,
  );
  if (
    isIcon ||
    (name === "img" &&
      /\b(icons?|logo|spacer|emoji|emoticons?)\b/i.test(`${attribs.class} ${attribs.src?.slice(0, 300)}`))
  )
    return undefined;
  if (/^(iframe|frame)$/.test(name)) return "frames";
  if (/^(object|embed)$/.test(name)) return "embedded objects";
  const isLabelledDrawing = name === "svg" && findAll((inner) => inner.name === "text", children).length > 0;
  return name === "img" || name === "canvas" || isLabelledDrawing ? PICTURES : undefined;
}

/** The kind of each part of a page that shows something other than its text. */
export function unreadParts(nodes: AnyNode[]): string[] {
  return nodes
    .filter(isTag)
    .flatMap((element) => kindOf(element) ?? (isUnread(element) ? [] : unreadParts(element.children)));
}

/** A page as its styles show it, and the kinds of what it holds that is not read. */
export interface Rendered {
  page: Pick<Document, "children">;
  unread: string[];
}

export function renderHtml(html: string): Rendered {
  const page = parseMarkup(html);
  applyStyles(page);
  return { page, unread: unreadParts(page.children) };
}
