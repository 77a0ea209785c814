import { parse } from "node:path";
import type { Content } from "../content/model.js";
import { cleanText, widthOf } from "./clean.js";
import { TITLE_KIND } from "./english-titles.js";
import { endsSentence, startsWithMarker } from "./markers.js";

/** How the title of a Chinese official document ends. */
export const OFFICIAL_TITLE =
  /(?:通知|公告|通告|决定|意见|批复|办法|规定|条例|细则|措施|方案|计划|规划|指引|指南|规程|制度|标准)(?:[（(][^（(]{1,16}[)）])?$/;

const MAIL_HEADER = /^(?:from|to|sent|date|发件人|收件人|寄件者)\s*[:：]|^memo(?:randum)?$/i;
const NAMES_A_DOCUMENT = new RegExp(`\\b(?:${TITLE_KIND}|SOP)\\b`, "i");
const SUBJECT = /(?:^|\s)(?:subject|re|主题|主旨)\s*[:：]\s*(.{1,120})$/im;

/** The title that the file states, or else a top heading, an e-mail's subject or a first line, or else the file's name. */
export function titleOf({ title, blocks }: Content, fileName: string): string {
  const opening = blocks.slice(0, 6).flatMap((block) => (block.kind === "table" ? [] : [block]));
  const [first] = blocks;
  const firstLine = first?.kind === "table" || first?.locator.sheet !== undefined ? undefined : first?.text;
  const standsAlone = (text: string): boolean => widthOf(text) <= 120 && !endsSentence(text) && !startsWithMarker(text);
  const official = opening.filter(({ text }) => OFFICIAL_TITLE.test(text) && standsAlone(text));
  // A sheet's name, such as 补贴标准, is shorter than the title written on the sheet.
  const written = official.find(({ locator }) => locator.sheet === undefined || locator.cell !== undefined);
  // A first line in capitals may be only the organisation's name.
  const second = opening[1]?.text ?? "";
  const isLetterhead = /^[A-Z][A-Z &.,'-]+$/.test(firstLine ?? "") && !NAMES_A_DOCUMENT.test(firstLine ?? "");
  const underLetterhead = isLetterhead && standsAlone(second) && NAMES_A_DOCUMENT.test(second) && second;
  return (
    cleanText(title ?? "") ||
    opening.find((block) => block.kind === "heading" && block.level === 1 && !startsWithMarker(block.text))?.text ||
    (MAIL_HEADER.test(firstLine ?? "") && opening.map(({ text }) => SUBJECT.exec(text)?.[1]).find(Boolean)) ||
    (written ?? official[0])?.text ||
    underLetterhead ||
    (firstLine && blocks.length > 1 && standsAlone(firstLine) ? firstLine : cleanText(parse(fileName).name))
  );
}
