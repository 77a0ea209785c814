import type { CatalogEntry, Corrections, LinkCorrection } from "../../contracts/knowledge/catalog.js";
import { indexBy } from "../../contracts/values/collections.js";
import { lazy } from "../../contracts/values/functions.js";
import { storedWordings } from "./wordings.js";

/** The hashes by which a file is known under any name. */
export function marksOf(entry: CatalogEntry): string[] {
  return [entry.original.$blob, ...storedWordings(entry)];
}

export function isFileOf({ notice }: LinkCorrection, entry: CatalogEntry): boolean {
  return marksOf(entry).some((mark) => notice.marks.includes(mark));
}

/** Finds a correction's notice among the live documents: its file wherever that is now, or else what took its path. */
export function noticeFinder(live: readonly CatalogEntry[]): (correction: LinkCorrection) => CatalogEntry | undefined {
  const indexed = lazy(() => indexBy(live, (entry) => [entry.path, ...marksOf(entry)]));
  return (correction) => {
    const index = indexed();
    const { path, marks } = correction.notice;
    const [atPath] = index.get(path) ?? [];
    if (atPath && isFileOf(correction, atPath)) return atPath;
    const copies = marks.flatMap((mark) => index.get(mark) ?? []).sort((a, b) => (a.path < b.path ? -1 : 1));
    return copies.find(({ state }) => state === "active") ?? copies[0] ?? atPath;
  };
}

export function withLinks({ links: _, ...others }: Corrections, links: LinkCorrection[]): Corrections {
  return links.length > 0 ? { ...others, links } : others;
}

/** The entry without the corrections, past ones too, whose notice passes the test. */
export function withoutLinks(entry: CatalogEntry, isGone: (correction: LinkCorrection) => boolean): CatalogEntry {
  const kept = (corrections: Corrections): Corrections =>
    withLinks(
      corrections,
      (corrections.links ?? []).filter((each) => !isGone(each)),
    );
  const history = entry.history.map((version) =>
    version.ruling
      ? { ...version, ruling: { ...version.ruling, corrections: kept(version.ruling.corrections) } }
      : version,
  );
  return { ...entry, corrections: kept(entry.corrections), history };
}
