import { type CatalogEntry, DateField } from "../../contracts/knowledge/catalog.js";
import type { Repeal, Validity } from "../../contracts/knowledge/document.js";
import type { DocumentName } from "../../contracts/knowledge/links.js";
import { addDays } from "../../contracts/values/days.js";
import { Editions, isLaterEdition, isOtherEdition, orderOf } from "./editions.js";
import type { KnownDocument } from "./known-document.js";
import { noticeFinder } from "./link-corrections.js";
import { mayChange, mayMean, Names } from "./names.js";

const MADE_FROM = 0.8;

export function correctedValidity({ validity, corrections }: CatalogEntry): Validity {
  const corrected = { ...validity, evidence: { ...validity.evidence } };
  for (const field of [...DateField.options, "region" as const]) {
    const correction = corrections[field];
    if (!correction) continue;
    corrected[field] = correction.value;
    corrected.evidence[field] = {
      quote: `Corrected by ${correction.by} on ${correction.on}`,
      confidence: 1,
      validated: true,
    };
  }
  return corrected;
}

export function titleOf({ title, corrections }: Pick<CatalogEntry, "title" | "corrections">): string {
  return corrections.title?.value ?? title;
}

/** A person has said that no link from the one to the other is right. */
function isDisowned(notice: KnownDocument, { corrected = [] }: KnownDocument): boolean {
  return corrected.some(
    ({ by, correction: { action, clause, noticeClause } }) =>
      by === notice && action === "wrong" && !clause && !noticeClause,
  );
}

function noteCorrections(documents: KnownDocument[]): void {
  const byEntry = new Map(documents.map((document) => [document.entry, document]));
  const noticeOf = noticeFinder([...byEntry.keys()]);
  for (const document of documents) {
    for (const correction of document.entry.corrections.links ?? []) {
      const by = byEntry.get(noticeOf(correction) as CatalogEntry);
      if (!by || !mayChange(by, document)) continue;
      document.corrected ??= [];
      document.corrected.push({ by, correction });
    }
  }
}

/** The day on which a document's text was last settled. */
export function settledOn({ validity }: KnownDocument): string | null {
  return validity.amended ?? validity.issued ?? validity.effective;
}

function mayEnd(repeal: Repeal, target: KnownDocument, repealer: KnownDocument): boolean {
  if (isDisowned(repealer, target)) return false;
  if (!mayChange(repealer, target) || !mayMean(repeal, repealer, target) || isLaterEdition(target, repealer))
    return false;
  const [theirs, own] = [target.validity, repealer.validity];
  // A document that makes the same repeal is a copy of this one, unless it is an earlier edition.
  const isCopy = theirs.repeals.some(({ title, number }) => title === repeal.title && number === repeal.number);
  if (isCopy && theirs.issued === own.issued && orderOf(target, repealer) !== -1) return false;
  if (repeal.number && theirs.number) return true;
  if (repeal.title && isOtherEdition(repeal.title, target)) return false;
  if (theirs.number && theirs.number === own.number && !isLaterEdition(repealer, target)) return false;
  const [born, ended] = [theirs.issued ?? theirs.effective, settledOn(repealer)];
  return !(born && ended && born >= ended);
}

function noteRepeals(repealer: KnownDocument, names: Names, editions: Editions): void {
  const { entry, validity } = repealer;
  // One that only reports a repeal is less sure of it, and is no successor where another made it.
  const rankOf = ({ by, from, evidence }: NonNullable<KnownDocument["repeal"]>): string =>
    `${Number(evidence.confidence < MADE_FROM)} ${from ?? ""} ${by}`;
  for (const repeal of validity.repeals) {
    const passes = (target: KnownDocument): boolean => mayEnd(repeal, target, repealer);
    const named = names.find(repeal, repealer, passes).flatMap(({ document, fit }) => (fit === "same" ? document : []));
    const from = repeal.from ?? validity.effective ?? validity.issued;
    const made = { by: entry.path, from, evidence: repeal.evidence };
    for (const target of named.length || !repeal.title ? named : editions.find(repeal.title, repealer, passes))
      if (!target.repeal || rankOf(made) < rankOf(target.repeal)) target.repeal = made;
  }
}

/** An edition that is newer than a notice already has the notice's changes, or has done without them. */
function isOlder({ validity: target }: KnownDocument, notice: KnownDocument, name: DocumentName): boolean {
  const made = notice.validity.issued ?? notice.validity.effective;
  if (!made) return true;
  if (target.amended && target.amended >= made) return false;
  if (name.number && target.number) return true;
  if (target.issued) return target.issued <= made;
  return !target.effective || target.effective <= (notice.validity.effective ?? made);
}

function noteAmendments(notice: KnownDocument, names: Names): void {
  for (const name of notice.entry.amends ?? []) {
    const passes = (target: KnownDocument): boolean =>
      mayChange(notice, target) &&
      mayMean(name, notice, target) &&
      isOlder(target, notice, name) &&
      // A document that makes the same change is a copy of the notice.
      !(target.entry.title === notice.entry.title && target.entry.amends?.some(({ title }) => title === name.title));
    for (const { document, fit } of names.find(name, notice, passes)) {
      if (isDisowned(notice, document)) continue;
      document.amendedBy ??= [];
      document.amendedBy.push({ by: notice, name, isSure: name.isSure && fit !== "long" });
    }
  }
}

/** Repeals and amendments are worked out from the whole catalog at each change, so the order of ingestion cannot matter. */
export function resolveValidity(entries: Iterable<CatalogEntry>): KnownDocument[] {
  const documents = [...entries].map(
    (entry): KnownDocument => ({
      entry: entry.corrections.title ? { ...entry, title: titleOf(entry) } : entry,
      validity: correctedValidity(entry),
    }),
  );
  noteCorrections(documents);
  const [names, editions] = [new Names(documents), new Editions(documents)];
  for (const document of documents) {
    noteAmendments(document, names);
    // A repeal outlives the document that made it.
    noteRepeals(document, names, editions);
  }
  for (const document of documents) endByRepeal(document);
  return documents;
}

function endByRepeal(document: KnownDocument): void {
  const { entry, validity, repeal } = document;
  // A person's word on the last day stands above a repeal, which is how a wrong match is undone.
  if (entry.corrections.lastValidDay) delete document.repeal;
  if (!repeal?.from || entry.corrections.lastValidDay) return;
  const lastValidDay = addDays(repeal.from, -1);
  if (validity.lastValidDay && validity.lastValidDay < lastValidDay) return;
  document.validity = { ...validity, lastValidDay, evidence: { ...validity.evidence, lastValidDay: repeal.evidence } };
}
