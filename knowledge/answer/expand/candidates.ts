import type { Candidate, Note } from "../../../contracts/knowledge/answer.js";
import type { KnownDocument } from "../../catalog/known-document.js";
import { standingOf } from "../../catalog/standing.js";
import type { Scored } from "../match/scorer.js";
import type { PlanPart } from "../plan/plan.js";
import { Expander, type Library, noteOn } from "./expand.js";

const REFUSED_MAX = 2;

export function lapseOf(document: KnownDocument, asOf: string): Note | undefined {
  const standing = standingOf(document, asOf);
  const { lastValidDay, effective, issued } = document.validity;
  if (standing === "expired") return noteOn(standing, document, lastValidDay);
  if (standing === "not_yet_effective") return noteOn(standing, document, effective ?? issued);
  return standing === "draft" ? noteOn(standing, document) : undefined;
}

export function rounded(value: number): number {
  return Number(value.toFixed(3));
}

async function candidateOf(part: PlanPart, match: Scored, library: Library): Promise<Candidate> {
  const { passage, keywords, bands, clash, features, score } = match;
  const { document } = passage.hit;
  const { path: source, title, trust } = document.entry;
  const judged = {
    source,
    title,
    trust,
    score: rounded(score),
    features: Object.fromEntries(Object.entries(features).map(([name, value]) => [name, rounded(value)])),
  };
  const refused = (refusal: Note, notes: Note[] = []): Candidate => ({
    ...judged,
    matched: "",
    citations: [],
    notes,
    refusal,
  });
  const unfit = clash ? { ...noteOn("other_subject", document), asked: clash } : lapseOf(document, library.asOf);
  if (unfit) {
    const successor = unfit.code === "expired" && library.links.successorOf(document);
    return refused(unfit, successor ? [noteOn("successor", successor)] : []);
  }
  const { citations, notes, refusal } = await new Expander({ part, keywords }, library).expand(passage);
  if (refusal) return refused(refusal);
  const ranges = bands
    .filter(({ holds }) => holds)
    .map(({ condition, written }): Note => ({ code: "in_range", asked: condition.written, under: written }));
  return { ...judged, matched: passage.body, citations, notes: [...notes, ...ranges] };
}

/** The best matches, each with what must be quoted with it, or with why it cannot answer. Each is the key of its match. */
export async function candidatesOf(
  part: PlanPart,
  matches: readonly Scored[],
  library: Library,
  most: number,
): Promise<Map<Candidate, Scored>> {
  const candidates = new Map<Candidate, Scored>();
  const seen = new Set<unknown>();
  let refused = 0;
  for (const match of matches) {
    const { node, piece } = match.passage;
    if (candidates.size - refused >= most) break;
    if (seen.has(piece ?? node)) continue;
    seen.add(piece ?? node);
    const candidate = await candidateOf(part, match, library);
    if (candidate.refusal && refused === REFUSED_MAX) continue;
    if (candidate.refusal) refused++;
    candidates.set(candidate, match);
  }
  return candidates;
}
