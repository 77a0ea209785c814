import { type Block, linesOf } from "../content/model.js";
import { hasWide, widthOf, withoutSpaces } from "../text/clean.js";
import { endsSentence } from "../text/markers.js";
import { MONTH_NAMES } from "../text/months.js";
import { labelsOf, type NumberLabel, placeOf } from "./labels.js";

/** A block, with what its words and its neighbours say of its part in the document. */
export interface BlockLine {
  block: Block;
  /** Empty for a table. */
  text: string;
  label: NumberLabel | undefined;
  /** How many of the file's own lists it lies in. */
  depth: number | undefined;
  part: "title" | "heading" | "name" | "caption" | "signature" | "question" | "table" | "text";
  /** The nearest later line that has a label or is a heading. */
  nextMarked?: BlockLine;
}

export const TABLE_NAME = /^(附?表|Table) ?[\d一二三四五六七八九十]/;

const OPENING_LINES = 6;
const SIGNERS_MAX = 4;
const DAY = new RegExp(
  "^(?:Dated?:? |日期[:：] ?)?(?:[\\d〇○零一二三四五六七八九 ]{4,5}年[\\d一二三四五六七八九十 ]{1,4}月[\\d一二三四五六七八九十 ]{1,5}日|\\d{4}[-./]\\d\\d?[-./]\\d\\d?|" +
    `(?:\\d\\d?(?:st|nd|rd|th)? )?(?:${MONTH_NAMES})\\.?(?: \\d\\d?(?:st|nd|rd|th)?)?,? \\d{4}\\.?)$`,
  "i",
);
const ISSUER =
  /(?:政府|[局厅委部院会处室署科]|公司|中心|集团|银行|学校|大学)(?:[（(].{1,4}[)）])?$|^[A-Z.]{2,}(?: [A-Z.]{2,}){1,3}$/;
const FAREWELL =
  /^(?:特此(?:通知|公告|通告|函告|批复)[。！]?|(?:Yours )?(?:sincerely|faithfully),?|(?:Kind |Best )?regards,?|Signed\b.{0,60})$/i;

export function introduces(text: string): boolean {
  if (/[:：]$|[—–]$/.test(text.slice(-1))) return true;
  const last =
    text
      .slice(-200)
      .split(/[。！？]|[.!?] /)
      .findLast(Boolean) ?? "";
  return /如下|下列|以下(?:[几各\d一二两三四五六七八九十]|条件|情形|材料|步骤|方式|内容|要求|规定|标准)|\b(?:the following|as follows|these steps|(?:steps|listed|shown|out) below)\b/i.test(
    last,
  );
}

function isShort(text: string): boolean {
  return text !== "" && widthOf(text) <= 60 && !endsSentence(text) && !/[,，、]$/.test(text);
}

/** Whether the words could name what follows them. */
function isName({ block, text, label, depth }: BlockLine): boolean {
  const words = text.slice(label?.text.length).trim();
  if (block.kind !== "paragraph" || (label ? !label.numbering : depth)) return false;
  if (block.isBold && widthOf(text) <= 120 && !/[。.!！;；]$|[:：]./.test(words)) return true;
  if (label?.role === "division") return widthOf(text) <= 80 && !endsSentence(text);
  if (
    !isShort(words) ||
    !/\p{L}{2}/u.test(words) ||
    /^\p{Ll}|[:：=＝，。；|]|\[[A-Z_]+\]|[〔[]\d+[〕\]]|\d ?[元%]|[$£€¥] ?\d|^\d{4}年\d+月\d+日/u.test(words) ||
    DAY.test(words)
  )
    return false;
  return hasWide(words) ? widthOf(words) <= 40 : words.split(" ").length <= 8;
}

/** A name holds sentences, a list or a table. Among other short lines it is one of a list with no bullets. */
function namesWhatFollows(lines: BlockLine[], at: number): boolean {
  const [before, line, next, after] = [lines[at - 1], lines[at] as BlockLine, lines[at + 1], lines[at + 2]];
  if (!next || !isName(line)) return false;
  const { label, block } = line;
  if (label && label.role !== "item" && label.role !== "division") return false;
  if (label?.role === "division") return next.label?.style !== label.style && before?.label?.style !== label.style;
  if (next.block.kind === "heading") return !label && next.block.level > 6 && next.label?.numbering?.number === "1";
  const isBold = block.kind === "paragraph" && block.isBold;
  if (label) {
    const isListed = before?.part === "text" && (introduces(before.text) || before.label?.style === label.style);
    const isOwn = next.label?.role === "decimal" || (!next.label && !next.depth);
    return !isListed && isOwn && (line.depth ?? 1) === 1;
  }
  if (isBold) return true;
  if (before?.part === "text" && !before.label && (isName(before) || /[:：]$/.test(before.text))) return false;
  const isBody = (other: BlockLine | undefined): boolean =>
    other !== undefined && other.block.kind !== "heading" && (other.label !== undefined || !isShort(other.text));
  return isBody(next) || (before?.part !== "name" && isName(next) && isBody(after));
}

