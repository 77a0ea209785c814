import { daysBetween } from "../../contracts/values/days.js";
import type { Act, ActKind } from "./acts.js";
import { applyStep } from "./clauses/calendar.js";
import { type Anchor, type DateClaim, SOURCES, type Source } from "./clauses/claim.js";
import { atMost, type DateChecker, finding, type ValidityFinding } from "./findings.js";

export type Timeline = Partial<Record<"issued" | "amended" | "effective" | "lastValidDay", ValidityFinding>>;

const CONFIDENCE: Record<Source, number> = {
  fallback: 0.55,
  field: 0.85,
  label: 0.9,
  implied: 0.85,
  clause: 0.95,
  correction: 0.9,
};
const GUESS = 0.5;
const ISSUE_ORDER: ActKind[] = [
  "promulgated",
  "signed",
  "dated",
  "published",
  "adopted",
  "approved",
  "printed",
  "posted",
];
/** The acts that can stand for each anchor, best first. */
const ANCHOR_ACTS: Record<Exclude<Anchor, "effective">, ActKind[]> = {
  printed: ["printed", "signed", "promulgated", "dated", "published", "posted"],
  published: ["promulgated", "published", "signed", "dated", "printed", "posted"],
  signed: ["signed", "dated", "promulgated", "published"],
  adopted: ["adopted", "approved"],
  approved: ["approved", "adopted"],
  issued: ISSUE_ORDER,
};
/** A stated date this close to the anchor may be the day that was really meant. */
const RIVAL_DAYS = 90;
const FIELD_NAMES = { effective: "effective date", lastValidDay: "last valid day" };

type Context = { acts: Act[]; claims: DateClaim[]; checker: DateChecker; effective?: ValidityFinding };

function dayOf(act: Act, checker: DateChecker): ValidityFinding {
  return atMost(checker.read(act.date, act.quote), act.confidence);
}

function firstOf(acts: Act[], kinds: ActKind[]): Act | undefined {
  return kinds.map((kind) => acts.find((act) => act.kind === kind)).find(Boolean);
}

function anchorDay(anchor: Anchor, context: Context): ValidityFinding | undefined {
  const { acts, claims, checker, effective } = context;
  if (anchor === "effective") {
    if (effective?.value) return effective;
    // A written start that cannot be read is an error, and nothing counts from it.
    if (claims.some(({ field, when }) => field === "effective" && when.from.startsWith("{"))) return undefined;
    const issued = anchorDay("issued", context);
    return issued && atMost(issued, effective ? GUESS : 0.7);
  }
  const act = firstOf(acts, ANCHOR_ACTS[anchor]);
  if (!act) return undefined;
  const day = dayOf(act, checker);
  if (act.kind === "posted" && anchor === "printed") return atMost(day, GUESS);
  // After a revision, "the day of publication" may be that of either text.
  if (acts.some((each) => each.kind === "amended" && !each.isLabel)) return atMost(day, 0.7);
  if (act.kind === "printed" || act.kind === "promulgated" || !["published", "printed"].includes(anchor)) return day;
  const rivals = acts.filter(
    (each) =>
      ANCHOR_ACTS[anchor].includes(each.kind) &&
      each.date !== act.date &&
      Math.abs(daysBetween(act.date.slice(1, -1), each.date.slice(1, -1))) <= RIVAL_DAYS,
  );
  const stated = claims.find((claim) => claim.field === "effective" && claim.when.from.startsWith("{"))?.when.from;
  const confirmed = [act, ...rivals].find((each) => each.date === stated);
  if (confirmed) return atMost(checker.read(confirmed.date, confirmed.quote), 0.9);
  return rivals.length ? atMost(day, 0.75) : day;
}

