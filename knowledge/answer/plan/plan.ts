import type { Shape } from "../../../contracts/knowledge/answer.js";
import { taggedWordsOf } from "../../terms/terms.js";
import { areRivals, conditionsIn, familyOf, type QuestionCondition } from "./conditions.js";
import { ellipsisIn, mayLean, substituted } from "./follow-ups.js";
import { bareWording, clausesIn, isAsking, trimmed } from "./phrases.js";
import { type Want, wantOf, withoutAsking } from "./wants.js";

/** One way to understand a part. The scorer weighs them against each other. */
export interface Reading {
  text: string;
  /** The words that the asker has just typed, where `text` has others too. */
  fresh: string;
  /** It takes its subject from an earlier question, asks that one of something else, or leaves out what was said around it. */
  kind: "typed" | "continued" | "varied" | "shortened";
}

/** One thing that is asked. Its texts are `plain`. */
export interface PlanPart {
  question: string;
  readings: Reading[];
  /** The subject of the question before, and whether this one seems to need it. */
  topic: string;
  leans: boolean;
  conditions: QuestionCondition[];
  /** Those of earlier questions, which may still be meant. */
  lingering: QuestionCondition[];
  want: Want | undefined;
  shape: Shape;
}

const PARTS_MAX = 4;
/** A question with more words than this says its own subject. */
const LEANING_WORDS_MAX = 4;
const TOPIC_WORDS_MAX = 8;

const PROCEDURE =
  /\bhow (?:(?:do|can|should|would|does) (?:i|we|you|one)|to)\b|\b(?:steps?|procedure|process|instructions)\b|\bwhat (?:do|should) (?:i|we) do\b|[怎咋](?:么|样)?(?![么样]?[算计收扣罚赔规])|如何(?!计)|流程|步骤|手续(?!费)/;
const OVERVIEW =
  /\b(?:overview|summar(?:y|i[sz]e)|outline|gist|rundown|tell me about|main points|key points)\b|\bwhat(?: is| are|s) (?:in )?(?:the|our) (?:\S+ ){1,4}(?:policy|policies|rules|handbook|guide|guidelines|standard|code)(?: about)?\??$|\bwhat(?: is|s) in\b|\bwhat does .* (?:cover|say|include|contain)\??$|介绍|^(?:说说|讲讲|聊聊)|概[况述括要]|大[概致](?:讲|说|有|内容)|总结|[讲说写]了?些?(?:什么|啥)|主要内容|哪些(?:内容|规定|方面)|都有(?:哪些|什么|啥)|(?:政策|制度|规定|办法)(?:是|有)?(?:什么|啥|怎样|怎么样|哪些)/g;
const EACH = /^(.{0,200}?)([^,]{1,12}?)[和与跟及、]([^,的]{1,12}?)(的[^,]{0,20}?)?(?:分别|各自?)(.+)$/;
const JOINED = /^ ?(?:[和与跟及、,/]|(?:and|or|vs\.?|versus)(?: (?:in|for|to|the))*) ?$/;

function shapeOf(question: string, want: Want | undefined, conditions: QuestionCondition[]): Shape {
  const isClause = conditions.some(({ kind }) => kind === "clause");
  if (!want && !isClause && question.search(OVERVIEW) >= 0) return "overview";
  if (conditions.some(({ kind }) => kind === "amount")) return "look-up";
  return !want && PROCEDURE.test(question) ? "procedure" : "fact";
}

/** The words of a question that its answer should hold. */
export function subjectOf(question: string): string {
  return withoutAsking(question).replace(
    /\b(?:(?:give me an? )?(?:overview|summary|outline|rundown)|summari[sz]e|tell me about|(?:cover|say)\??$)|介绍(?:一?下)?|总结(?:一?下)?|主要|内容|大[概致]|[讲说写][了的]?些?(?=什么|啥)|啥|咋/g,
    " ",
  );
}

/** "In London and Shanghai" and 婚假和产假分别 ask one thing of each. */
function forEach(question: string, asOf: string, most = PARTS_MAX): string[] {
  const conditions = conditionsIn(question, asOf);
  const at = conditions.findIndex((first, place) => {
    const second = conditions[place + 1];
    return second && familyOf(first) === familyOf(second) && JOINED.test(question.slice(first.end, second.start));
  });
  const [first, second] = [conditions[at], conditions[at + 1]];
  if (most > 1 && first && second && !/between $/.test(question.slice(0, first.start))) {
    const [before, after] = [question.slice(0, first.start), question.slice(second.end)];
    return [before + first.written + after, ...forEach(before + second.written + after, asOf, most - 1)].map((each) =>
      each.replace(/分别|各自?/, ""),
    );
  }
  const [, lead = "", one, other, shared = "", rest] = (/分别|各/.test(question) && EACH.exec(question)) || [];
  return rest ? [one, other].map((each) => lead + each + shared + rest) : [question];
}

