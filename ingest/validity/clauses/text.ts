import { groupAdjacent } from "../../../contracts/values/collections.js";
import { foldForms } from "../../../contracts/values/text.js";
import { markDates } from "./dates.js";

/** A piece of the document: `raw` as written, for quoting, and `text` normalised, for matching. */
export type TextPassage = { raw: string; text: string };
export type TextLine = TextPassage & { sentences: TextPassage[] };

const QUOTE_LENGTH_MAX = 400;
const WIDE = "\\p{Script=Han}○《》〈〉〔〕【】、。";
const SPACE_BY_WIDE = new RegExp(` (?=[${WIDE}])|(?<=[${WIDE}]) `, "gu");
const TRADITIONAL = "辦條規細則發佈頒實執試廢時為於從後個兩號訂過準約當屆滿長效關書廳國務縣區計劃見適";
const SIMPLIFIED = "办条规细则发布颁实执试废时为于从后个两号订过准约当届满长效关书厅国务县区计划见适";
const TRADITIONAL_FORM = new RegExp(`[${TRADITIONAL}]`, "g");

/** Folds width, Markdown marks and the spaces that PDFs and OCR put into Chinese. */
export function fold(raw: string): string {
  return foldForms(raw)
    .replace(/[\u00ad\u200b-\u200f\u2060\ufeff*`]/g, "")
    .replace(/\s+/g, " ")
    .replace(/^[ #>]+/, "")
    .replace(SPACE_BY_WIDE, "")
    .replace(TRADITIONAL_FORM, (form) => SIMPLIFIED.charAt(TRADITIONAL.indexOf(form)))
    .trim();
}

export function normalise(raw: string): string {
  return markDates(fold(raw));
}

/** A long passage is cut to the side where its verb stands. */
export function quoteOf(raw: string, side: "start" | "end" = "start"): string {
  const text = raw.trim();
  const cut = side === "start" ? text.slice(0, QUOTE_LENGTH_MAX) : text.slice(-QUOTE_LENGTH_MAX);
  return cut.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

const BREAKS_OFF =
  /(?:[自至从起之，、]|有效期?|《[^《》]{0,80}|\b(?:on|of|from|until|through|after|is|are|be|shall|and|the))$/;
const OPEN_CLAUSE = /(?:本.{1,6}[自从于]|有效期|[》）)]同)[^。；;|:：]{0,40}$|\b[Tt]his [^.|:]{20,120}$/;
const STARTS_ANEW = /^\s*(?:第.{1,6}[条章]|[(（]?[\d一二三四五六七八九十]{1,3}[、.)）]|附件|#|[-*] |Sec)|[|:：]/;

function continues(previous: string, line: string): boolean {
  const tail = previous.slice(-160);
  if (tail.includes("|") || STARTS_ANEW.test(line.slice(0, 12))) return false;
  if (BREAKS_OFF.test(tail)) return true;
  return OPEN_CLAUSE.test(tail) && !/(?:施行|实施|执行|生效|废止|[止。.])$/.test(tail) && /[。.]/.test(line);
}

/** Rejoins sentences that a hard wrap or a page break cut in two. */
function unwrap(text: string): string[] {
  const lines = text.split(/\r\n?|\n/).flatMap((line) => line.trim() || []);
  const paragraphs = groupAdjacent(lines, (_, line, open) => continues(open.slice(-2).join(" "), line));
  return paragraphs.map((paragraph) => paragraph.join(" "));
}

const SENTENCE_END = /“[^“”]{0,600}”|([。!?！？]|(?<!\b(?:No|Nos|Sec|SEC|Inc|Ltd|[A-Za-z]))\.(?= +[A-Z(]))/g;

function splitSentences(raw: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const match of raw.matchAll(SENTENCE_END)) {
    if (!match[1] && !match[0].endsWith("。”")) continue;
    const end = match.index + match[0].length;
    sentences.push(raw.slice(start, end));
    start = end;
  }
  return [...sentences, raw.slice(start)].filter((sentence) => sentence.trim());
}

export function readLines(text: string): TextLine[] {
  return unwrap(text).map((raw) => {
    const sentences = splitSentences(raw).map((sentence) => ({ raw: sentence, text: normalise(sentence) }));
    return { raw, text: sentences.map((sentence) => sentence.text).join(" "), sentences };
  });
}

const NUMBERING =
  /^(?:第[\d一二三四五六七八九十百千零〇]{1,8}条[:、]?|\(?[一二三四五六七八九十]{1,3}[、.)]|\(?\d{1,3}(?:[-.]\d{1,3}){0,3}[、.)]|\d{1,3}(?:\.\d{1,3}){1,3}|\([a-z]\)|[-•·]|sec(?:tion|\.) [-\d]+\.?) ?/i;

export function withoutNumbering(text: string): string {
  return text.replace(NUMBERING, "");
}

/** A cited title, which may itself cite one. */
export const CITED_TITLE = "《(?:[^《》]|《[^《》]{1,100}》){1,200}》";
const CITED_TITLES = new RegExp(CITED_TITLE, "g");

export function withoutTitles(text: string): string {
  return text.replace(CITED_TITLES, "《》");
}

const SUPPOSED =
  /[?吗]$|会不会|是不是|要不要|有.{0,3}(?:问|反映|以为|提议)|[据听传]说|传言|希望|打算|正在(?:研究|考虑)|\b(?:hop(?:e|es|ing)|whether|rumou?rs?|considering|thinking|suggest(?:s|ed)?|would like|(?:plan|intend|expect)(?:s|ning|ing)? to)\b/i;

/** A question, a wish or hearsay ends and changes nothing. */
export function isSupposed(sentence: string): boolean {
  return SUPPOSED.test(withoutTitles(sentence));
}
