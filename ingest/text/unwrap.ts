import { groupAdjacent } from "../../contracts/values/collections.js";
import type { Paragraph } from "../content/model.js";
import { hasWide, joinLines, widthOf } from "./clean.js";
import { endsSentence, endsWithLeader, startsWithLabel, startsWithMarker } from "./markers.js";

const WRAP_COLUMNS_MIN = 40;
const WRAP_COLUMNS_MAX = 125;
/** The line under a title, which in a short file may be the widest line and so look wrapped. */
const DATE_LINE =
  /^(?:Issued|Dated?|Effective|Published|Approved|Adopted|Revised|Updated|Last (?:updated|revised)|Valid|Version)\b.{0,40}\d/;

/** Joins the lines that an editor wrapped, and keeps apart those that the writer ended. */
export function unwrap(lines: Paragraph[]): Paragraph[] {
  const widest = lines.reduce((most, { text }) => Math.max(most, widthOf(text)), 0);
  return groupAdjacent(lines, (last, line) => continues(last.text, line.text, widest)).map((group) => ({
    ...(group[0] as Paragraph),
    text: joinLines(group.map(({ text }) => text)),
    ...(group[0]?.isBold && { isBold: group.every(({ isBold }) => isBold) }),
  }));
}

function continues(before: string, after: string, widest: number): boolean {
  if (endsSentence(before) || endsWithLeader(before) || startsWithMarker(after)) return false;
  if (/[,，、]$/.test(before)) return true;
  if (DATE_LINE.test(after)) return false;
  if (startsWithLabel(before) && startsWithLabel(after)) return false;
  if (/^\p{Ll}/u.test(after) && before.includes(" ")) return true;
  const nextWord = hasWide(after.charAt(0)) ? 2 : (after.split(" ", 1)[0]?.length ?? 0);
  return widest >= WRAP_COLUMNS_MIN && widest <= WRAP_COLUMNS_MAX && widthOf(before) + nextWord >= widest * 0.9;
}
