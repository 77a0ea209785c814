import type { CalendarStep } from "./calendar.js";

/** An event of the document's own life, from which a clause counts. */
export type Anchor = "published" | "printed" | "signed" | "adopted" | "approved" | "issued" | "effective";

export type When = {
  /** A date token, an anchor, or an event that no document can date. */
  from: `{${string}}` | Anchor | "event";
  steps: CalendarStep[];
  /** A ceiling on confidence, for wordings that people count in more than one way. */
  certainty?: number;
};

/** Where a claim comes from, weakest first. A stronger source wins a disagreement. */
export const SOURCES = ["fallback", "field", "label", "implied", "clause", "correction"] as const;
export type Source = (typeof SOURCES)[number];

export type Bounds = { effective?: When; lastValidDay?: When };
export type DateClaim = { field: keyof Bounds; when: When; source: Source; quote: string };

const DAY_BEFORE: CalendarStep = { unit: "day", count: -1 };
export const ON_EVENT: When = { from: "event", steps: [] };

export function onDate(token: string): When {
  return { from: token as When["from"], steps: [] };
}

export function dayBefore(when: When): When {
  return { ...when, steps: [...when.steps, DAY_BEFORE] };
}

/** The last day of a term whose first day is `start`. */
export function endOfTerm(length: CalendarStep, start: When = { from: "effective", steps: [] }): When {
  const steps: CalendarStep[] =
    length.unit === "month" ? [{ unit: "term", count: length.count }] : [length, DAY_BEFORE];
  return { ...start, steps: [...start.steps, ...steps] };
}

export function claimsOf(bounds: Bounds, source: Source, quote: string): DateClaim[] {
  return (["effective", "lastValidDay"] as const).flatMap((field) => {
    const when = bounds[field];
    return when ? [{ field, when, source, quote }] : [];
  });
}
