import type { Answer, Candidate, Citation } from "../../../contracts/knowledge/answer.js";
import type { Explanation, Fate, Finding, ScoredRow, SearchTrace, WhyInput } from "../../../contracts/knowledge/why.js";
import { rounded } from "../expand/candidates.js";
import { effectsOf } from "../match/scorer.js";
import type { AnswerLanguage } from "../notices.js";
import { languageOf } from "../render.js";
import { barOf, type Choice, distrustOf } from "../select/select.js";
import { testsFor } from "./expectation.js";
import { FEATURE_NAMES } from "./feature-names.js";
import { sentencesFor } from "./sentences.js";
import { excerptOf } from "./trace.js";

/** An answer, with the scorer's choices and the threshold that it was made from. */
export interface Composed {
  answer: Answer;
  choices: Choice[];
  threshold: number | undefined;
}

type Traced = NonNullable<SearchTrace["expected"]>;

/** For it, and as many against. */
const FEATURES_SHOWN = 3;

function weighedFor({ features }: Candidate, language: AnswerLanguage): ScoredRow["weighed"] {
  const effects = effectsOf(features)
    .map(([feature, effect]) => ({
      feature,
      effect: rounded(effect),
      says: FEATURE_NAMES[feature]?.[language] ?? feature,
    }))
    .sort((left, right) => Math.abs(right.effect) - Math.abs(left.effect));
  return [1, -1].flatMap((sign) => effects.filter(({ effect }) => Math.sign(effect) === sign).slice(0, FEATURES_SHOWN));
}

function isQuotedIn({ citations }: Answer, candidate: Candidate): boolean {
  const isHeld = ({ chunkId, quote }: Citation): boolean =>
    citations.some((cited) => cited.chunkId === chunkId && cited.quote.includes(quote));
  return candidate.citations.length > 0 && candidate.citations.every(isHeld);
}

/** Where the answer has the expected passage, whichever candidate brought it. */
function quotedAs(
  { chunkIds, isVerbatim, source }: Traced,
  { expect = {} }: WhyInput,
  { citations }: Answer,
): Finding | undefined {
  const tests = testsFor(expect).slice(0, isVerbatim ? 1 : undefined);
  const own = citations.filter(
    (cited) =>
      (expect.path ? cited.source === source : chunkIds.includes(cited.chunkId)) &&
      tests.some((test) => test([cited.title, ...cited.headingPath, cited.header, cited.quote].join("\n"))),
  );
  const cited = own.find(({ role }) => role !== "amended" && role !== "repealed");
  if (cited) return { fate: "quoted", source: cited.source, title: cited.title };
  const [old] = own;
  const change = old && citations.slice(0, citations.indexOf(old)).findLast(({ role }) => role === "amendment");
  return (
    old && {
      fate: "amended",
      source: old.source,
      title: old.title,
      rival: change && { source: change.source, title: change.title },
    }
  );
}

/** What selection did with a passage that the search had not ruled out. */
function selectedAs(
  { chunkIds: _, isVerbatim: __, part = -1, candidates, ...found }: Traced,
  { answer, choices, threshold }: Composed,
): Finding {
  const choice = choices[part];
  if (!choice || found.fate === "other_subject") return found;
  const [winner] = choice.chosen.toSorted((left, right) => right.score - left.score);
  const rival = winner && { source: winner.source, title: winner.title, chance: winner.score };
  if (winner?.pinnedAnswer) return { ...found, fate: "pinned_answer", rival };
  const own = choice.part.candidates[candidates[0] ?? -1];
  if (!own) return { ...found, rival };
  if (own.refusal) return { ...found, fate: own.refusal.code as Fate, day: own.refusal.day };
  if (isQuotedIn(answer, own)) return { ...found, fate: "quoted" };
  const needed = rounded(barOf(choice.part, threshold));
  if (answer.selection?.by === "model") return { ...found, fate: "model_choice", needed };
  if (!winner) return { ...found, needed };
  const isDistrusted = own.score >= winner.score && distrustOf(own) > distrustOf(winner);
  return { ...found, fate: isDistrusted ? "less_trusted" : "outranked", needed, rival };
}

export function explain(asked: WhyInput, trace: SearchTrace, composed: Composed): Explanation {
  const { expected, mended, synonyms } = trace;
  const { answer, choices, threshold } = composed;
  const language = asked.language ?? languageOf(asked.question);
  const parts = trace.parts.map((traced, at) => {
    const { part } = choices[at] as Choice;
    const bar = barOf(part, threshold);
    const scored = part.candidates.map((candidate, place): ScoredRow => {
      const { source, title, score, citations, refusal } = candidate;
      const own = citations.find((cited) => cited.source === source);
      const unquoted = score < bar ? "under_threshold" : "passed_over";
      return {
        rank: place + 1,
        source,
        chunkId: own?.chunkId,
        text: excerptOf(own?.quote ?? title),
        score,
        isExpected: expected?.part === at && expected.candidates.includes(place),
        outcome: (refusal?.code as ScoredRow["outcome"]) ?? (isQuotedIn(answer, candidate) ? "quoted" : unquoted),
        weighed: weighedFor(candidate, language),
      };
    });
    return { ...traced, threshold: rounded(bar), scored };
  });
  const finding = expected && (quotedAs(expected, asked, answer) ?? selectedAs(expected, composed));
  return { answer, mended, synonyms, parts, expected: finding && { ...finding, ...sentencesFor(finding, language) } };
}
