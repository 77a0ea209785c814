import { plain } from "../../../language/script.js";
import { areRivals, conditionsIn, type QuestionCondition } from "./conditions.js";

const FOLLOW_UP_LENGTH_MAX = 80;
const ELLIPSES = [
  /^(?:那么?|还有|另外|然后)?[, ]*(?:如果是|要是|换成)?(.{1,16}?)(?:的话|的)?(?:呢|又如何|又怎么?样)$/u,
  /^(?:那么?[, ]*(?:换成|改成)?|换成)(.{1,12}?)(?:怎么样|如何)$/u,
  /^(?:那么?[, ]*)?(?:如果是|要是)(.{1,12}?)(?:的话)?$/u,
  /^(?:换成|再看看?)(.{1,12}?)(?:看看|试试)?$/u,
  /^(?:(?:and|ok|okay|so|then),? )?(?:what|how) about (?:for |in )?(.+)$/i,
  /^(?:and|same for|(?:and )?what if) (?:for |in |if )?(?!(?:what|when|where|which|who|how|can|do|does|is|are)\b)((?:\S+ ){0,6}\S+)$/i,
];
/** A question that has its own asking word stands alone, whatever it ends in. */
const STANDS_ALONE = /什么|怎么|如何|多[少久长大]|[几哪]|是否|能不能|可不可以/;
const POINTS_BACK =
  /^(?:那么?[, ]*)?(?:它|该(?:政策|规定|办法|文件)|这[个项条]?(?:政策|规定|办法|文件))|^(?:\S+ ){1,3}(?:it|that|they)(?: \S+){0,2}$/iu;
const LEANS =
  /^(?:and|also|so|then|but|ok|okay)\b|\b(?:it|its|that|this(?! year)|they|them|those|these|one)\b|^(?:那|还|也|再|然后)|它|这[个些种笔项样]|那[个些种笔项]/;

function bare(message: string): string {
  return message
    .normalize("NFKC")
    .trim()
    .replace(/[?.!。 ]+$/, "");
}

/** What is new in a message that leaves the rest of its question out, such as 江苏 in "那江苏呢？". */
export function ellipsisIn(message: string): string | undefined {
  if (message.length > FOLLOW_UP_LENGTH_MAX) return undefined;
  const focus = ELLIPSES.map((pattern) => pattern.exec(bare(message))?.[1]).find(Boolean);
  return focus && !STANDS_ALONE.test(focus) ? focus : undefined;
}

/** What is new in a message that cannot be understood without an earlier one. Undefined if it stands alone. */
export function focusOf(message: string): string | undefined {
  const pointsBack = message.length <= FOLLOW_UP_LENGTH_MAX && POINTS_BACK.test(bare(message));
  return ellipsisIn(message) ?? (pointsBack ? bare(message) : undefined);
}

/** Whether a `plain` message has a word that may stand for something said before. */
export function mayLean(message: string): boolean {
  return LEANS.test(message);
}

/** "sick leave" takes the place of "annual leave", and 病假 that of 年假: the same head, with another word before it. */
function withSameHead(question: string, focus: string): string | undefined {
  const [, before = "", head] =
    /^([\p{L}-]+ )([a-z]{3,})$/iu.exec(focus) ?? /^(\p{sc=Han}{1,3})(\p{sc=Han})$/u.exec(focus) ?? [];
  if (!head) return undefined;
  const old = new RegExp(before.endsWith(" ") ? `\\b[a-z-]+ ${head}\\b` : `\\p{sc=Han}{${before.length}}${head}`, "iu");
  return old.test(question) ? question.replace(old, () => focus) : undefined;
}

/** In the text's own letters, where folding keeps their places. */
function placed(text: string): { text: string; conditions: QuestionCondition[] } {
  const folded = plain(text);
  return { text: folded.length === text.length ? text : folded, conditions: conditionsIn(folded) };
}

/** The earlier question with what the follow-up names in place of its like, and the words that had no like. */
export function substituted(earlier: string, focus: string): { question: string; rest: string } {
  const [old, fresh] = [placed(earlier), placed(focus)];
  // After KQ-4410, "the 4471" is a model too.
  const number = /^(?:(?:the|on|for|in|with) )*(\d[\d.]*)$/i.exec(focus)?.[1];
  const code = old.conditions.findLast((condition) => condition.kind === "name" && condition.name.family !== "year");
  if (number && code && fresh.conditions.every(({ kind }) => kind === "amount")) {
    const renamed = old.text.slice(code.start, code.end).replace(/\d[\d.]*/, number);
    return { question: old.text.slice(0, code.start) + renamed + old.text.slice(code.end), rest: "" };
  }
  const used = new Set<QuestionCondition>();
  let [question, rest] = [old.text, fresh.text];
  const rivals = old.conditions.map((condition) => {
    const named = fresh.conditions.filter((other) => areRivals(other, condition));
    const unused = named.filter((other) => !used.has(other));
    for (const other of unused) used.add(other);
    return {
      condition,
      isRivalled: named.length > 0,
      words: unused.map(({ start, end }) => fresh.text.slice(start, end)),
    };
  });
  for (const { condition, isRivalled, words } of rivals.toReversed()) {
    if (isRivalled) question = question.slice(0, condition.start) + words.join(" ") + question.slice(condition.end);
  }
  for (const { start, end } of fresh.conditions.filter((condition) => used.has(condition)).toReversed()) {
    rest = rest.slice(0, start) + rest.slice(end);
  }
  rest = rest.replace(/^[的和与、, ]+|[的, ]+$|^ *(?:in|for|the|and)(?: +(?:in|for|the))* *$/g, "");
  const headed = rest && withSameHead(question, rest);
  return headed ? { question: headed, rest: "" } : { question, rest };
}

/** The earlier question, asked of what the follow-up names. */
export function rewrite(earlier: string, focus: string): string {
  const { question, rest } = substituted(earlier, focus);
  return rest ? `${question} ${rest}` : question;
}
