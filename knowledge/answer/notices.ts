import type { Note } from "../../contracts/knowledge/answer.js";

export type AnswerLanguage = "en" | "zh";

type Wording = (note: Note & { name: string }) => string;

const NOTES: Record<Note["code"], Record<AnswerLanguage, Wording>> = {
  no_match: {
    en: () => "No passage matches it closely enough.",
    zh: () => "没有足够贴合的内容。",
  },
  other_subject: {
    en: ({ name, asked }) => `${name} comes closest, but is not about "${asked}".`,
    zh: ({ name, asked }) => `${name}最接近，但不是关于“${asked}”的。`,
  },
  expired: {
    en: ({ name, day }) => `${name} matches, but is no longer in force${day ? ` (last valid day ${day})` : ""}.`,
    zh: ({ name, day }) => `${name}有相关内容，但已失效${day ? `（有效至${day}）` : ""}。`,
  },
  not_yet_effective: {
    en: ({ name, day }) => `${name} matches, but takes effect on ${day}.`,
    zh: ({ name, day }) => `${name}有相关内容，但自${day}起才生效。`,
  },
  draft: {
    en: ({ name }) => `${name} matches, but is a draft.`,
    zh: ({ name }) => `${name}有相关内容，但只是草案。`,
  },
  changed: {
    en: ({ name }) => `${name} matches, but that clause was changed by a document that cannot be shown to you.`,
    zh: ({ name }) => `${name}有相关条款，但已被另一份无法向您出示的文件修改。`,
  },
  maybe_changed: {
    en: ({ name, source }) =>
      `${source ? name : "A document that cannot be shown to you"} amends the quoted document, perhaps in this clause.`,
    zh: ({ name, source }) => `${source ? name : "一份无法向您出示的文件"}修改了所引文件，可能涉及本条。`,
  },
  coming_change: {
    en: ({ name, day }) => `${name} changes this from ${day}.`,
    zh: ({ name, day }) => `${name}将自${day}起修改此规定。`,
  },
  successor: {
    en: ({ name }) => `${name} has taken its place.`,
    zh: ({ name }) => `现已由${name}取代。`,
  },
  in_range: {
    en: ({ asked, under }) => `"${asked}" falls under "${under}".`,
    zh: ({ asked, under }) => `“${asked}”属于“${under}”。`,
  },
};

export const NOTICES = {
  conflict: {
    en: "The sources differ. The newer comes first: compare their dates and whom they cover.",
    zh: "各来源的规定不一致，较新的列在前面，请核对日期和适用范围。",
  },
  unanswered: {
    en: (part: string) => `No answer was found to "${part}".`,
    zh: (part: string) => `未找到“${part}”的答案。`,
  },
  closest: {
    en: (names: string[]) => `Closest documents: ${names.join("; ")}.`,
    zh: (names: string[]) => `最接近的文档：${names.join("；")}。`,
  },
  keywords: "搜索仅按关键词进行。",
  degraded: "搜索未能完整进行，结果可能不全。",
};

export function nameOf({ source = "", title }: Pick<Note, "source" | "title">, language: AnswerLanguage): string {
  if (!title) return source;
  return language === "zh" ? `《${title}》（${source}）` : `"${title}" (${source})`;
}

export function wordingOf(note: Note, language: AnswerLanguage): string {
  return NOTES[note.code][language]({ ...note, name: nameOf(note, language) });
}
