import type { Numbering } from "../../../contracts/knowledge/links.js";
import { placesIn } from "../../../language/gazetteer/places.js";
import { chineseNumber, HAN_NUMBER } from "../../../language/numerals.js";
import { measureOf, type Quantity, quantitiesIn } from "../../../language/quantities.js";
import type { Extent } from "../../../language/ranges.js";
import { exactly, type Name, namesIn } from "./names.js";

/** What a question names, and an answer must therefore be about. */
export type QuestionCondition = Extent & { written: string } & (
    | { kind: "place"; code: string }
    | { kind: "name"; name: Name }
    | { kind: "clause"; numbering: Numbering }
    | { kind: "amount"; amount: Quantity }
  );

/** Leave that is carried "into next year" is not next year's rule. */
const RELATIVE_YEAR =
  /(?<![到至]|(?:to|into|until|till|from) (?:the )?)(?:[前去今本明后]年|\b(?:last|this|next) year\b)(?!.*(?:结转|carry|roll))/g;
/** More are a pasted list and not a question, and each would be set against every passage. */
const CONDITIONS_MAX = 16;
const YEARS_AHEAD: Record<string, number> = { 前: -2, 去: -1, l: -1, 明: 1, n: 1, 后: 2 };
const CLAUSE = new RegExp(
  `第 ?(${HAN_NUMBER}|\\d+) ?(条|章)|\\b(section|article|clause|rule|regulation|reg\\.?|para(?:graph)?\\.?|chapter|sec\\.?|§) ?(\\d+(?:[.-]\\d+)*)|(?<![\\d.])第? ?(\\d+(?:\\.\\d+)+)(?: ?条|(?= says?\\b))`,
  "g",
);

function clausesIn(text: string): Array<Extent & { numbering: Numbering }> {
  return [...text.matchAll(CLAUSE)].map(({ 0: whole, 1: han, 2: hanUnit, 3: unit, 4: number, 5: dotted, index }) => ({
    start: index,
    end: index + whole.length,
    numbering: {
      unit: hanUnit === "章" || unit === "chapter" ? "chapter" : "article",
      number: number ?? dotted ?? String(chineseNumber(han as string)),
    },
  }));
}

function relativeYearsIn(text: string, asOf: string): Name[] {
  return [...text.matchAll(RELATIVE_YEAR)].map(({ 0: whole, index }) => {
    const year = Number(asOf.slice(0, 4)) + (YEARS_AHEAD[whole.charAt(0)] ?? 0);
    return exactly("year", year, index, index + whole.length, false);
  });
}

export function yearOf(condition: QuestionCondition): number | undefined {
  return condition.kind === "name" && condition.name.family === "year" ? condition.name.span[0] : undefined;
}

export function familyOf(condition: QuestionCondition): string {
  if (condition.kind === "name") return condition.name.family;
  return condition.kind === "amount" ? `amount ${measureOf(condition.amount.unit ?? "")}` : condition.kind;
}

/** A follow-up's condition takes the place of an earlier one of its family, and its model that of any other model. */
export function areRivals(first: QuestionCondition, second: QuestionCondition): boolean {
  const isModel = (each: QuestionCondition): boolean =>
    each.kind === "name" && each.name.isCertain && /^(?!year|version)[a-z]{2}/.test(each.name.family);
  const isBare = (each: QuestionCondition): boolean => each.kind === "amount" && !each.amount.unit;
  if (first.kind === second.kind && (isBare(first) || isBare(second))) return true;
  return familyOf(first) === familyOf(second) || (isModel(first) && isModel(second));
}

/** The conditions of a `plain` question, in order. "This year" counts from `asOf`, and without it has no value. */
export function conditionsIn(text: string, asOf = ""): QuestionCondition[] {
  const at = ({ start, end }: Extent): Extent & { written: string } => ({
    start,
    end,
    written: text.slice(start, end),
  });
  const found: QuestionCondition[] = [];
  const add = (condition: QuestionCondition): void => {
    const isLoose = (other: QuestionCondition): boolean => other.kind === "name" && !other.name.isCertain;
    const overlaps = (other: QuestionCondition): boolean => other.start < condition.end && condition.start < other.end;
    // In "claim 300" the number may as well be an amount.
    if (
      found.length < CONDITIONS_MAX &&
      found.every((other) => !overlaps(other) || (isLoose(other) && condition.kind === "amount"))
    )
      found.push(condition);
  };
  for (const clause of clausesIn(text)) add({ ...at(clause), kind: "clause", numbering: clause.numbering });
  for (const place of placesIn(text)) add({ ...at(place), kind: "place", code: place.code });
  for (const name of [...namesIn(text), ...relativeYearsIn(text, asOf)]) add({ ...at(name), kind: "name", name });
  for (const amount of quantitiesIn(text)) {
    // 一天多少钱 and "one day's pay" ask for a rate.
    if (/\d/.test(amount.number) || (amount.unit && amount.value !== 1)) add({ ...at(amount), kind: "amount", amount });
  }
  return found.sort((left, right) => left.start - right.start);
}
