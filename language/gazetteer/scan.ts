// Finds what is spelt like a place's name. Whether it is meant as one is for cues.ts to say.
import { ABBREVIATIONS } from "./china.js";
import { fullCode, latinKey } from "./codes.js";
import { chineseTable, latinTable, type NameEntry } from "./names.js";

export interface NameSpan extends NameEntry {
  start: number;
  end: number;
}

const NAME_LENGTH_MAX = 16;
const NAME_WORDS_MAX = 6;
const CONTEXT = 6;
const LATIN_WORD =
  /(?:\p{Script=Latin}\.){1,2}\p{Script=Latin}\b|\p{Script=Latin}+(?:['’](?!s\b)\p{Script=Latin}+)?|&/gu;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

/** The dictionary's word around a character. Only its surroundings are cut, which is far quicker than the whole text. */
function wordAt(text: string, at: number): { start: number; end: number } {
  const from = Math.max(0, at - CONTEXT);
  const word = segmenter.segment(text.slice(from, at + CONTEXT + 2)).containing(at - from);
  const start = word ? from + word.index : at;
  return { start, end: start + (word?.segment.length ?? 0) };
}

function opensWord(text: string, at: number): boolean {
  // The dictionary joins 年 to 内蒙古, 和 to 平顶山, and the 发 of 印发 to 青浦区.
  if (/[年和与及在于发]/.test(text.charAt(at - 1))) return true;
  return !/^[\d一二三四五六七八九十]日/.test(text.slice(Math.max(0, at - 1), at + 1)) && wordAt(text, at).start === at;
}

function closesWord(text: string, { start, end, kind }: NameSpan): boolean {
  if (end - start > 2 && kind === "firm" && !/^市[民场]/.test(text.slice(end - 1, end + 1))) return true;
  const word = wordAt(text, end - 1);
  if (word.end === end || text.startsWith("地区", end)) return true;
  // In 吉林市民 the 市 belongs to the next word, and 大理石 is a word of its own.
  if (kind !== "firm" || text.charAt(end - 1) === "市") return false;
  return word.start > start || /[人籍市省州区岛站]/.test(text.charAt(end));
}

function chineseAt(text: string, start: number, followsName: boolean): NameSpan[] {
  const { entries, openings } = chineseTable();
  const longest = openings.has(text.slice(start, start + 2)) ? Math.min(text.length, start + NAME_LENGTH_MAX) : 0;
  for (let end = longest; end > start + 1; end--) {
    const entry = entries.get(text.slice(start, end));
    if (!entry) continue;
    const isPlain = followsName || (end - start > 2 && entry.codes[0]?.endsWith("00"));
    const candidate = { ...entry, start, end };
    if ((isPlain || opensWord(text, start)) && closesWord(text, candidate)) return [candidate];
  }
  const run: NameSpan[] = [];
  for (let at = start; ; at++) {
    const code = ABBREVIATIONS[text.charAt(at)];
    if (!code) return run.length > 1 && opensWord(text, start) ? run : [];
    run.push({ codes: [fullCode(code)], kind: "firm", start: at, end: at + 1 });
  }
}

export function chineseNames(text: string): NameSpan[] {
  const found: NameSpan[] = [];
  for (const { 0: run, index } of text.matchAll(/\p{Script=Han}{2,}/gu)) {
    for (let at = index; at < index + run.length - 1; ) {
      const here = chineseAt(text, at, found.at(-1)?.end === at);
      found.push(...here);
      at = here.at(-1)?.end ?? at + 1;
    }
  }
  return found;
}

export function latinNames(text: string): NameSpan[] {
  const words = Array.from(text.matchAll(LATIN_WORD), ({ 0: word, index }) => ({
    key: /^[a-z]+$/i.test(word) ? word.toLowerCase() : latinKey(word),
    start: index,
    end: index + word.length,
  }));
  const found: NameSpan[] = [];
  for (const [at, { key, start }] of words.entries()) {
    const { entries, openings } = latinTable();
    const bare = key.length > 6 ? key.replace(/(?:sheng|shi|diqu)$/, "") : key;
    if (start < (found.at(-1)?.end ?? 0) || !(openings.has(key) || openings.has(bare))) continue;
    for (const { end } of words.slice(at, at + NAME_WORDS_MAX).reverse()) {
      const written = latinKey(text.slice(start, Math.min(end, start + 60)));
      const entry = entries.get(written) ?? (written === key ? entries.get(bare) : undefined);
      // A list, such as "New York, City Hall", is no name unless the name itself has the comma.
      if (!entry || (text.slice(start, end).includes(",") && !/ (?:dc|taiwan)$/.test(written))) continue;
      found.push({ ...entry, start, end });
      break;
    }
  }
  return found;
}
