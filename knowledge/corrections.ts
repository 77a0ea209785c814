import { type BureauError, codedError } from "../contracts/errors/errors.js";
import {
  type CatalogEntry,
  type ClauseAnchor,
  type Corrections,
  DateField,
  type LinkCorrection,
} from "../contracts/knowledge/catalog.js";
import type { Chunk, ParsedDocument, Warning } from "../contracts/knowledge/document.js";
import type { LinkRequest } from "../contracts/knowledge/index-skills.js";
import type { Access } from "../contracts/skills/scope.js";
import { lazy } from "../contracts/values/functions.js";
import { canonicalPath, isWithinAny } from "../contracts/values/paths.js";
import type { UpdateRequest } from "./catalog/changes.js";
import { isFileOf, marksOf, noticeFinder, withLinks } from "./catalog/link-corrections.js";
import { mayChange } from "./catalog/names.js";
import { correctedValidity } from "./catalog/validity.js";
import { digest } from "./chunks/digest.js";
import { anchorIn } from "./links/anchors.js";
import { treeOf } from "./tree/tree.js";
import type { TreeCache } from "./tree/tree-cache.js";

const LINKS_MAX = 500;

export interface Correcting {
  /** Who, when and why. */
  stamp: Pick<LinkCorrection, "by" | "on" | "reason">;
  scope: Access;
  /** Every document that is not deleted. */
  live: readonly CatalogEntry[];
  trees: TreeCache;
  mask(text: string): Promise<string>;
}

function invalid(message: string): BureauError {
  return codedError("INVALID_INPUT", message);
}

function checkReadable(path: string, { scope }: Correcting): void {
  if (!isWithinAny(path, scope.read))
    throw codedError("OUT_OF_SCOPE", `${path} is outside the folders that this call may read`);
}

