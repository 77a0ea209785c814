import type { Validity } from "../../contracts/knowledge/document.js";
import { DOCUMENT_KIND } from "./clauses/chinese-clauses.js";
import { ENGLISH_SELF } from "./clauses/english-clauses.js";
import { quoteOf, withoutTitles } from "./clauses/text.js";
import { finding, type ValidityFinding } from "./findings.js";
import type { LabelledText } from "./labels.js";
import type { Timeline } from "./timeline.js";

type Status = NonNullable<Validity["status"]>;

const EXPIRED = /^(?:已|全文)?(?:失效|过期|到期)|^expired/i;
const LABELLED: Array<[RegExp, Status]> = [
  [
    /^(?:已被?|全文)?(?:废止|作废)|^无效|^(?:repealed|revoked|rescinded|superseded|withdrawn|obsolete|retired|deprecated)/i,
    "repealed",
  ],
  [/^(?:草案|草稿|征求意见)|^(?:draft|proposed)/i, "draft"],
  [/^(?:试行|暂行)|^(?:trial|pilot|interim)/i, "trial"],
  [/^(?:现行|有效|生效|正式|已发布|已生效)|^(?:final|active|approved|current|published|in force)/i, "final"],
];
const IN_TITLE: Array<[RegExp, Status]> = [
  [/[(【[](?:已|全文|已被)?(?:废止|失效|作废|repealed|revoked|superseded|obsolete|withdrawn)[)】\]]/i, "repealed"],
  [/征求意见稿|草案|送审稿|讨论稿|草稿|[([]draft\b|^draft\b|\bdraft$|\bproposed rule/i, "draft"],
  [/试行|暂行|[([](?:for )?(?:trial|pilot)\b|\b(?:interim|provisional)\b/i, "trial"],
];
const SAYS_REPEALED = new RegExp(
  `^[(【]?(?:注:)?[本此该](?:${DOCUMENT_KIND}|文|法规)(?:已被?|已于|被|全文)[^,。第]{0,80}(?:废止|失效|作废)(?![的后前时])|^[(【]?全文(?:废止|失效)|^(?:note: )?${ENGLISH_SELF} (?:has been|have been|was|were|is) (?:repealed|revoked|rescinded|superseded|withdrawn|replaced)(?:\\.?$| (?:by|on|as of) (?!any|a later))|^(?:revoked|superseded) by:? (?:EO|Executive Order) \\d+(?!.*in part)`,
  "i",
);
const HEAD_LINES = 5;

function match(rules: Array<[RegExp, Status]>, text: string): Status | undefined {
  return rules.find(([pattern]) => pattern.test(text))?.[1];
}

export function readStatus(
  { title, lines, labels }: LabelledText,
  timeline: Timeline,
): ValidityFinding<Status> | undefined {
  const found: Array<ValidityFinding<Status>> = [];
  const add = (status: Status | undefined, quote: string, confidence: number): void => {
    if (status) found.push(finding(status, quoteOf(quote), confidence));
  };
  for (const { value, quote } of labels.filter(({ name }) => name === "status")) {
    // A document that ran its term was in force until then, which "repealed" would hide.
    const expired = EXPIRED.test(value) && !timeline.lastValidDay?.value ? "repealed" : undefined;
    add(/^draft: true$/i.test(quote) ? "draft" : (expired ?? match(LABELLED, value)), quote, 0.9);
  }
  // A decision that repeals or amends an interim rule is not itself interim.
  add(match(IN_TITLE, /废止|修改/.test(title) ? withoutTitles(title) : title), title, 0.95);
  for (const { text, raw } of lines.slice(0, HEAD_LINES)) {
    if (/^[(【[].{2,12}[)】\]]$|^draft$/i.test(text)) add(match(IN_TITLE, text), raw, 0.9);
  }
  for (const { text, raw } of lines.flatMap(({ sentences }) => sentences)) {
    if (SAYS_REPEALED.test(withoutTitles(text.slice(0, 400)))) add("repealed", raw, 0.9);
  }
  for (const quote of [timeline.effective?.evidence.quote, timeline.lastValidDay?.evidence.quote]) {
    if (quote && /试行|trial period/i.test(withoutTitles(quote))) add("trial", quote, 0.85);
  }
  const dated = timeline.effective ?? timeline.issued ?? timeline.lastValidDay;
  if (dated) add("final", dated.evidence.quote, 0.8);
  return LABELLED.map(([, status]) => found.find(({ value }) => value === status)).find(Boolean);
}
