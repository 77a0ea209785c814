import type { Numbering } from "../../contracts/knowledge/links.js";
import { chineseNumber } from "../../language/numerals.js";
import { articleLabel } from "../text/markers.js";

/** The number or bullet that opens a line. */
export interface NumberLabel {
  text: string;
  /** Lines of one list, or articles of one law, share it. */
  style: string;
  role: "division" | "article" | "part" | "decimal" | "question" | "item";
  numbering?: Numbering;
}

type Form = [pattern: RegExp, style: string, role: NumberLabel["role"], unit?: Numbering["unit"]];

const HAN = "[〇零一二两三四五六七八九十百千]{1,8}";
const COUNT = `(?:${HAN}|[\\d０-９]{1,4})`;
const NAMED = "(\\d{1,3}(?:\\.\\d{1,3})*|[IVX]{1,6}|[A-Z])(?=$|[.:：]| ?[-–—]| [^a-z])[.:：]?";
const form = (source: string): RegExp => new RegExp(`^${source}`);

/** The first group is the number. */
const FORMS: Form[] = [
  [form(`第 ?(${COUNT}) ?(?:编|編|篇|部分)`), "编", "division", "part"],
  [form(`第 ?(${COUNT}) ?章`), "章", "division", "chapter"],
  [form(`第 ?(${COUNT}) ?[节節]`), "节", "division", "section"],
  [form(`(?:Part|PART) ${NAMED}`), "Part", "division", "part"],
  [form(`(?:Chapter|CHAPTER) ${NAMED}`), "Chapter", "division", "chapter"],
  [form(`附[件录錄] ?(${COUNT}|[A-Z])(?![.．、]\\D)[:：]?`), "annex", "division", "annex"],
  [form(`(?:Annex|ANNEX|Appendix|APPENDIX|Schedule|SCHEDULE|Exhibit) ${NAMED}`), "annex", "division", "annex"],
  [form(`(?:Article|ARTICLE) ${NAMED}`), "Article", "article", "article"],
  [form(`(?:Section|SECTION|Clause|Rule|Regulation) ${NAMED}`), "Section", "article", "section"],
  [/^([A-PR-Z]\d{1,2})\.(?= [A-Z])/, "A1", "decimal", "section"],
  [/^([一二三四五六七八九十]{1,3}) ?[、．]/, "一、", "part", "section"],
  [/^(?:Q|问题|問題|问|問|Question) ?(\d{1,3})? ?[:：.、]/, "Q", "question", "question"],
  [form(`(?:Step|STEP|步骤|步驟) ?(${COUNT})[.:：、]?`), "step", "item", "step"],
  [form(`第(${COUNT})步[:：、，]?`), "step", "item", "step"],
  [
    /^(\d{1,3}(?:\.\d{1,3})+)(?:\.? (?=[^a-z\d%万亿元倍米天个年])(?![KMGT](?:B|Hz|bps)\b)|\.?(?=[\p{Script=Han}]{2})(?![万亿元倍米天个年小公千分]))/u,
    "1.1",
    "decimal",
    "section",
  ],
  [/^[（(]([一二三四五六七八九十]{1,3})[)）]/, "(一)", "item", "item"],
  [/^([\d０-９]{1,3})[.．、](?!\d)/, "1.", "item", "item"],
  [/^(\d{1,3})[.．、](?=(?:19|20)\d\d年)/, "1.", "item", "item"],
  [/^(\d{1,3})[)）]/, "1)", "item", "item"],
  [/^[（(](\d{1,3})[)）]/, "(1)", "item", "item"],
  [/^([①-⑳])/, "①", "item", "item"],
  [/^[（(]([a-z]|[ivx]{2,6})[)）]/, "(a)", "item", "item"],
  [/^[（(]([A-Z]|[IVX]{2,6})[)）]/, "(A)", "item", "item"],
  [/^([a-z]|[ivx]{2,6})[.)](?= )/, "a.", "item", "item"],
  [/^([A-Z]|[IVX]{2,6})[.)](?= )/, "A.", "item", "item"],
];
const BULLET = /^(?:[-*+–](?= )|[•·●○■□▪◦◆►☑☒☐])/;
const ROMAN: Record<string, number> = { i: 1, v: 5, x: 10 };

