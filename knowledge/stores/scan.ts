import type { SparseVector, StoreFilter, StoreQuery } from "../../contracts/knowledge/store.js";
import { filterTest } from "./guarded.js";
import { type Matrix, spaceOf } from "./matrix.js";
import type { Postings } from "./postings.js";

/** What ranking needs of a chunk. Its text stays on disk. */
export interface ScanRow {
  id: number;
  path: string;
  edition: string;
}

/** Rows with neighbouring ids, which are indexed together and replaced together. */
export interface RowBlock {
  rows: ScanRow[];
  postings: Postings;
  /** By `spaceOf`. */
  matrices: Map<string, Matrix>;
}

interface ScoredRow {
  id: number;
  bm25: number;
  dense: number | null;
}

const ABSENT = Number.NEGATIVE_INFINITY;

function allowedRows(rows: readonly ScanRow[], filter: StoreFilter): Uint8Array {
  const passes = filterTest(filter);
  let last: string | undefined;
  let isAllowed = false;
  const allowed = new Uint8Array(rows.length);
  rows.forEach((row, place) => {
    if (row.edition !== last) isAllowed = passes(row);
    last = row.edition;
    allowed[place] = Number(isAllowed);
  });
  return allowed;
}

/** With Qdrant's inverse document frequency, which spans the whole store whatever the filter. */
function keywordScores(blocks: readonly RowBlock[], total: number, query: SparseVector): Float64Array {
  const factors = Array.from(query.indices, (term, at) => {
    const having = blocks.reduce((sum, { postings }) => sum + postings.count(term), 0);
    return Math.log(1 + (total - having + 0.5) / (having + 0.5)) * (query.values[at] as number);
  });
  const scores = new Float64Array(total);
  let start = 0;
  for (const { rows, postings } of blocks) {
    const own = scores.subarray(start);
    for (const [at, factor] of factors.entries()) postings.addTo(own, query.indices[at] as number, factor);
    start += rows.length;
  }
  return scores;
}

function denseScores(blocks: readonly RowBlock[], allowed: Uint8Array, dense: StoreQuery["dense"]): Float64Array {
  const scores = new Float64Array(allowed.length).fill(ABSENT);
  if (!dense) return scores;
  const query = Float64Array.from(dense.vector);
  let start = 0;
  for (const { rows, matrices } of blocks) {
    matrices.get(spaceOf(dense.model, query.length))?.raise(scores.subarray(start), allowed.subarray(start), query);
    start += rows.length;
  }
  return scores;
}

/** The places of the highest scores above a floor. */
function best(scores: Float64Array, limit: number, floor: number): number[] {
  const places: number[] = [];
  let bar = floor;
  for (let place = 0; place < scores.length; place++) {
    const score = scores[place] as number;
    if (score <= bar) continue;
    places.splice(places.findLastIndex((other) => (scores[other] as number) >= score) + 1, 0, place);
    if (places.length > limit) places.pop();
    if (places.length === limit) bar = scores[places[limit - 1] as number] as number;
  }
  return places;
}

/** An exact search of every row. */
export function scan(blocks: readonly RowBlock[], { terms, dense, filter, limit }: StoreQuery): ScoredRow[] {
  const rows = ([] as ScanRow[]).concat(...blocks.map((block) => block.rows));
  const allowed = allowedRows(rows, filter);
  const keywords = keywordScores(blocks, rows.length, terms);
  for (let place = 0; place < rows.length; place++) if (!allowed[place]) keywords[place] = 0;
  const cosines = denseScores(blocks, allowed, dense);
  return [...new Set([...best(keywords, limit, 0), ...best(cosines, limit, ABSENT)])].map((place) => ({
    id: (rows[place] as ScanRow).id,
    bm25: keywords[place] as number,
    dense: cosines[place] === ABSENT ? null : (cosines[place] as number),
  }));
}
