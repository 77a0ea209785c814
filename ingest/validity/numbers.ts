import { DOCUMENT_CODE } from "../../contracts/knowledge/links.js";
import type { Act } from "./acts.js";
import { fold, withoutTitles } from "./clauses/text.js";
import type { LabelledText } from "./labels.js";

const SERIAL = "[\\d一二三四五六七八九十百〇零]{1,6}";
const BY_YEAR = "(\\p{Script=Han}{1,14})[〔\\[(【] ?(\\d{4}) ?[〕\\])】] ?第?(\\d{1,5})号";
const DECREE = `(?:(?![的和及与])\\p{Script=Han}|和(?=[国信社城旅])){2,30}?(?:令|公告)\\(?(?:\\d{4}年)?第${SERIAL}号`;
const NUMBER = new RegExp(`${BY_YEAR}|${DECREE}`, "gu");
const ALONE = /^\(?[^\d《》。,:|的、][^《》。,:|的、]+号\)?(?:签发人.*)?$/;
/** Under a title, the number may share its line with a day. */
const BESIDE_DAY = /(?<=号)[ |]*自?\{[^}]+\}起?(?:施行|实施|执行|生效|发布|印发)$/;
const CODE_LABEL = new RegExp(
  `(?:^|[|,.(] ?)(?:(?:文[件档]|制度)?编号|(?:Doc(?:ument)? )?(?:[Rr]ef(?:erence)?|ID)\\.?):? ?(${DOCUMENT_CODE})`,
);
const TITLE_LINES = 4;
const HEAD_LINES = 40;

/** Chinese document numbers in a folded text, with the year always in 〔〕. */
export function findNumbers(text: string): Array<{ number: string; index: number; end: number }> {
  if (!text.includes("号")) return [];
  return [...text.matchAll(NUMBER)].map((match) => {
    const written = match[1] ? `${match[1]}〔${match[2]}〕${match[3]}号` : match[0].replace("(", "");
    const number = written.replace(/^.*(?:废止|的|文号|字号)|^(?:日(?![照喀政])|[原及与]|以及)+/, "");
    return { number, index: match.index, end: match.index + match[0].length };
  });
}

/** The number or the code in some words about a document. */
export function numberIn(text: string): string | null {
  return findNumbers(text)[0]?.number ?? new RegExp(DOCUMENT_CODE).exec(text)?.[0] ?? null;
}

export function readNumber({ title, lines, labels }: LabelledText, history: Act[]): string | null {
  const order = /^Executive Order (?:No\. ?)?(\d{4,5})(?:$| ?[-—–:]| of \{[^}]+\}$)/i;
  const head = lines.slice(0, HEAD_LINES).map(({ text }) => text);
  const orderNumber =
    /^Executive Order (?:No\. ?)?(\d{4,5})\b/i.exec(title) ??
    head
      .slice(0, 5)
      .map((text) => order.exec(text))
      .find(Boolean);
  if (orderNumber) return `Executive Order ${orderNumber[1]}`;
  const labelled = labels.find(({ name, value }) => name === "number" && /\d/.test(value) && !value.includes("{"));
  const ownLine = head
    .map((text) => text.replace(BESIDE_DAY, ""))
    .find((text) => text.length < 40 && ALONE.test(text) && findNumbers(text).length);
  const decree = head.findIndex(
    (text, index) => /令$/.test(text) && new RegExp(`^\\(?第${SERIAL}号\\)?$`).test(head[index + 1] ?? ""),
  );
  const candidates = [
    ownLine,
    labelled?.value,
    decree < 0 ? "" : `${head[decree]}${head[decree + 1]}`,
    ...history.filter(({ kind }) => kind === "promulgated").map(({ body }) => body),
    /废止|转发|修改/.test(title) ? "" : withoutTitles(fold(title)),
  ];
  const coded = head.slice(0, TITLE_LINES).flatMap((text) => CODE_LABEL.exec(text)?.[1] ?? []);
  const given = labelled && (new RegExp(`^${DOCUMENT_CODE}(?=[ ,(])`).exec(labelled.value)?.[0] ?? labelled.value);
  return candidates.flatMap((text) => findNumbers(text ?? ""))[0]?.number ?? given ?? coded[0] ?? null;
}
