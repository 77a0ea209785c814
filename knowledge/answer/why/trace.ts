import type { SearchOutput } from "../../../contracts/knowledge/search.js";
import type { PartTrace, RankedRow, SearchTrace } from "../../../contracts/knowledge/why.js";
import { chunkIdOf } from "../../chunks/chunk.js";
import { ranked, type WeightedHit } from "../../ranking/first-stage.js";
import { rounded } from "../expand/candidates.js";
import { clipped, openingOf } from "../match/passages.js";
import type { Asked, Retrieval, Trail } from "../retrieve/retrieve.js";
import type { Expected } from "./expected.js";

const ROWS = 10;
const EXCERPT_BYTES = 240;
const WORDS = /[a-z]+|\p{sc=Han}+/gu;

export function excerptOf(text: string): string {
  const whole = text.replace(/\s+/g, " ").trim();
  const start = clipped(whole, EXCERPT_BYTES);
  return start === whole ? whole : `${start}…`;
}

function rankingOf(rows: Array<{ hit: WeightedHit; text: string; score: number; isExpected: boolean }>): RankedRow[] {
  const expected = rows.findIndex(({ isExpected }) => isExpected);
  return rows.flatMap(({ hit: { document, chunk }, text, score, isExpected }, at) => {
    if (at >= ROWS && at !== expected) return [];
    const chunkId = chunkIdOf(document.entry.version, chunk.ordinal);
    return {
      rank: at + 1,
      source: document.entry.path,
      chunkId,
      text: excerptOf(text),
      score: rounded(score),
      isExpected,
    };
  });
}

function partTrace(trail: Trail, expected: Expected | undefined): PartTrace {
  const { question, shape, conditions } = (trail.asked[0] as Asked).part;
  const inOrder = (hits: WeightedHit[], score: (hit: WeightedHit) => number): RankedRow[] =>
    rankingOf(
      hits.map((hit) => ({ hit, text: hit.chunk.text, score: score(hit), isExpected: expected?.isIn(hit) ?? false })),
    );
  const by = (hits: WeightedHit[], score: (hit: WeightedHit) => number): RankedRow[] =>
    inOrder(ranked(hits.filter(score), score), score);
  const wanted = new Set(expected?.matchesIn(trail).map(({ passage }) => passage));
  const read = trail.judged.flatMap(({ passage, features: { logit } }) =>
    logit === undefined
      ? []
      : { hit: passage.hit, text: openingOf(passage.node), score: logit, isExpected: wanted.has(passage) },
  );
  return {
    question,
    shape,
    conditions: conditions.map(({ kind, written }) => ({ kind, written })),
    searches: [...trail.searches].map(([text, hits]) => ({
      text,
      keywords: by(hits, ({ bm25 }) => bm25),
      meaning: by(hits, ({ dense }) => dense ?? 0),
      fused: inOrder(hits, ({ hybrid, weight }) => hybrid * weight),
    })),
    reranked: rankingOf(read.sort((left, right) => right.score - left.score)),
  };
}

/** Mending puts one word in the place of one. */
function mendedIn({ mended }: Retrieval): SearchTrace["mended"] {
  const pairs = [...mended].flatMap(([before, after]) => {
    const meant = after.match(WORDS) ?? [];
    return (before.match(WORDS) ?? []).map((typed, at) => [typed, meant[at] ?? typed] as const);
  });
  return [...new Map(pairs.filter(([typed, meant]) => typed !== meant))].map(([typed, meant]) => ({ typed, meant }));
}

/** An account of a search that has been made, from what it left behind. Nothing is ranked anew. */
export function traceOf(search: SearchOutput, retrieval: Retrieval, expected: Expected | undefined): SearchTrace {
  const { trails, worded } = retrieval;
  const parts = trails.map((trail) => partTrace(trail, expected));
  const traced = expected?.traced(trails, search.parts ?? [], search.asOf) ?? null;
  const named = [
    ...rowsIn(parts),
    ...(search.parts ?? []).flatMap(({ candidates }) => candidates),
    ...(traced ? [traced] : []),
  ];
  return {
    search,
    parts,
    mended: mendedIn(retrieval),
    synonyms: [...(worded[0]?.words.keys() ?? [])].map((typed) => ({
      typed: typed.written,
      searched: [...new Set(worded.flatMap(({ words }) => words.get(typed)?.written ?? []))],
    })),
    expected: traced,
    documents: [...new Set(named.flatMap(({ source }) => source ?? []))].map((source) => ({ source })),
  };
}

export function rowsIn(parts: readonly PartTrace[]): RankedRow[] {
  return parts.flatMap(({ searches, reranked }) => [
    ...searches.flatMap(({ keywords, meaning, fused }) => [...keywords, ...meaning, ...fused]),
    ...reranked,
  ]);
}
