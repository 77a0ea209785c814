import type { SparseVector } from "../../contracts/knowledge/store.js";

/** A term's low bits choose its bucket, which frees them in the term's key to hold a row. */
const LOW_BITS = 0xfff;

/** An inverted index of at most 4,096 rows, at 8 bytes for each term of a row. */
export class Postings {
  private readonly starts = new Uint32Array(LOW_BITS + 2);
  private readonly keys: Uint32Array;
  private readonly weights: Float32Array;

  constructor(rows: readonly SparseVector[]) {
    const { starts } = this;
    for (const { indices } of rows) for (const term of indices) (starts[(term & LOW_BITS) + 1] as number) += 1;
    for (let bucket = 1; bucket < starts.length; bucket++) (starts[bucket] as number) += starts[bucket - 1] as number;
    const keys = new Uint32Array(starts.at(-1) as number);
    const weights = new Float32Array(keys.length);
    const next = starts.slice();
    rows.forEach(({ indices, values }, row) => {
      for (let at = 0; at < indices.length; at++) {
        const term = indices[at] as number;
        const place = (next[term & LOW_BITS] as number)++;
        keys[place] = (term & ~LOW_BITS) | row;
        weights[place] = values[at] as number;
      }
    });
    this.keys = keys;
    this.weights = weights;
  }

  /** How many rows have the term. */
  count(term: number): number {
    const { starts, keys } = this;
    let count = 0;
    for (let at = starts[term & LOW_BITS] as number, end = starts[(term & LOW_BITS) + 1] as number; at < end; at++) {
      if ((((keys[at] as number) ^ term) & ~LOW_BITS) === 0) count += 1;
    }
    return count;
  }

  /** Adds the term's weight in each row, times a factor, to that row's score. */
  addTo(scores: Float64Array, term: number, factor: number): void {
    const { starts, keys, weights } = this;
    for (let at = starts[term & LOW_BITS] as number, end = starts[(term & LOW_BITS) + 1] as number; at < end; at++) {
      const key = keys[at] as number;
      if (((key ^ term) & ~LOW_BITS) === 0) (scores[key & LOW_BITS] as number) += factor * (weights[at] as number);
    }
  }
}
