import type { Trust } from "../../contracts/knowledge/catalog.js";
import type { Validity } from "../../contracts/knowledge/document.js";
import { type Dates, type DocumentFacts, isInForce, type Standing } from "../../contracts/knowledge/records.js";
import type { DocumentFilter } from "../../contracts/knowledge/search.js";
import { daysBetween } from "../../contracts/values/days.js";
import { isWithin, isWithinAny } from "../../contracts/values/paths.js";
import { type KnownDocument, regionCovers } from "./known-document.js";

const STALE_AFTER_DAYS = 180;

const TRUST_WEIGHTS: Record<Trust, number> = { internal: 1, crawled: 0.3, uploaded: 0.1 };
const STANDING_WEIGHTS: Record<Standing, number> = {
  current: 1,
  undated: 1,
  stale: 0.9,
  not_yet_effective: 0.5,
  draft: 0.5,
  expired: 0.1,
};

function isRepealed({ entry, validity, repeal }: KnownDocument, asOf: string): boolean {
  if (repeal && (repeal.from ?? asOf) <= asOf) return true;
  if (validity.status !== "repealed") return false;
  return validity.lastValidDay ? validity.lastValidDay < asOf : !entry.corrections.lastValidDay;
}

export function standingOf(document: KnownDocument, asOf: string): Standing {
  const { issued, amended, effective, lastValidDay, status } = document.validity;
  if ((lastValidDay && lastValidDay < asOf) || isRepealed(document, asOf)) return "expired";
  if (status === "draft") return "draft";
  if ((effective ?? issued ?? asOf) > asOf) return "not_yet_effective";
  if (lastValidDay) return "current";
  const newest = [issued, amended, effective, document.entry.origin.modified].filter(Boolean).sort().at(-1);
  if (!newest) return "undated";
  return daysBetween(newest, asOf) > STALE_AFTER_DAYS ? "stale" : "current";
}

/** By the catalog alone, which does not know whether the text already has the change. */
export function isAmended({ amendedBy = [], corrected = [] }: KnownDocument, asOf: string): boolean {
  const said = corrected.flatMap(({ by, correction: { action, from } }) =>
    action === "wrong"
      ? []
      : { by, name: { kind: action === "repeals" ? action : "amends", from, until: undefined }, isSure: true },
  );
  return [...amendedBy, ...said].some(({ by, name: { kind, from, until = asOf }, isSure }) => {
    const hasStarted = (from ?? by.validity.effective ?? by.validity.issued ?? asOf) <= asOf;
    const lasts = kind === "repeals" || (kind === "amends" && standingOf(by, asOf) !== "expired");
    return isSure && hasStarted && lasts && until >= asOf;
  });
}

export function weightOf(document: KnownDocument, asOf: string): number {
  return STANDING_WEIGHTS[standingOf(document, asOf)] * TRUST_WEIGHTS[document.entry.trust];
}

export function datesOf({ issued, amended, effective, lastValidDay }: Validity): Dates {
  return { issued, amended, effective, lastValidDay };
}

export function addressOf({ entry: { synced } }: KnownDocument): Pick<DocumentFacts, "address"> {
  return synced?.address ? { address: synced.address } : {};
}

export function factsOf(
  document: KnownDocument,
  asOf: string,
  readable: readonly string[],
  isChanged = isAmended(document, asOf),
): DocumentFacts {
  const { entry, validity, repeal } = document;
  const standing = standingOf(document, asOf);
  const labels = [
    standing !== "current" && standing !== "undated" && standing,
    isRepealed(document, asOf) && "repealed",
    isChanged && "amended",
    validity.status === "trial" && "trial",
    Object.keys(entry.corrections).length > 0 && "corrected",
    entry.pinnedAnswer !== undefined && "pinned_answer",
    entry.trust !== "internal" && entry.trust,
  ].filter((label) => label !== false);
  const repealedBy = repeal && isWithinAny(repeal.by, readable) ? repeal.by : null;
  const { path: source, title, version, trust } = entry;
  return {
    source,
    title,
    ...addressOf(document),
    version,
    trust,
    region: validity.region,
    standing,
    labels,
    dates: datesOf(validity),
    repealedBy,
  };
}

export function matchesFilter(document: KnownDocument, filter: DocumentFilter, asOf: string): boolean {
  const { folder, regions, years, status } = filter;
  const { region, issued, effective } = document.validity;
  if (folder && !isWithin(document.entry.path, folder)) return false;
  if (regions && !regions.some((outer) => region && regionCovers(outer, region))) return false;
  if (years && ![issued, effective].some((day) => day && years.includes(Number(day.slice(0, 4))))) return false;
  if (!status) return true;
  const standing = standingOf(document, asOf);
  return status.some((wanted) => {
    if (wanted === "in_force") return isInForce(standing);
    if (wanted === "repealed") return isRepealed(document, asOf);
    return wanted === standing || wanted === document.validity.status;
  });
}
