import type { Block } from "../content/model.js";
import { widthOf } from "./clean.js";
import { articleLabel, DIVISION, endsWithLeader, PART, SUBPART } from "./markers.js";

// Below H1 to H6, so that headings found by their numbers nest inside those that the file marks.
const LEVELS: Record<string, number> = { 编: 7, 篇: 7, 部分: 7, 章: 8, 节: 9, 節: 9 };
const ATTACHMENT = /^附(?:件|录|表) ?[\d一二三四五六七八九十]{0,3}[:：]?$/;

/** Finds the headings that a file marks only by their numbers, such as 第二章 and 一、. */
export function outline(blocks: Block[]): Block[] {
  let inArticle = false;
  return blocks.map((block, index) => {
    if (block.kind === "heading") inArticle = false;
    if (block.kind !== "paragraph") return block;
    if (articleLabel(block.text)) inArticle = true;
    const level = levelOf(block.text, blocks[index + 1], inArticle);
    if (level === undefined) return block;
    inArticle = false;
    return { ...block, kind: "heading", level };
  });
}

function levelOf(text: string, next: Block | undefined, inArticle: boolean): number | undefined {
  if (ATTACHMENT.test(text) && !(next?.kind === "paragraph" && /^\d/.test(next.text))) return 7;
  if (widthOf(text) > 70 || /[。；;]|[，,：:]$/.test(text) || endsWithLeader(text)) return undefined;
  const unit = DIVISION.exec(text)?.[1];
  if (unit) return LEVELS[unit];
  if (/^(?:Chapter|CHAPTER|Part|PART) (?:\d+|[IVX]+)\b(?! [a-z])/.test(text)) return 8;
  // Inside an article, and in a run of like lines, these numbers mark the items of a list.
  if (inArticle || !next || /\d{4}年|废止《/.test(text)) return undefined;
  const following = next.kind === "table" ? "" : next.text;
  if (PART.test(text) && !PART.test(following)) return 10;
  const hasBody = next.kind === "table" || /[。：]/.test(following);
  if (SUBPART.test(text) && hasBody && !SUBPART.test(following) && !PART.test(following)) return 11;
  return undefined;
}
