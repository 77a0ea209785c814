import {
  type Answer,
  type Citation,
  type Decline,
  DeclineReason,
  type Note,
} from "../../contracts/knowledge/answer.js";
import type { SearchOutput } from "../../contracts/knowledge/search.js";
import { plain } from "../../language/script.js";
import { type AnswerLanguage, NOTICES, nameOf, wordingOf } from "./notices.js";
import { ellipsisIn } from "./plan/follow-ups.js";
import { bareWording } from "./plan/phrases.js";
import { languageOf, NOT_FOUND, renderAnswer } from "./render.js";
import type { Choice } from "./select/select.js";

const CLOSEST_MAX = 3;
/** A document with less than this share of the best one's chance is not close. */
const CLOSEST_SHARE = 0.25;
/** Mending a typing slip may lengthen a question by this much. */
const SLIP_LENGTH = 1;

function closestOf(choices: readonly Choice[]): NonNullable<Answer["closest"]> {
  const near = choices
    .flatMap(({ part }) => part.candidates)
    .filter(({ refusal }) => !refusal || refusal.code === "other_subject");
  const least = CLOSEST_SHARE * Math.max(...near.map(({ score }) => score));
  const documents = near.filter(({ score }) => score >= least).map(({ source, title }) => ({ source, title }));
  return [...new Map(documents.map((document) => [document.source, document])).values()].slice(0, CLOSEST_MAX);
}

/** `plain` words as one of the texts has them, where folding keeps their places. */
function asWritten(words: string, texts: readonly string[]): string {
  const text = texts.find((each) => plain(each).length === each.length && plain(each).includes(words));
  const start = plain(text ?? "").indexOf(words);
  return text?.slice(start, start + words.length) ?? words;
}

/** Without any that another holds whole. */
function distinct(citations: Citation[]): Citation[] {
  return citations.filter(({ chunkId, quote }, at) =>
    citations.every(
      (other, place) =>
        other.chunkId !== chunkId || !other.quote.includes(quote) || (other.quote === quote && place >= at),
    ),
  );
}

function notesOf({ chosen, obstacle, part }: Choice): Note[] {
  const successors = part.candidates
    .find(({ refusal }) => refusal === obstacle)
    ?.notes.filter(({ code }) => code === "successor");
  const isWorthSaying = obstacle && (chosen.length === 0 || obstacle.code !== "other_subject");
  return [...(isWorthSaying ? [obstacle, ...(successors ?? [])] : []), ...chosen.flatMap(({ notes }) => notes)];
}

function searchNotice({ notice, degraded }: SearchOutput, language: AnswerLanguage): string | null {
  if (!notice || language === "en") return notice;
  return degraded ? NOTICES.degraded : NOTICES.keywords;
}

/** A message that is one whole question keeps the asker's own wording. A follow-up is given with its subject. */
function declinesOf(message: string, choices: readonly Choice[]): Decline[] {
  const [only, second] = choices;
  if (!only) return [{ question: message, reason: "no_match", closest: [] }];
  const isWhole = !second && only.part.question.length <= bareWording(message).length + SLIP_LENGTH;
  return choices
    .filter(({ chosen }) => chosen.length === 0)
    .map((choice) => ({
      question: isWhole && !ellipsisIn(message) ? message : asWritten(choice.part.question, [message]),
      reason: DeclineReason.catch("no_match").parse(choice.obstacle?.code),
      closest: closestOf([choice]),
    }));
}

/** Puts what was chosen for each part into one answer, of quotations alone. */
export function composeAnswer(question: string, search: SearchOutput, choices: readonly Choice[]): Answer {
  // A follow-up such as "2019?" is in the language of the question that it continues.
  const language = languageOf(/\p{L}/u.test(question) ? question : (choices[0]?.part.question ?? ""));
  const citations = distinct(choices.flatMap(({ chosen }) => chosen.flatMap((candidate) => candidate.citations)));
  const found = citations.length > 0;
  const conflict = choices.some((choice) => choice.conflict);
  const closest = closestOf(choices);
  const texts = [question, ...citations.flatMap(({ header = "", quote }) => [header, quote])];
  const worded = ({ asked = "", under = "", ...note }: Note): string =>
    wordingOf({ ...note, asked: asWritten(asked, texts), under: asWritten(under, texts) }, language);
  const obstacle = choices.find((choice) => choice.obstacle)?.obstacle;
  const declined = declinesOf(question, choices);
  const marks = choices.flatMap(({ chosen }) => chosen.flatMap(({ pinnedAnswer }) => pinnedAnswer ?? []));
  const pinnedAnswers = [...new Map(marks.map((mark) => [mark.source, mark])).values()];
  const notices = [
    conflict && NOTICES.conflict[language],
    ...choices.flatMap((choice) => [
      found && choice.chosen.length === 0 && NOTICES.unanswered[language](asWritten(choice.part.question, texts)),
      ...notesOf(choice).map(worded),
    ]),
    !found && !obstacle && wordingOf({ code: "no_match" }, language),
    !found && closest.length > 0 && NOTICES.closest[language](closest.map((document) => nameOf(document, language))),
    searchNotice(search, language),
  ];
  return {
    found,
    answer: found ? renderAnswer(citations, language) : NOT_FOUND[language],
    citations,
    conflict,
    ...(!found && { reason: DeclineReason.catch("no_match").parse(obstacle?.code), closest }),
    ...(declined.length > 0 && { declined }),
    ...(pinnedAnswers.length > 0 && { pinnedAnswers }),
    asOf: search.asOf,
    mode: search.mode,
    notice: [...new Set(notices.filter(Boolean))].join(language === "zh" ? "" : " ") || null,
  };
}
