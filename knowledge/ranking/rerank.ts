import type { HeadedText } from "../chunks/chunk.js";
import { passageOf } from "../chunks/chunk.js";
import { excerptsFor } from "./excerpt.js";
import { byMeaning, ranked, type WeightedHit } from "./first-stage.js";
import { FIRST_STAGE_WEIGHT, rerankedScore } from "./fusion.js";

/** `logit` is null for a candidate that the reranker did not read. */
export type Ranked = WeightedHit & { logit: number | null; score: number };

/** The reranker's logit for each passage, in order. Fewer than were asked for means that it will give no more. */
type Logits = (passages: HeadedText[]) => Promise<number[]>;

const ALWAYS_READ = 3;
/** Few, so that reading stops soon, but not one, since each round is a call to a reranker that may be remote. */
const READ_AT_ONCE = 4;
/** A lead is the first stage's, in logits, plus a share of the leader's own logit and a little for each place. */
const LEAD = { clear: 5, perLogit: 0.35, perPlace: 0.2 };
/** An expired or untrusted match says nothing of whether a candidate that weighs more is worth reading. */
const PEER_WEIGHT_MIN = 0.8;
/** Under this share of the best keyword score, a match by meaning may be in another language. */
const WORDLESS_SHARE = 0.1;
/** About what a candidate gets that is too far behind to be read. */
const UNREAD_LOGIT = -4;

/** How far the best of those that were read is ahead of a candidate that was not. */
function leadOver({ hybrid, weight }: WeightedHit, place: number, read: ReadonlyMap<WeightedHit, number>): number {
  const [leader] = [...read]
    .filter(([peer]) => peer.weight >= PEER_WEIGHT_MIN * weight)
    .map(([peer, logit]) => ({ logit, ahead: FIRST_STAGE_WEIGHT * (peer.hybrid - hybrid) }))
    .sort((left, right) => right.logit + right.ahead - (left.logit + left.ahead));
  return leader ? leader.ahead + LEAD.perLogit * Math.max(0, leader.logit) + LEAD.perPlace * place : 0;
}

async function readUntilClear(
  query: string,
  candidates: WeightedHit[],
  logitsOf: Logits,
): Promise<Map<WeightedHit, number>> {
  const excerptOf = excerptsFor(query);
  const bestBm25 = Math.max(...candidates.map(({ bm25 }) => bm25));
  const wordless = byMeaning(candidates).filter(({ bm25 }) => bm25 <= WORDLESS_SHARE * bestBm25);
  const read = new Map<WeightedHit, number>();
  let round = [...new Set([...candidates.slice(0, ALWAYS_READ), ...wordless])];
  while (round.length > 0) {
    const logits = await logitsOf(
      round.map(({ document, chunk }) => passageOf(document.entry.title, { ...chunk, text: excerptOf(chunk) })),
    );
    for (const [at, logit] of logits.entries()) read.set(round[at] as WeightedHit, logit);
    if (logits.length < round.length) break;
    round = candidates
      .filter((candidate, place) => !read.has(candidate) && leadOver(candidate, place, read) <= LEAD.clear)
      .slice(0, READ_AT_ONCE);
  }
  return read;
}

/** Every candidate, best first. The reranker reads among the first `most`, until the leader is clear of the rest. */
export async function rerank(
  query: string,
  candidates: readonly WeightedHit[],
  most: number,
  logitsOf: Logits,
): Promise<Ranked[]> {
  const read = await readUntilClear(query, candidates.slice(0, most), logitsOf);
  // What the reranker did not read is taken to be poor, and no better than the worst that it did.
  const unread = Math.min(UNREAD_LOGIT, ...read.values());
  const scored = candidates.map((candidate): Ranked => {
    const logit = read.get(candidate) ?? null;
    const relevance = read.size > 0 ? rerankedScore(logit ?? unread, candidate.hybrid) : candidate.hybrid;
    return { ...candidate, logit, score: relevance * candidate.weight };
  });
  return ranked(scored, ({ score }) => score);
}