function romanOf(letters: string): string {
  const values = [...letters].map((letter) => ROMAN[letter] ?? 0);
  return String(values.reduce((sum, value, at) => sum + (value < (values[at + 1] ?? 0) ? -value : value), 0));
}

function canonical(written: string): string {
  const plain = written.normalize("NFKC").toLowerCase();
  return /^[\da-z.-]+$/.test(plain) ? plain.replace(/^0+(?=\d)/, "") : String(chineseNumber(plain));
}

function articleOf(text: string): NumberLabel {
  const [, number = "", added] =
    /(\d+(?:[.-]\d+)*|[〇零一二两三四五六七八九十百千]+)(?:.*之(.))?/.exec(text.normalize("NFKC")) ?? [];
  const style = text.startsWith("第") ? "条" : /^a/i.test(text) ? "Article" : "Section";
  const numbering: Numbering = {
    unit: style === "Section" ? "section" : "article",
    number: [number, added].flatMap((part) => (part ? canonical(part) : [])).join("-"),
  };
  return { text, style, role: "article", numbering };
}

export function labelOf(line: string): NumberLabel | undefined {
  const article = articleLabel(line);
  if (article) return articleOf(article);
  for (const [pattern, style, role, unit] of FORMS) {
    const [text, written] = pattern.exec(line) ?? [];
    if (!text) continue;
    if (!written || !unit) return { text, style, role };
    const number = canonical(written);
    // An item keeps its letters, as "(ii)" is cited. Chapter IV is chapter 4.
    const isRoman = role !== "item" && /^[ivx]+$/.test(number);
    return { text, style, role, numbering: { unit, number: isRoman ? romanOf(number) : number } };
  }
  const [bullet] = BULLET.exec(line) ?? [];
  return bullet ? { text: bullet, style: /[☑☒☐]/.test(bullet) ? "☐" : bullet, role: "item" } : undefined;
}

/** Its place in its list, from 1. */
export function placeOf({ style, numbering }: NumberLabel): number | undefined {
  const last = numbering?.number.split("-")[0]?.split(".").at(-1);
  if (!last) return undefined;
  if (style.endsWith("roman")) return Number(romanOf(last));
  return /^\d/.test(last) ? Number(last) : last.charCodeAt(0) - 96;
}

/** Settles what one line cannot: "(i)" after "(h)" is a letter, and the "2" of a heading "2 Visitors" counts on from 1. */
export function labelsOf(lines: Array<{ text: string; isHeading: boolean }>): Array<NumberLabel | undefined> {
  const labels = lines.map(({ text }) => labelOf(text));
  const lastLetter = new Map<string, number>();
  const bare = lines.map(({ text, isHeading }) => (isHeading ? /^\d{1,2}(?= \p{L})/u.exec(text)?.[0] : undefined));
  const hasBareNumbers = bare.includes("1") && (bare.includes("2") || labels.some((label) => label?.text === "1.1"));
  let count = 0;
  return labels.map((label, at): NumberLabel | undefined => {
    const number = label?.numbering?.number ?? bare[at] ?? "";
    if (!label && hasBareNumbers && (number === "1" || Number(number) === count + 1)) {
      count = Number(number);
      return { text: number, style: "1.", role: "item", numbering: { unit: "section", number } };
    }
    if (label?.role !== "item" || !/^[a-z]/.test(number)) return label;
    const isNextLetter = lastLetter.get(label.style) === number.charCodeAt(0) - 1;
    const isRoman =
      /^[ivx]+$/.test(number) &&
      (number.length > 1 || !isNextLetter || labels[at + 1]?.numbering?.number === `${number}i`);
    if (isRoman) return { ...label, style: `${label.style}roman` };
    lastLetter.set(label.style, number.charCodeAt(0));
    return label;
  });
}