/** Each clause that asks, with what was said before it that does not. */
function questionsIn(message: string): Array<{ said: string; asked: string }> {
  const questions: Array<{ said: string; asked: string }> = [];
  let said: string[] = [];
  for (const clause of clausesIn(message)) {
    const isCondition = /^(?:if|when) (?:i|we|my|you|a|the)\b[^?]*$|^(?:如果|要是|假如)[^?吗呢]*$/.test(clause);
    // "Which is two hours away" tells, and 能说吗 asks about all that went before.
    const open = questions.at(-1);
    if (isCondition || !isAsking(clause) || /^(?:which|who) (?:is|are|was|has)\b[^?]*$/.test(clause)) said.push(clause);
    else if (
      open &&
      said.length === 0 &&
      /^\p{sc=Han}{1,3}[吗么]\??$|^(?:is that|does (?:it|that) apply)/u.test(clause)
    )
      open.asked += `, ${clause}`;
    else {
      // "Minimum age and how do I apply" opens with a question in bare words.
      if (clause.startsWith("and ") && /^(?!(?:i|my|we|our|ok|okay|right|great|cool|got it)\b)./.test(said[0] ?? ""))
        questions.push({ said: "", asked: said.splice(0).join(", ") });
      questions.push({ said: said.join(", "), asked: clause });
      said = [];
    }
  }
  const last = questions.at(-1);
  if (!last) return [{ said: "", asked: message }];
  last.said = [last.said, ...said].filter(Boolean).join(", ");
  return questions;
}

function topicOf({ question, conditions }: PlanPart): string {
  const subject = conditions.reduce((text, { written }) => text.replace(written, " "), subjectOf(question));
  const named = conditions.filter(({ kind }) => kind !== "amount" && kind !== "clause");
  const words = [...named.filter(({ written }) => question.includes(written)), ...taggedWordsOf(subject)].map(
    ({ written }) => written,
  );
  return [...new Set(words)]
    .slice(0, TOPIC_WORDS_MAX)
    .join(" ")
    .replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, "");
}

function readingsOf(
  said: string,
  asked: string,
  before: PlanPart | undefined,
  asOf: string,
): Pick<PlanPart, "question" | "readings" | "leans"> {
  const typed = trimmed(`${said}, ${asked}`);
  const own = conditionsIn(typed, asOf);
  const unnamed = own.reduce((text, { written }) => text.replace(written, " "), ellipsisIn(typed) ?? typed);
  const words = taggedWordsOf(subjectOf(unnamed));
  const focus =
    ellipsisIn(typed) ?? (before && own.length > 0 && words.length === 0 && !wantOf(typed) ? typed : undefined);
  const alone: Reading = { text: typed, fresh: typed, kind: "typed" };
  if (before && focus) {
    const { question, rest } = substituted(before.question, focus.replace(/[?.!。]+$/, ""));
    const text = trimmed(`${rest} ${question}`);
    const isNamed = words.length === 0 || (!rest && own.length > 0);
    const continued: Reading = isNamed ? { ...alone, text, fresh: text } : { text, fresh: focus, kind: "varied" };
    const readings = rest && !isNamed ? [continued, { ...alone, text: focus, fresh: focus }] : [continued];
    return { question: text, readings, leans: false };
  }
  const readings = [alone];
  if (said && taggedWordsOf(subjectOf(asked)).length > 0)
    readings.push({ text: asked, fresh: asked, kind: "shortened" });
  const leans = Boolean(before) && !said && (mayLean(typed) || words.every(({ role }) => role !== "thing"));
  if (!before || !(leans || words.length <= LEANING_WORDS_MAX)) return { question: typed, readings, leans };
  const rivalled = before.conditions.filter((old) => own.some((fresh) => areRivals(fresh, old)));
  const question = rivalled.reduce((text, { written }) => text.replace(written, " "), before.question);
  const text = trimmed(
    `${topicOf({ ...before, question })} ${typed.replace(/^(?:and|also|so|then|but|ok|okay)\b,?|^那(?![里儿个些])么?|^另外/, "")}`,
  );
  return { question: leans ? text : typed, readings: [...readings, { text, fresh: typed, kind: "continued" }], leans };
}

function partOf(said: string, asked: string, before: PlanPart | undefined, asOf: string): PlanPart {
  const { question, readings, leans } = readingsOf(said, asked, before, asOf);
  const named = conditionsIn(question, asOf);
  const earlier = [...(before?.conditions ?? []), ...(before?.lingering ?? [])].filter(
    (old, at, all) =>
      (old.kind === "place" || old.kind === "name") &&
      [...named, ...all.slice(0, at)].every((other) => !areRivals(other, old)),
  );
  // "It" is still the model or the place that was named some turns ago.
  const [conditions, lingering] = leans ? [[...named, ...earlier], []] : [named, earlier];
  const want = wantOf(asked) ?? (ellipsisIn(asked) || !isAsking(asked) ? wantOf(question) : undefined);
  const topic = before ? topicOf(before) : "";
  return { question, readings, topic, leans, conditions, lingering, want, shape: shapeOf(question, want, conditions) };
}

function partsOf(message: string, earlier: PlanPart | undefined, asOf: string): PlanPart[] {
  const parts: PlanPart[] = [];
  for (const { said, asked } of questionsIn(bareWording(message)).slice(0, PARTS_MAX)) {
    const before = parts.at(-1) ?? earlier;
    // Inside one message, "and" joins two questions and does not make the second lean on the first.
    for (const each of forEach(parts.length > 0 ? asked.replace(/^(?:and|also) (?=\S+ \S+ \S)/, "") : asked, asOf))
      parts.push(partOf(said, each, before, asOf));
  }
  return parts.slice(0, PARTS_MAX);
}

/** What a message asks, in the light of the earlier ones, oldest first. */
export function plan(message: string, earlier: readonly string[], asOf: string): PlanPart[] {
  const before = earlier.reduce<PlanPart | undefined>((last, each) => partsOf(each, last, asOf).at(-1), undefined);
  return partsOf(message, before, asOf);
}
