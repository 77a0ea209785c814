import type { DocumentRecord } from "../../contracts/knowledge/records.js";
import { regionCovers } from "../../knowledge/catalog/known-document.js";
import { gramsOf, likeness } from "../../knowledge/tree/likeness.js";

type Placeable = Pick<DocumentRecord, "source" | "title" | "region" | "dates">;

export function yearOf({ dates }: Placeable): string {
  return (dates.effective ?? dates.issued ?? "").slice(0, 4);
}

/** Issued in the year, or in force during it. The year "" holds the undated. */
export function belongsTo(document: Placeable, year: string): boolean {
  const { issued, lastValidDay } = document.dates;
  const first = yearOf(document);
  if (!first || !year) return first === year;
  return first === year || issued?.slice(0, 4) === year || (first < year && (lastValidDay ?? year) >= year);
}

/** Of the region itself, of a place in it, or of the province or city that it lies in. */
export function appliesTo({ region }: Placeable, code: string): boolean {
  return region !== null && (regionCovers(code, region) || regionCovers(region, code));
}

/** The two that are most likely the same policy in another year or place, the earlier first. */
export function likeliestPair<Document extends Placeable>(documents: Document[]): Document[] {
  const sorted = documents.slice(0, 100).sort((one, other) => yearOf(one).localeCompare(yearOf(other)));
  let best = { score: -1, pair: [] as Document[] };
  for (const [at, one] of sorted.entries()) {
    for (const other of sorted.slice(at + 1)) {
      const score =
        likeness(gramsOf(one.title), gramsOf(other.title)) +
        Number(one.region === other.region && yearOf(one) !== yearOf(other)) / 4;
      if (score > best.score) best = { score, pair: [one, other] };
    }
  }
  return best.pair;
}
