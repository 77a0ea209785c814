import type { Finding } from "../../contracts/audit/audit.js";

const KEPT_MAX = 200;

export type Where = Pick<Finding, "line" | "seq" | "chain" | "n">;

export class Findings {
  readonly kept: Finding[] = [];
  count = 0;

  add(kind: Finding["kind"], message: string, where: Where = {}): void {
    if (this.count++ < KEPT_MAX) this.kept.push({ kind, message, ...where });
  }
}

export type Span = [from: number, to: number];

export function spanText(noun: string, [from, to]: Span): string {
  return from === to ? `${noun} ${from} is` : `${noun}s ${from} to ${to} are`;
}

/** What is left of ascending spans once some numbers are taken out. */
export function* without(spans: Iterable<Span>, taken: readonly number[]): Generator<Span> {
  const sorted = Float64Array.from(taken).sort();
  let at = 0;
  for (let [from, to] of spans) {
    for (; at < sorted.length && (sorted[at] as number) <= to; at++) {
      const next = sorted[at] as number;
      if (next > from) yield [from, next - 1];
      from = Math.max(from, next + 1);
    }
    if (from <= to) yield [from, to];
  }
}
