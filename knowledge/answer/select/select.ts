import type { Candidate, Citation, Note, QuestionPart } from "../../../contracts/knowledge/answer.js";
import { Trust } from "../../../contracts/knowledge/catalog.js";
import { isChinese } from "../../../language/script.js";
import { areOpposed, relationOf } from "./disagreement.js";

/** What answers one part, or why nothing does. */
export interface Choice {
  part: QuestionPart;
  chosen: Candidate[];
  conflict: boolean;
  /** The refusal of a candidate that matched better than any that was chosen. */
  obstacle: Note | undefined;
}

/** A wrong answer costs more than a decline. `bench/ask/fit.mjs` shows what other values give. */
export const THRESHOLD = 0.6;
const CHOSEN_MAX = 3;
/** A logit of the reranker. */
const CLEARLY_RELEVANT = 4;
/** A second passage that has less of the question than this is about something else, such as the building next door. */
const COVERAGE_SLACK = 0.1;

function coveredBy({ features }: Candidate): number {
  return features.covered ?? 0;
}

/** To the reranker, whatever its rivals. */
function isRelevant({ features }: Candidate): boolean {
  return (features.logit ?? 0) > 0;
}

/** What may limit or contradict an answer needs far less of a chance than the answer itself. */
function mayQualify(candidate: Candidate, threshold: number): boolean {
  return candidate.score >= threshold / 5 || isRelevant(candidate);
}

export function isQuotable({ refusal, citations }: Candidate): boolean {
  return !refusal && citations.length > 0;
}

function dayOf({ citations, source }: Candidate): string {
  const { amended, effective, issued } = citations.find((citation) => citation.source === source)?.dates ?? {};
  return [amended, effective ?? issued].filter(Boolean).sort().at(-1) ?? "";
}

/** Of two of one day, the national rule comes before a place's that was not asked about. */
function newerFirst(left: Candidate, right: Candidate): number {
  return dayOf(right).localeCompare(dayOf(left)) || (left.features.local ?? 0) - (right.features.local ?? 0);
}

export function distrustOf({ trust }: Candidate): number {
  return Trust.options.indexOf(trust);
}

export function isHeldBy({ chunkId, quote }: Citation, others: readonly Citation[]): boolean {
  return others.some((other) => other.chunkId === chunkId && other.quote.includes(quote));
}

function isQuotedBy(candidate: Candidate, other: Candidate): boolean {
  const own = candidate.citations.filter(({ source, role }) => source === candidate.source && role !== "reference");
  return own.every((citation) => isHeldBy(citation, other.citations));
}

/**
 * Across languages a synonym may be all that ties two passages to one subject. So only a document's best passage
 * counts, and one in the asker's language must have the word too.
 */
function mayShareSubject(best: Candidate, other: Candidate, { candidates }: QuestionPart): boolean {
  if (!best.features.hasSynonym || isChinese(best.matched) === isChinese(other.matched)) return true;
  const first = candidates.find((each) => each.source === other.source && isQuotable(each));
  return other === first && Boolean(other.features.hasSynonym ?? !best.features.otherLanguage);
}

/** The picked candidates without repeats, and with any that disagree with the first: then the newer comes first. */
export function settle(part: QuestionPart, picked: readonly Candidate[], threshold: number): Choice {
  const [best] = picked;
  const obstacle = part.candidates.find(
    ({ refusal, score }) => refusal && score >= Math.max(threshold, best?.score ?? 0),
  )?.refusal;
  if (!best) {
    // A passage about something else lacks what the question names, and so scores low however close it is.
    const other = part.candidates
      .slice(0, 1)
      .find((each) => each.refusal?.code === "other_subject" && mayQualify(each, threshold));
    return { part, chosen: [], conflict: false, obstacle: obstacle ?? other?.refusal };
  }
  const isLinked = (other: Candidate): boolean =>
    other.citations.some(({ source }) => best.citations.some((cited) => cited.source === source));
  const rivals = part.candidates.filter(
    (other) =>
      isQuotable(other) &&
      !isLinked(other) &&
      mayQualify(other, threshold) &&
      (picked.includes(other) || mayShareSubject(best, other, part)) &&
      relationOf(
        best.matched,
        other.matched,
        picked.includes(other) ||
          other.score >= threshold / 2 ||
          (isRelevant(other) && coveredBy(other) >= coveredBy(best) - 2 * COVERAGE_SLACK),
      ) === "conflict",
  );
  const chosen = [best];
  for (const next of [...rivals, ...picked]) {
    const repeats = (other: Candidate): boolean =>
      isQuotedBy(next, other) || relationOf(other.matched, next.matched) === "duplicate";
    if (chosen.length < CHOSEN_MAX && !chosen.some(repeats)) chosen.push(next);
  }
  const conflict = chosen.some((candidate) => rivals.includes(candidate));
  return {
    part,
    conflict,
    obstacle,
    chosen: conflict ? chosen.toSorted(newerFirst) : chosen,
  };
}

/** The chance that an answer needs. When the real one is in a rule that has ended, a far weaker match would mislead. */
export function barOf({ candidates: [closest] }: QuestionPart, threshold: number = THRESHOLD): number {
  return closest?.refusal && closest.refusal.code !== "other_subject" && closest.notes.length === 0
    ? Math.max(threshold, closest.score ** 4)
    : threshold;
}

/** Keeps the candidates whose chance reaches the threshold. */
export function select(part: QuestionPart, threshold: number = THRESHOLD): Choice {
  const [first] = part.candidates;
  if (first?.pinnedAnswer) return { part, chosen: [first], conflict: false, obstacle: undefined };
  const bar = barOf(part, threshold);
  const quotable = part.candidates.filter(isQuotable);
  // The reranker can be sure of nonsense, of which no document has a single word.
  const sensible = quotable.filter(({ features }) => features.unknown !== 1 || features.covered);
  const passing = sensible.filter(({ score }) => score >= bar);
  // What the company wrote itself comes before what was crawled or uploaded.
  const [best] = passing
    .filter(({ score }) => score >= (passing[0]?.score ?? 0) ** 2)
    .sort((left, right) => distrustOf(left) - distrustOf(right));
  if (!best) {
    // Passages that all speak to the question share the chance, and together may reach what none does alone.
    const relevant = sensible.slice(0, CHOSEN_MAX).filter(({ features }) => (features.logit ?? 0) > CLEARLY_RELEVANT);
    const together = 1 - relevant.reduce((none, { score }) => none * (1 - score), 1);
    return settle(part, together >= bar ? relevant : [], threshold);
  }
  const joins = (other: Candidate): boolean => {
    if (isQuotedBy(best, other)) return false;
    const isAsClose = coveredBy(other) >= coveredBy(best) - COVERAGE_SLACK;
    if (isAsClose && other.score >= Math.max(bar, best.score ** 2)) return true;
    return other.source === best.source && mayQualify(other, threshold) && areOpposed(best.matched, other.matched);
  };
  return settle(part, [best, ...quotable.filter(joins)], threshold);
}