function noticeAt(given: string, parts: Correcting): CatalogEntry {
  const path = canonicalPath(given);
  checkReadable(path, parts);
  const notice = parts.live.find((entry) => entry.path === path);
  if (notice && (notice.state === "active" || isWithinAny(path, parts.scope.write))) return notice;
  throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}`);
}

async function anchorOf(
  entry: CatalogEntry | undefined,
  words: string | undefined,
  parts: Correcting,
): Promise<ClauseAnchor | undefined> {
  if (words === undefined) return undefined;
  if (!entry) throw invalid("links: noticeClause goes with notice");
  checkReadable(entry.path, parts);
  return anchorIn(await parts.trees.treeOf(entry), words, entry.path);
}

async function correctedLinks(
  entry: CatalogEntry,
  links: LinkCorrection[],
  request: LinkRequest,
  parts: Correcting,
): Promise<LinkCorrection[]> {
  const { action, from, id: given } = request;
  const notice = request.notice === undefined ? undefined : noticeAt(request.notice, parts);
  const clause = await anchorOf(entry, request.clause, parts);
  const noticeClause = await anchorOf(notice, request.noticeClause, parts);
  if (from && (action === "wrong" || action === "as_read")) throw invalid(`links: from does not go with "${action}"`);
  const noticeOf = noticeFinder(parts.live);
  const isAt = (wanted: ClauseAnchor | undefined, held: ClauseAnchor | undefined): boolean =>
    wanted?.id === held?.id || (wanted?.order === held?.order && wanted?.nodes === held?.nodes);
  if (action === "as_read") {
    const isDropped = (each: LinkCorrection): boolean =>
      (given ?? each.id) === each.id &&
      (!notice || noticeOf(each) === notice) &&
      (!clause || isAt(clause, each.clause)) &&
      (!noticeClause || isAt(noticeClause, each.noticeClause));
    return links.filter((each) => !isDropped(each));
  }
  if (!notice || given) throw invalid(`links: "${action}" needs notice, the document that makes the change, and no id`);
  if (notice.path === entry.path) throw invalid("links: the notice must be another document");
  if (notice.pinnedAnswer ?? entry.pinnedAnswer)
    throw invalid("links: a pinned answer has no clauses. Pin it anew instead");
  if (action !== "wrong") {
    if (!clause || !noticeClause) throw invalid(`links: "${action}" needs clause and noticeClause`);
    if (!mayChange({ entry: notice, validity: notice.validity }, { entry, validity: entry.validity }))
      throw invalid(
        `links: ${notice.path} is a draft, unconfirmed, quarantined or less trusted, so it changes nothing`,
      );
  }
  const others = links.filter(
    (each) => !(noticeOf(each) === notice && isAt(clause, each.clause) && isAt(noticeClause, each.noticeClause)),
  );
  if (others.length >= LINKS_MAX) throw invalid(`links: a document may have ${LINKS_MAX} of them corrected`);
  const id = digest([notice.edition, clause?.id, noticeClause?.id]).slice(0, 12);
  const places = { ...(clause && { clause }), ...(noticeClause && { noticeClause }), ...(from && { from }) };
  return [...others, { id, action, notice: { path: notice.path, marks: marksOf(notice) }, ...places, ...parts.stamp }];
}

/** A document's corrections once the request is applied to them. */
export async function correctionsAfter(
  entry: CatalogEntry,
  request: UpdateRequest,
  parts: Correcting,
): Promise<Corrections> {
  const { dates, region, title } = request;
  const corrections = { ...entry.corrections };
  const set = (field: DateField | "region", value: string | null | undefined): void => {
    if (value === "as_read") delete corrections[field];
    else if (value !== undefined) corrections[field] = { value, ...parts.stamp };
  };
  for (const field of DateField.options) set(field, dates?.[field]);
  const { effective, lastValidDay } = correctedValidity({ ...entry, corrections });
  if (dates && effective && lastValidDay && lastValidDay < effective)
    throw invalid(`dates: the last valid day (${lastValidDay}) would come before the effective date (${effective})`);
  set("region", region && region !== "as_read" ? (await import("./catalog/regions.js")).regionNamed(region) : region);
  if (title === "as_read") delete corrections.title;
  else if (title) corrections.title = { value: await parts.mask(title.replace(/\s+/g, " ")), ...parts.stamp };
  let { links = [] } = corrections;
  for (const link of request.links ?? []) links = await correctedLinks(entry, links, link, parts);
  return withLinks(corrections, links);
}

/**
 * What outlasts an edit of the file: the region, and the links of the clauses whose words are unchanged. Another
 * title, number, region or date shows a new edition, of which nothing is known.
 */
export function correctionsAfterEdit(earlier: CatalogEntry | undefined, edited: ParsedDocument): Corrections {
  const marksOfEdition = ({ title, validity }: CatalogEntry | ParsedDocument): string =>
    JSON.stringify([title, validity.number, validity.region, DateField.options.map((field) => validity[field])]);
  if (!earlier || earlier.state === "deleted" || marksOfEdition(earlier) !== marksOfEdition(edited)) return {};
  const { region, links = [] } = earlier.corrections;
  const tree = lazy(() => treeOf(edited.chunks));
  return withLinks(
    { ...(region && { region }) },
    links.filter(({ clause }) => !clause || tree().byId.has(clause.id)),
  );
}

/** Says which documents lose a correction because their notice has a new version, without the clause that made it. */
export function lapsedLinkWarnings(
  earlier: CatalogEntry | undefined,
  notice: CatalogEntry,
  chunks: readonly Chunk[],
  { live, scope }: Pick<Correcting, "live" | "scope">,
): Warning[] {
  if (!earlier || earlier.original.$blob === notice.original.$blob) return [];
  const [before, now] = [noticeFinder([earlier]), noticeFinder(live)];
  const tree = lazy(() => treeOf(chunks));
  const lapses = (link: LinkCorrection): boolean => {
    if (link.action === "wrong" || !before(link)) return false;
    const found = now(link);
    return !found || !(isFileOf(link, found) || tree().byId.has(link.noticeClause?.id ?? ""));
  };
  return live
    .filter(({ path, corrections }) => corrections.links?.some(lapses) && isWithinAny(path, scope.read))
    .map(({ path }) => ({
      code: "CORRECTION_DROPPED",
      message: `A person said that a clause of the earlier version changes ${path}. That no longer applies`,
    }));
}
