import type { Evidence, Warning } from "../../contracts/knowledge/document.js";
import { Day } from "../../contracts/values/primitives.js";
import { daysInMonth } from "./clauses/calendar.js";

/** A value with its evidence. A null value with evidence is a date that the document sets but that cannot be told. */
export type ValidityFinding<Value = string> = { value: Value | null; evidence: Evidence };

/** Below this a date is a guess, and does not count as validated. */
const VALIDATED_FROM = 0.7;
/** The confidence of a repeal that a document only tells of, as one made earlier. */
export const REPORTED = 0.75;
const NOTES_MAX = 20;

export function finding<Value>(value: Value | null, quote: string, confidence: number): ValidityFinding<Value> {
  const known = value === null ? 0 : confidence;
  return { value, evidence: { quote, confidence: known, validated: known >= VALIDATED_FROM } };
}

export function atMost<Value>(found: ValidityFinding<Value>, confidence: number): ValidityFinding<Value> {
  return finding(found.value, found.evidence.quote, Math.min(found.evidence.confidence, confidence));
}

/** Turns date tokens into days, and collects what a person should be told. */
export class DateChecker {
  readonly warnings: Warning[] = [];
  readonly conflicts: string[] = [];

  constructor(private readonly order: "dayFirst" | "monthFirst" | null) {}

  warn(code: string, message: string): void {
    if (this.warnings.length >= NOTES_MAX || this.warnings.some((each) => each.message === message)) return;
    this.warnings.push({ code, message });
  }

  conflict(message: string): void {
    if (this.conflicts.length >= NOTES_MAX || this.conflicts.includes(message)) return;
    this.conflicts.push(message);
    this.warn("DATE_CONFLICT", message);
  }

  /** A month or a year stands for its first or last day, by `edge`. */
  read(token: string, quote: string, edge: "first" | "last" = "first"): ValidityFinding {
    const [written = "", dayFirst] = token.replace(/[{}]/g, "").split("?");
    if (dayFirst && this.order) return finding(this.order === "dayFirst" ? dayFirst : written, quote, 0.75);
    if (dayFirst) {
      this.warn("DATE_AMBIGUOUS", `"${quote}" may mean ${written} or ${dayFirst}. Write the date as YYYY-MM-DD.`);
      return finding<string>(null, quote, 0);
    }
    const [year, month = edge === "first" ? "01" : "12", stated] = written.split("-");
    const day = `${year}-${month}-${stated ?? (edge === "first" ? "01" : daysInMonth(Number(year), Number(month)))}`;
    if (Day.safeParse(day).success) return finding(day, quote, stated ? 1 : 0.7);
    this.warn("DATE_IMPOSSIBLE", `${written} is not a day of the calendar, in "${quote}".`);
    return finding<string>(null, quote, 0);
  }
}
