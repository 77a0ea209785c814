import type { DocumentName } from "../../contracts/knowledge/links.js";
import { isChinese, simplified } from "../../language/script.js";
import type { DraftNode } from "../tree/node.js";
import { numberIn } from "../validity/numbers.js";
import type { Edit } from "./grammar/grammar.js";
import { type Marked, markedOf } from "./sentences.js";

/** What a column or a form's label may hold, tried in this order. */
const FIELDS = Object.entries({
  day: /生效|[施执]行(?:日期|时间)|实施(?:日期|时间)|^日期$|^(?:date|from|when|starts?|applies from|in force.*)$|effect/i,
  document: /^(?:.{0,3}(?:文件|制度)(?:名称)?|document(?: title| name| \w+ed)?)$/i,
  old: /^(?:原(?!因)|现行|旧|(?:修[改订]|调整|变更|更改)前)|\b(?:old|current(?:ly)?|previous(?:ly)?|existing|before|was)\b/i,
  new: /^(?:新|现(?!行)|改为|(?:修[改订]|调整|变更|更改)[后为])|\b(?:new|revised|amended|after|now|becomes|replacement)\b/i,
  place:
    /^.{0,4}(?:条款号?|条文|条目|条次|章节|位置|条)$|^(?:\w+ )?(?:section|clause|article|para(?:graph)?|rule|ref)\b/i,
  aside: /原因|理由|序号|^(?:no\.?|#|reason.*|why|owner)$/i,
});
const CHANGE = /^(?:(?:修[改订]|调整|变更)(?:内容|方式)?|change|action|amendment)$/i;
const NOTHING = /^(?:\(?无\)?|[—–/-]*|none|n\/a)$/i;
export const REMOVED = /^\(?(?:删[除去]|废止|取消|deleted?|removed?|withdrawn|revoked)\)?[.。]?$/i;

type Fields = Partial<Record<string, string>>;

/** One change in a table or a form. With no `edit`, its `words` are read as a sentence. */
export interface FormEntry {
  words?: Marked;
  edit?: Edit;
  day?: string;
  document?: DocumentName;
}

function cellsOf({ text }: DraftNode): string[] {
  return text
    .replace(/^\s*\||\|\s*$/g, "")
    .split("|")
    .map((cell) => cell.trim());
}

function fieldOf(name: string): string {
  // "Clause amended" heads the clauses, and "New clause" their words.
  if (/^(?:section|clause|article|paragraph|rule) \w+ed$/i.test(name)) return "place";
  return FIELDS.find(([, pattern]) => pattern.test(simplified(name)))?.[0] ?? "other";
}

function nameOf(cell: string): DocumentName {
  const { marks, text } = markedOf(cell);
  const named = marks.mentionsIn(text)[0]?.document;
  return typeof named === "object" ? named : { title: cell, number: numberIn(cell) };
}

function entryOf({ place = "", other = "", day, document, ...given }: Fields): FormEntry | undefined {
  const [old, words] = [given.old, given.new].map((cell) => cell?.replace(/^[“"「](.*)[”"」]$/, "$1"));
  const isHan = isChinese(`${other}${old ?? ""}${words ?? ""}`);
  const clause = /^\d[\d.]*(?:\(\w+\))*$/.test(place) ? (isHan ? `第${place}条` : `clause ${place}`) : place;
  const about = markedOf([clause, other].filter(Boolean).join(": "));
  const entry = (edit?: Edit): FormEntry => ({
    words: about,
    edit,
    day,
    document: document ? nameOf(document) : undefined,
  });
  const isGone = REMOVED.test(simplified(words?.normalize("NFKC") ?? ""));
  if (old && old === words) return {};
  if (old && words && !isGone && !NOTHING.test(words)) {
    if (NOTHING.test(old)) return entry({ action: "inserts", new: words, isQuoted: true });
    return entry({ action: "substitutes", old, new: words, subject: about.marks.words(about.text) || undefined });
  }
  if (isGone && old && !(clause && /[。.]$/.test(old))) return entry({ action: "substitutes", old, new: "" });
  if (!clause) return undefined;
  if (isGone) return entry({ action: "repeals" });
  if (!words || NOTHING.test(words)) return entry();
  if (about.grammar.cues.addition.test(other)) return entry({ action: "inserts", new: words, isQuoted: true });
  const isSentence = /[。.;；]$/.test(words);
  return entry({ action: isSentence ? "replaces" : "substitutes", new: words, isQuoted: true });
}

/** Reads changes that are set out in a table's rows, or in lines such as "Clause: 2", "Was: …" and "Now: …". */
export class Forms {
  private fields: Fields = {};
  private isWritten = false;

  entryIn(node: DraftNode, isNotice: boolean): FormEntry | undefined {
    const cells = node.kind === "row" ? cellsOf(node) : undefined;
    const header = cells && node.parent ? cellsOf(node.parent).map(fieldOf) : [];
    if ((header.includes("old") && header.includes("new")) || (isNotice && header.includes("place"))) {
      const fields: Fields = {};
      for (const [at, field] of header.entries()) {
        const cell = cells?.[at] ?? "";
        if (field !== "other" || !/^[\d.]*$/.test(cell)) fields[field] = `${fields[field] ?? ""} ${cell}`.trim();
      }
      // In a form of two columns, a label stands where the clause would.
      if (header.length > 2 || !header.includes("place") || /\d|第/.test(fields.place ?? "")) return entryOf(fields);
    }
    const [name, value] = cells ?? /^(?:[-•*] )?([^:：\d]{1,24})[:：] ?(.+)/.exec(node.text)?.slice(1) ?? [];
    const isLabel = name && value && name.split(" ").length <= 3 && (!isChinese(name) || name.length <= 6);
    return isNotice && isLabel ? this.lineOf(name, value) : undefined;
  }

  private lineOf(name: string, value: string): FormEntry | undefined {
    const field = fieldOf(name);
    if (
      field === "place" &&
      /\d|第/.test(value) &&
      value.length < 30 &&
      !/[第条條]/.test(name.replace(/[条條][款文目次]/, ""))
    ) {
      [this.fields, this.isWritten] = [{ place: value }, false];
      return {};
    }
    if (field === "document") return { document: nameOf(value) };
    if (field === "day" && this.isWritten) return { day: value };
    if (field === "old") this.isWritten = false;
    if (field === "old" || (field === "day" && this.fields.place)) {
      this.fields[field] = value;
      return {};
    }
    const isChange = CHANGE.test(simplified(name)) && this.fields.place;
    if (!isChange && !(field === "new" && (this.fields.old || this.fields.place))) return undefined;
    const entry = entryOf({ ...this.fields, [isChange ? "other" : "new"]: value });
    [this.fields, this.isWritten] = [isChange ? { place: this.fields.place } : {}, true];
    return entry;
  }
}