/** Marks the names and the day under a document's last sentence. */
function markSignature(lines: BlockLine[], at: number): void {
  const isPlain = (line: BlockLine | undefined): line is BlockLine =>
    line?.block.kind === "paragraph" && !line.label && !line.depth;
  const line = lines[at];
  if (!isPlain(line) || widthOf(line.text) > 80) return;
  // The day may stand after its issuer, or after a place.
  const words = line.text.split(/(?<=\p{Script=Han}) (?=[\d二]\S{3}年)|(?<=^(?:\p{Lu}\p{L}+ ){0,3}\p{Lu}\p{L}+), /u);
  if (!DAY.test(words.at(-1) ?? "") && !FAREWELL.test(line.text)) return;
  let first = at;
  const signs = (other: BlockLine | undefined): boolean =>
    isPlain(other) && (isShort(other.text) || FAREWELL.test(other.text));
  while (at - first < SIGNERS_MAX && signs(lines[first - 1])) first--;
  const before = lines[first - 1];
  if (!before || before.block.kind === "heading" || first < 2 || /[:：?？]$/.test(before.text)) return;
  const rest = lines.slice(at + 1, at + 2 + SIGNERS_MAX);
  const isLast = rest.length <= SIGNERS_MAX && rest.every(signs);
  const signers = [words.at(-2), lines.slice(first, at).at(-1)?.text];
  const isSigned = DAY.test(words.at(-1) ?? "") && signers.some((signer) => ISSUER.test(signer ?? ""));
  if (!isLast && !isSigned) return;
  for (const signed of lines.slice(first, isLast ? undefined : at + 1)) signed.part = "signature";
}

export function readLines(blocks: Block[], title: string): BlockLine[] {
  const texts = blocks.map((block) => (block.kind === "table" ? "" : (linesOf(block)[0] ?? "")));
  const labels = labelsOf(texts.map((text, at) => ({ text, isHeading: blocks[at]?.kind === "heading" })));
  const lines = blocks.map(
    (block, at): BlockLine => ({
      block,
      text: texts[at] ?? "",
      label: labels[at],
      depth: block.kind === "paragraph" ? block.depth : undefined,
      part: block.kind === "paragraph" ? "text" : block.kind,
    }),
  );
  const titled = lines.slice(0, OPENING_LINES).find(({ text }) => text && withoutSpaces(text) === withoutSpaces(title));
  if (titled && lines.length > 1 && !titled.label) titled.part = "title";
  for (const at of lines.keys()) markSignature(lines, at);
  const lastOfStyle = new Map<string, BlockLine>();
  for (const [at, line] of lines.entries()) {
    const style = `${line.label?.style} ${line.depth ?? 1}`;
    // The last item of a list is no heading of what comes after the list.
    const endsList =
      line.label?.role === "item" && placeOf(line.label) !== 1 && lastOfStyle.get(style)?.part === "text";
    lastOfStyle.set(style, line);
    if (line.part !== "text") continue;
    const { text, label, depth } = line;
    const next = lines[at + 1];
    const isAnswered = next !== undefined && next.block.kind !== "heading" && next.part !== "signature";
    const isQuestion =
      /^[^。!！]*[?？]$/.test(text) && widthOf(text) <= 160 && !text.includes(". ", label?.text.length);
    const isOfList = endsList || next?.label?.style === label?.style || (depth ?? 1) > 1;
    const standsAlone = label ? label.style === "1." && !isOfList : !depth;
    const isAboveTable = next?.part === "table" || (lines[at + 2]?.part === "table" && widthOf(next?.text ?? "") <= 40);
    if (TABLE_NAME.test(text) && isAboveTable && widthOf(text) <= 80 && !endsSentence(text)) line.part = "caption";
    else if (isQuestion && isAnswered && standsAlone && lines[at - 1]?.label?.role !== "question")
      line.part = "question";
    else if (!endsList && next?.part !== "signature" && namesWhatFollows(lines, at)) line.part = "name";
  }
  for (let at = lines.length - 2; at >= 0; at--) {
    const next = lines[at + 1] as BlockLine;
    (lines[at] as BlockLine).nextMarked = next.label || next.part === "heading" ? next : next.nextMarked;
  }
  return lines;
}