/** A day with no year takes it from the other end of its range, or else from the issue date. */
function dayWithoutYear(claim: DateClaim, context: Context): ValidityFinding | undefined {
  const monthDay = claim.when.from.slice(1, -1);
  const end = context.claims.find((each) => each.quote === claim.quote && /^\{\d{4}-/.test(each.when.from));
  if (claim.field === "effective" && end) {
    const year = Number(end.when.from.slice(1, 5)) - (monthDay > end.when.from.slice(5, -1) ? 1 : 0);
    return context.checker.read(`${year}${monthDay}`, claim.quote);
  }
  const base = anchorDay(claim.field === "effective" ? "issued" : "effective", context);
  if (!base?.value) return undefined;
  const wraps = claim.field === "lastValidDay" && monthDay < base.value.slice(4);
  const day = context.checker.read(`${Number(base.value.slice(0, 4)) + (wraps ? 1 : 0)}${monthDay}`, claim.quote);
  return atMost(day, Math.min(base.evidence.confidence, claim.field === "effective" ? 0.7 : 0.9));
}

function baseDay(claim: DateClaim, context: Context): ValidityFinding | undefined {
  const { from, steps } = claim.when;
  if (from === "event") return undefined;
  if (from.startsWith("{-")) return dayWithoutYear(claim, context);
  if (!from.startsWith("{")) return anchorDay(from as Anchor, context);
  return context.checker.read(from, claim.quote, claim.field === "lastValidDay" && !steps.length ? "last" : "first");
}

function resolve(claim: DateClaim, context: Context): ValidityFinding {
  const base = baseDay(claim, context);
  let day = base?.value ?? null;
  for (const step of claim.when.steps) day &&= context.checker.read(applyStep(day, step), claim.quote).value;
  // Public holidays are not known here, so working days are a guess.
  const certainty = claim.when.steps.some(({ unit }) => unit === "workday") ? 0.6 : (claim.when.certainty ?? 1);
  return finding(day, claim.quote, Math.min(CONFIDENCE[claim.source], certainty, base?.evidence.confidence ?? 0));
}

type Candidate = { claim: DateClaim; found: ValidityFinding };

/** A day that is written out beats one that is counted from a signature or a start, wherever it is written. */
function displaces({ claim, found }: Candidate, counted: Candidate): boolean {
  if (counted.claim.when.from.startsWith("{") || counted.claim.source === "correction") return false;
  if (!/^\{\d{4}-\d\d-\d\d/.test(claim.when.from) || !found.value || !counted.found.value) return false;
  const gap = daysBetween(counted.found.value, found.value);
  // A portal gives the first day out of force as the day of expiry, and a far day for none.
  return gap !== 0 && !(claim.field === "lastValidDay" && (gap === 1 || found.value >= "2099"));
}

function decide(field: DateClaim["field"], context: Context): ValidityFinding | undefined {
  const candidates = context.claims
    .filter((claim) => claim.field === field && !(field === "effective" && claim.when.from === "effective"))
    .toSorted((a, b) => SOURCES.indexOf(b.source) - SOURCES.indexOf(a.source))
    .map((claim) => ({ claim, found: resolve(claim, context) }));
  const [first] = candidates;
  if (!first) return undefined;
  // A clause that counts from a day the file lacks gives way to a stated date.
  const isUsable = ({ claim, found }: typeof first): boolean => claim.source !== "fallback" && found.evidence.validated;
  const stated = candidates.find((each) => isUsable(each) && displaces(each, first));
  const best = stated ?? (first.found.evidence.validated ? first : (candidates.find(isUsable) ?? first));
  let { found } = best;
  if (!found.value) {
    if (!baseDay(best.claim, context) && !(context.effective && best.claim.when.from === "effective")) {
      context.checker.warn(
        "DATE_UNRESOLVED",
        `The ${FIELD_NAMES[field]} depends on a day that the file does not give: "${best.claim.quote}".`,
      );
    }
    return found;
  }
  if (best !== first && first.claim.when.from.startsWith("{")) found = atMost(found, 0.6);
  for (const other of candidates) {
    if (other === best || !other.found.value || (other.claim.source === "fallback" && best.claim.source !== "fallback"))
      continue;
    if (other.found.value === found.value || (other === first && !first.found.evidence.validated)) continue;
    context.checker.conflict(
      `The ${FIELD_NAMES[field]} is ${found.value} by "${best.claim.quote}", but ${other.found.value} by "${other.claim.quote}".`,
    );
    found = atMost(found, other.claim.source === best.claim.source ? 0.6 : 0.85);
  }
  return found;
}

/** The act that set the commencement clause: the first one, unless a revision came before the effective date. */
function issuedDay({ acts, checker }: Context, effective: string | null | undefined): ValidityFinding | undefined {
  const original = firstOf(acts, ISSUE_ORDER);
  const revision = acts
    .filter((act) => act.kind === "amended" && !act.isLabel && effective && act.date <= `{${effective}}`)
    .toSorted((a, b) => a.date.localeCompare(b.date))
    .at(-1);
  if (revision) {
    const promulgation = acts.find(
      (act) =>
        ["promulgated", "signed"].includes(act.kind) && act.date >= revision.date && act.date <= `{${effective}}`,
    );
    return atMost(dayOf(promulgation ?? revision, checker), 0.85);
  }
  if (!original) return undefined;
  const found = dayOf(original, checker);
  const rival = acts.find((act) => act.kind === "signed" && original.kind === "signed" && act.date !== original.date);
  if (!rival) return found;
  checker.conflict(`The issue date is given by both "${original.quote}" and "${rival.quote}". The first is used.`);
  return atMost(found, 0.75);
}

export function buildTimeline(acts: Act[], claims: DateClaim[], checker: DateChecker): Timeline {
  const context = { acts, claims, checker };
  let effective = decide("effective", context);
  let lastValidDay = decide("lastValidDay", { ...context, effective });
  if (effective?.value && lastValidDay?.value && lastValidDay.value < effective.value) {
    checker.conflict(`The last valid day, ${lastValidDay.value}, is before the effective date, ${effective.value}.`);
    [effective, lastValidDay] = [atMost(effective, GUESS), atMost(lastValidDay, GUESS)];
  }
  const amendment = acts
    .filter((act) => act.kind === "amended")
    .toSorted((a, b) => a.date.localeCompare(b.date))
    .at(-1);
  const amended = amendment && dayOf(amendment, checker);
  return { issued: issuedDay(context, effective?.value), amended, effective, lastValidDay };
}
