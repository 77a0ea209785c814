import type { AuditFinding } from "../../contracts/audit/audit.js";

const KEPT_MAX = 200;

export type Where = Pick<AuditFinding, "line" | "seq" | "chain" | "n">;

export class Findings {
  readonly kept: AuditFinding[] = [];
  count = 0;

  add(kind: AuditFinding["kind"], message: string, where: Where = {}): void {
    if (this.count++ < KEPT_MAX) this.kept.push({ kind, message, ...where });
  }
}

export type Interval = [from: number, to: number];

export function spanText(noun: string, [from, to]: Interval): string {
  return from === to ? `${noun} ${from} is` : `${noun}s ${from} to ${to} are`;
}

/** What is left of ascending spans once some numbers are taken out. */
export function* without(spans: Iterable<Interval>, taken: readonly number[]): Generator<Interval> {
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
