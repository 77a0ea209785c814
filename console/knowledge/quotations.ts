import type { Citation } from "../../contracts/knowledge/answer.js";

/** A team's own workflow may give citations with fewer fields than `ask` does. */
export type Cited = Pick<Citation, "source"> & Partial<Citation>;

/** One citation's part of an answer, with the answer's own words before it and after its mark. */
export interface Quotation {
  cited: Cited;
  before: string;
  after: string;
}

/** An answer cut into its quotations, with none of its words lost. Undefined when it is prose. */
export function quotationsOf(answer: string, citations: Cited[]): Quotation[] | undefined {
  const quotations: Quotation[] = [];
  let from = 0;
  for (const [at, cited] of citations.entries()) {
    const quoted = `${[cited.heading, cited.header, cited.quote].filter(Boolean).join("\n")} [${at + 1}]`;
    const start = cited.quote ? answer.indexOf(quoted, from) : -1;
    if (start < 0) return undefined;
    const gap = at + 1 < citations.length ? answer.indexOf("\n\n", start + quoted.length) : answer.length;
    if (gap < 0) return undefined;
    const [before, after] = [answer.slice(from, start), answer.slice(start + quoted.length, gap)];
    quotations.push({ cited, before: before.trim(), after: after.trim() });
    from = gap;
  }
  return quotations.length > 0 ? quotations : undefined;
}
