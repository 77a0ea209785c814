import type { DocumentName, Numbering, Place } from "../../../contracts/knowledge/links.js";

/** A quotation, a document or some clauses stand in a sentence as one private-use character each. */
export const QUOTE = "[\\ue000-\\ue3ff]";
export const DOC = "[\\ue400-\\ue7ff]";
export const PLACE = "[\\ue800-\\uebff]";
const ANY_MARK = /[\ue000-\uebff]/g;
/** The number that stands for "the last change". */
export const LAST_ITEM = 0;
const MARKS_MAX = 0x400;

/** "that" is the document that was last spoken of, and "unknown" another whose name cannot be read. */
export type Named = DocumentName | "own" | "that" | "unknown";
interface Mention {
  document?: Named;
  places: Place[];
}

const DEPTHS: Array<Numbering["unit"]> = [
  "annex",
  "part",
  "chapter",
  "section",
  "article",
  "table",
  "paragraph",
  "item",
];

/** "The second paragraph", said after "Article 5, paragraph 1", is that article's. */
export function within(outer: Numbering[], inner: Numbering[]): Numbering[] {
  const depth = DEPTHS.indexOf(inner[0]?.unit ?? "item");
  return [...outer.filter(({ unit }) => DEPTHS.indexOf(unit) < depth), ...inner];
}

export function isInner({ clause, relative }: Place): boolean {
  const { unit, number = "" } = clause[0] ?? {};
  return !relative && (unit === "paragraph" || unit === "item") && !number.includes(".");
}

/** What the marks in one node's text stand for. */
export class Marks {
  private readonly quotes: string[] = [];
  private readonly mentions: Mention[] = [];
  /** The text ends inside a quotation. */
  isOpen = false;

  /** With `guessesNames`, words that only look like a title are marked as one. */
  constructor(readonly guessesNames = false) {}

  quote(words: string): string {
    return this.quotes.length < MARKS_MAX ? String.fromCharCode(0xe000 + this.quotes.push(words) - 1) : "";
  }

  mention(mention: Mention): string {
    const first = mention.places.length ? 0xe800 : 0xe400;
    return this.mentions.length < MARKS_MAX ? String.fromCharCode(first + this.mentions.push(mention) - 1) : "";
  }

  of(mark: string): Mention {
    return this.mentions[mark.charCodeAt(0) % MARKS_MAX] ?? { places: [] };
  }

  /** The text with its quotations' words, and without other marks. */
  words(text: string): string {
    return text.replace(ANY_MARK, (mark) => this.quotes[mark.charCodeAt(0) - 0xe000] ?? "").trim();
  }

  mentionsIn(text: string): Array<Mention & { before: string; after: string }> {
    return [...text.matchAll(/[\ue400-\uebff]/g)].map(({ 0: mark, index }) => ({
      ...this.of(mark),
      before: text.slice(Math.max(0, index - 80), index),
      after: text.slice(index + 1, index + 81),
    }));
  }
}

const CLOSERS: Record<string, string> = { "“": "”", "「": "」", "『": "』", "‘": "’", '"': '"', "'": "'" };
const LETTER = /[A-Za-z\d]/;

function closeOf(text: string, open: number): number {
  const [opener = "", closer] = [text[open], CLOSERS[text[open] ?? ""]];
  const isSingle = closer === "'" || closer === "’";
  let depth = 1;
  for (let at = open + 1; at < text.length; at++) {
    const opensAgain = opener === closer ? /[ (]/.test(text[at - 1] ?? "") && LETTER.test(text[at + 1] ?? "") : true;
    if (text[at] === opener && opensAgain) depth++;
    else if (text[at] === closer || (opener === "“" && text[at] === '"' && !text.includes("”", at))) {
      if (!(isSingle && LETTER.test(text[at + 1] ?? "")) && --depth === 0) return at;
    }
  }
  return -1;
}

/** Takes out the quotations, as written, so that their words cannot be taken for the sentence's. */
export function markQuotes(raw: string, marks: Marks): string {
  const text = raw.replace(ANY_MARK, "").replace(/``|‘‘/g, "“").replace(/''|’’/g, "”");
  let [marked, from, singlesLeft] = ["", 0, 50];
  for (const { 0: opener, index } of text.matchAll(/《[^《》]{1,200}》|[“「『]|(?<![A-Za-z\d])["‘']/g)) {
    const isSingle = opener === "'" || opener === "‘";
    if (index < from || opener.length > 1 || (isSingle && singlesLeft-- <= 0)) continue;
    const close = closeOf(text, index);
    if (close < 0 && isSingle) continue;
    marks.isOpen = close < 0;
    const words = text.slice(index + 1, close < 0 ? undefined : close);
    const after = close < 0 ? "" : text.slice(close + 1, close + 4);
    const endsSentence = /[。；;]$/.test(words)
      ? !/^[，,的修改中后後前、之。删刪]/.test(after)
      : /\.$/.test(words) && /^ [A-Z]/.test(after);
    marked += text.slice(from, index) + marks.quote(words) + (endsSentence && close >= 0 ? words.at(-1) : "");
    from = close < 0 ? text.length : close + 1;
  }
  return marked + text.slice(from);
}
