import { stemmer } from "stemmer";
import { chineseNumber } from "../../language/numerals.js";
import { isChinese } from "../../language/script.js";
import { conditionsIn, type QuestionCondition } from "../answer/plan/conditions.js";
import { bareWording } from "../answer/plan/phrases.js";
import { segmentsOf } from "../terms/terms.js";
import { ASKING, FILLERS, type Meaning, VOCABULARY } from "./vocabulary.js";

/** A word, or a phrase with one meaning. */
export interface Term extends Meaning {
  written: string;
  /** Its meaning is known, so it differs from every other that is. */
  isListed: boolean;
  /** "From London" is not "to London", nor is one who acts the one acted on. */
  part?: "from" | "to" | "in" | "agent" | "owner";
}

/** What a question asks, without the words that only frame it. */
export interface Gist {
  /** `plain`, and without courtesies. */
  text: string;
  terms: Term[];
  /** Its small words, with a blank for each term. */
  frame: string;
  isAskerAgent: boolean;
  /** Its places, years, codes and numbers, which another question must share exactly. */
  named: string;
  /** The unit in which it asks "how long", if any. */
  unit: string | undefined;
  /** It only names a task, as "password reset" does, and so asks how that is done. */
  isBare: boolean;
}

const PHRASE_WORDS_MAX = 4;
/** A name or a number stands in the text as one private character, by its place in a list. */
const FIRST_MARK = 0xe000;
const TOKEN = /[\ue000-\uf8ff¥$£€%]|\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}])+[+#]*/gu;
const ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const MONEY =
  /\b(?:allowance|subsidy|stipend|limit|cap|budget|salary|bonus|rate|deposit|discount)|补[贴助]|津贴|上限|限额|标准|工资|奖金|预算|押金/;
const UNIT = /\bhow many (?:\w+ ){0,2}?(hour|day|week|month|year)s\b|(?:多少|几)个?(?:工作)?(小时|星期|[天日周月年])/;
/** Words that make a sentence of a topic, be it a question or a report. */
const SENTENCE =
  /\b(?:what|which|is|are|was|were|do|does|did|has|have|had|will|should|any)\b|ed\b|[吗么了啥哪有是]|多少|(\p{sc=Han})不\1/u;

/** Idioms, put into the words that the vocabulary has. */
const IDIOMS: Array<[RegExp, string]> = [
  [
    /^(?:(?:can|could|would) (?:you|someone|anyone) )?(?:give|send|show|tell) me\b|^i need (?=the\b)|^(?:能不能|能|可以)?告诉我/g,
    "",
  ],
  [/(?<=^|\b(?:the|our) |\p{sc=Han})it(?= (?!is|was)[a-z]|\p{sc=Han})/gu, " information technology "],
  [
    /(?<=^(?:(?:wh\w+|how)(?: (?!(?:do|does|is|are|can|should|will|if|that)\b)\w+){0,5} )?)(?:was|were|did)\b|(?<=^who )(?=(?:\w+[^e]ed|\w+ought|paid|made|took|sent|gave|got|wrote|told|broke|won|left|ran)\b)/g,
    " formerly ",
  ],
  [/(?<=谁\p{sc=Han}{1,2})[了过](?=\p{sc=Han})/gu, " 曾经 "],
  [/是(公司|我们|你们)的(?=[吗么]|\??$)|\b(?:company's|ours|yours)(?=\??$)/g, " 属于 "],
  [/^(?:i (?:need|have) to |我需?要)(?=[^,?吗么]*$)/g, ""],
  // "One" is a number, except where it stands for a thing or a person.
  [/(?<=\b(?:which|this|that|can|may|does|should)) one\b/g, ""],
  [/(?<!\b(?:building|floor|level|room|gate|day|tier|zone|plus|for|than)) one(?=[?,.]|$)/g, ""],
  [/\bone\b/g, "1"],
  [/(?<=\bwhere (?:can|do) (?:i|we) )(?:see|view|check)\b/g, "find"],
  [/(?<=住宿|交通|餐)费用?(?=的?(?:标准|上限|限额))/g, ""],
  [/\bwhich (?:staff|employees?)\b|哪些(?:员工|人)/g, " who "],
  [
    /\b(?:the )?(?:company|employer) (?:pay|cover)s?\b|\b(?:paid for|paid|covered) by (?:the |my )?(?:company|employer)\b|公司(?:付|出钱|承担)/g,
    " reimburse ",
  ],
  [/\bsick days\b/g, "sick leave days"],
  [/\bhow long do (?:i|we|you) have (?:to|for)\b/g, "deadline"],
  [/^do (?:i|we|you) (?:have|need) to pay\b/g, "is there a fee"],
  [/^do you (?:accept|support)\b|^(?:你们)?(?:是否|支不)?支持|行不行/g, " can "],
  [/(?<![打重补再离公])开(?=(?:一[份张个])?\p{sc=Han}{0,3}(?:证明|发票))(?!具)/gu, " 开具 "],
  [/\bhow many ((?:\w+ ){1,2})days\b/g, "how long $1"],
  [/(?<=\b(?:leave|vacation|holiday)) days\b/g, ""],
  [/(?<=怎么|如何|怎样)还|还(?=\??$)/g, "归还"],
  [/\bcan'?t\b|\bcannot\b/g, "can not"],
  [/\bwon't\b|(?<=\b(?:do|does|did|is|are|was|were|has|have|should|would|could|must))n'?t\b/g, " not"],
  [/\bwhat (?:(?:do|should|can|must) (?:i|we|you)|to) do\b|\bwhat now\b/g, "how"],
  [
    /\bhow many (?:days|weeks|months|years|hours)\b|\bhow much (?=(?:\w+ )?(?:leave|notice|time|vacation|holiday)\b)/g,
    "how long ",
  ],
  [/(?<=\bhow long\b.*)\b(?:take|last)s?(?= to\b|\??$)/g, ""],
  [/(?<=\b(?:opening|closing|business|office) )hours\b/g, "time"],
  [/(?<=\b(?:warranty|notice|retention) )period\b/g, "length"],
  [/\btakes? place\b|(?<=^what is .*)\b(?:needed|required)\b/g, ""],
  [/\b(?:what|how much) (?:do|will|would) (?:i|we|you) (?:have to |need to )?pay\b/g, "price"],
  [/\b(?:car park|parking lot)\b|停车场/g, " parking "],
  [/\b(in|of|during) may\b/g, "$1 maytime"],
  [
    /\b(building|block|tower|plan|gate|type|class|grade|band|zone|wing|option|form|level|room|tier) ([ai])\b(?! (?!is|and|or|in|on)[a-z])/g,
    "$1 $2$2$2",
  ],
  [/(可)不可以|(需)不需要|(\p{sc=Han}{1,2})[不没]\3/gu, "$1$2$3"],
  [/(?<=\p{sc=Han}{2})[不没](?=\??$)/gu, ""],
  [/(?:多少|几)个?(?:工作日|小时|星期|[天周月年])/g, "多久"],
  [/多久(.{0,8})一次/g, " 频率 $1"],
  [/(?<=多久.*)才?能/g, ""],
];

/** It says what the question is about. */
export function isSubject({ key, weight }: Term): boolean {
  return (weight === "plain" || weight === "telling") && !ASKING.includes(key);
}

function keyOf(condition: QuestionCondition): string | undefined {
  if (condition.kind === "place") return `place ${condition.code}`;
  if (condition.kind === "clause") return `${condition.numbering.unit} ${condition.numbering.number}`;
  if (condition.kind === "amount") return undefined;
  const { family, span, suffix, isCertain } = condition.name;
  // Whether "2026" is read as a year depends on the words beside it.
  if (family === "year" && !suffix) return `#${[...new Set(span)].join("-")}`;
  return isCertain || family === "year" ? `${family} ${span} ${suffix}` : undefined;
}

/** The text with a mark for each place, year, code and number. A number's unit stays, as a word. */
function marked(text: string, asOf: string): { rest: string; named: Term[] } {
  const named: Term[] = [];
  const mark = (key: string, written: string): string =>
    ` ${String.fromCharCode(FIRST_MARK + named.push({ key, written, weight: "telling", isListed: true }) - 1)} `;
  let [rest, copied] = ["", 0];
  for (const condition of conditionsIn(text, asOf)) {
    const { start, end, written } = condition;
    const key = keyOf(condition);
    if (start < copied || !(key || condition.kind === "amount")) continue;
    rest += text.slice(copied, start);
    copied = end;
    if (condition.kind !== "amount") rest += mark(key as string, written);
    else rest += written.replace(condition.amount.number, (number) => mark(`#${condition.amount.value}`, number));
  }
  rest = (rest + text.slice(copied))
    .replace(/(?<=[\ue000-\uf8ff] )(?:st|nd|rd|th)\b/g, "")
    .replace(/\b(\d+(?:\.\d+)*)(?:st|nd|rd|th)?\b/g, (written, number) => mark(`#${number}`, written))
    .replace(/[一二三四五六七八九十]+(?=[楼层号])/g, (written) => mark(`#${chineseNumber(written)}`, written))
    .replace(/\b[a-z]+(?:nd|rd|th)\b/g, (word) =>
      ORDINALS.includes(word) ? mark(`#${ORDINALS.indexOf(word) + 2}`, word) : word,
    );
  return { rest, named };
}

/** 停车费 is 停车 and 费. 副经理 is one word, and no kind of 经理. */
function partsOf(word: string): string[] {
  const isKnown = (part: string): boolean => VOCABULARY.has(part) || FILLERS.has(part);
  if (isKnown(word)) return [word];
  // Two known characters are mostly one word, as 年会 is, unless they are made like 能带, 带狗 or 拿到.
  const isPhrase = word.length > 2 || /^[能可带]|到$/.test(word);
  for (let cut = 1; cut < word.length; cut++) {
    const [head, tail] = [word.slice(0, cut), word.slice(cut)];
    const isLong = (head.length > 1 && (tail.length > 1 || tail === "费")) || /^[在了]$/.test(tail);
    if ((isLong && (isKnown(head) || isKnown(tail))) || (isKnown(head) && isKnown(tail) && isPhrase))
      return [head, tail];
  }
  return [word];
}

function phraseAt(words: string[], at: number): { written: string; length: number; meaning?: Meaning } {
  const word = words[at] as string;
  for (let length = Math.min(PHRASE_WORDS_MAX, words.length - at); length > 0; length--) {
    const written = words.slice(at, at + length).join(isChinese(word) ? "" : " ");
    const meaning = VOCABULARY.get(written);
    if (meaning) return { written, length, meaning };
  }
  return { written: word, length: 1 };
}

function unlisted(written: string): Term {
  // A model takes "unpaid" for "paid", and one letter or code for another.
  const isTelling = /^(?:un|non|dis|[不没无非未副])|\d|^[a-z]{1,2}$/.test(written);
  const key = `~${isChinese(written) ? written : stemmer(written)}`;
  return { key, written, weight: isTelling ? "telling" : "plain", isListed: false };
}

function partAfter(before: string, next: string): Term["part"] {
  if (/(?:\bfrom|[从由])(?: (?:the|an?|my|our))?$/.test(before)) return "from";
  if (/(?:\b(?:to|into)|[到至成往为给去])(?: (?:the|an?|my|our))?$/.test(before)) return "to";
  if (/\b(?:in|at|within)$/.test(before)) return "in";
  return /\b(?:can|may|must|does|will) (?:the|an?|my|our)$/.test(before) && next !== "s" ? "agent" : undefined;
}

/** "Staff" and "company" say nothing, except in a name such as "the staff discount" or "a company car". */
function isOwnerAt(words: string[], at: number): boolean {
  const [before, next = "it"] = [words.slice(Math.max(0, at - 2), at).join(" "), words[at + 1]];
  const startsName = /(?:^|\b(?:the|an?|my|our))$/.test(before) && !/^(?:do|does|can|may|must|will) /.test(before);
  const isThingNext = !FILLERS.has(next) && (VOCABULARY.get(next)?.weight ?? "plain") === "plain";
  return /^(?:staff|employee|company)$/.test(words[at] as string) && startsName && isThingNext;
}

/** "Can" and "need to" matter when they are what is asked, and "how much" is idle before an allowance. */
function weighed(terms: Term[], text: string): Term[] {
  const asks = (...keys: string[]): boolean => terms.some(({ key }) => keys.includes(key));
  let negations = 0;
  return terms.flatMap((term): Term | [] => {
    if (term.key === "not") return { ...term, key: `not ${++negations}` };
    if (/^(?:how much|多少钱)$/.test(term.written) && MONEY.test(text)) return [];
    if (term.key === "when" && asks("deadline")) return [];
    // Where a password is found is as good as what it is.
    if (term.key === "where" && /\bwhere (?:can|do) (?:i|we) (?:find|see)\b/.test(text))
      return { ...term, weight: "setting" };
    if (term.weight !== "modal") return term;
    if (asks("who", "where", "how", "price")) return [];
    return term.key === "must" && !asks(...ASKING) ? { ...term, weight: "telling" } : term;
  });
}

/** `asOf` gives "this year" its number. */
export function gistOf(question: string, asOf: string): Gist {
  const text = bareWording(
    question.replace(/[\ue000-\uf8ff]/g, " ").replace(/(?<![A-Z] )\bIT\b(?! [A-Z]{2})/g, " information technology "),
  );
  const reworded = IDIOMS.reduce((words, [idiom, plainly]) => words.replace(idiom, plainly), text);
  const { rest, named } = marked(reworded, asOf);
  const words = (rest.match(TOKEN) ?? []).flatMap((run) => (isChinese(run) ? segmentsOf(run).flatMap(partsOf) : run));
  const [terms, frame]: [Term[], string[]] = [[], []];
  for (let at = 0; at < words.length; ) {
    const { written, length, meaning } = phraseAt(words, at);
    const part = partAfter(words.slice(Math.max(0, at - 2), at).join(" "), words[at + length] ?? "");
    const isOwner = isOwnerAt(words, at);
    at += length;
    const term = meaning
      ? { ...meaning, written, isListed: true }
      : (named[written.charCodeAt(0) - FIRST_MARK] ?? (FILLERS.has(written) ? undefined : unlisted(written)));
    if (isOwner) terms.push({ key: term?.key ?? written, written, weight: "setting", isListed: true, part: "owner" });
    else if (term) terms.push({ ...term, part });
    frame.push(term && term.weight !== "modal" && !ASKING.includes(term.key) ? "_" : written);
  }
  const isAskerAgent = /\b(?:can|may|must|do|will) (?:i|we)\b/.test(text);
  const names = [...new Set(named.map(({ key }) => key))].sort().join("|");
  const unit = VOCABULARY.get(UNIT.exec(text)?.slice(1).join("") ?? "")?.key;
  const isBare = !SENTENCE.test(text) && !terms.some(({ key, weight }) => weight === "modal" || ASKING.includes(key));
  return { text, terms: weighed(terms, text), frame: frame.join(" "), isAskerAgent, named: names, unit, isBare };
}
