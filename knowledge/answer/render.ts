import type { Citation, CitationRole } from "../../contracts/knowledge/answer.js";
import { isChinese } from "../../language/script.js";
import type { AnswerLanguage } from "./notices.js";

export const NOT_FOUND = {
  en: "Not found: the documents in force do not answer this question.",
  zh: "未找到：现行有效的文档中没有这个问题的答案。",
};

const ROLES: Record<CitationRole, Record<AnswerLanguage, string>> = {
  amendment: { en: "Amendment: ", zh: "修改：" },
  amended: { en: "Original wording, since amended: ", zh: "原文（已修改）：" },
  repealed: { en: "Original wording, since repealed: ", zh: "原文（已废止）：" },
  coming: { en: "Coming change, not yet in force: ", zh: "尚未生效的修改：" },
  exception: { en: "Exception: ", zh: "例外：" },
  reference: { en: "Referred to: ", zh: "所引条款：" },
};

const DATES = {
  en: {
    effective: "effective ",
    issued: "issued ",
    amended: "amended ",
    lastValidDay: "valid through ",
    none: "undated",
  },
  zh: { effective: "施行日期", issued: "发布日期", amended: "修订日期", lastValidDay: "有效至", none: "未注明日期" },
};

export function languageOf(question: string): AnswerLanguage {
  return isChinese(question) ? "zh" : "en";
}

function datingOf({ title, dates }: Citation, language: AnswerLanguage): string {
  const fields = [dates.effective ? "effective" : "issued", "amended", "lastValidDay"] as const;
  const facts = fields.flatMap((field) => (dates[field] ? DATES[language][field] + dates[field] : []));
  return ` (${[title, ...(facts.length > 0 ? facts : [DATES[language].none])].join(", ")})`;
}

/** The whole text of an answer follows from its citations, which lets the validator prove that it holds nothing else. */
export function renderAnswer(citations: readonly Citation[], language: AnswerLanguage): string {
  const hasSeveralSources = new Set(citations.map(({ source }) => source)).size > 1;
  return citations
    .map((citation, at) => {
      const { role, heading, header, quote } = citation;
      const quoted = [heading, header, quote].filter(Boolean).join("\n");
      return `${role ? ROLES[role][language] : ""}${quoted} [${at + 1}]${hasSeveralSources ? datingOf(citation, language) : ""}`;
    })
    .join("\n\n");
}
