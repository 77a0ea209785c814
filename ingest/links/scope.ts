import type { DocumentName, Link, Place } from "../../contracts/knowledge/links.js";
import type { DraftNode } from "../tree/node.js";
import type { OwnDays } from "../validity/own-days.js";
import type { Edit } from "./grammar/grammar.js";
import { isInner, within } from "./grammar/marks.js";
import type { Marked } from "./sentences.js";

export type EditTarget = Place & Pick<Link, "document" | "position">;

/** What the words so far are about. */
export interface NoticeScope extends OwnDays {
  documents: DocumentName[];
  places: EditTarget[];
  /** The documents are named as the ones that are changed, and not in passing. */
  isMeant?: boolean;
  /** The clauses are this document's own, or those of one whose name cannot be read. */
  isElsewhere?: boolean;
  /** The clause that the node before changed, which a bare 第二款 is a part of. */
  previous?: EditTarget;
  /** The node that named the places. */
  leadIn?: DraftNode;
  /** What a lead-in does to each clause that is listed under it. */
  listed?: Edit;
}

const NOWHERE: Place = { clause: [] };

export function isSameName(one?: DocumentName, other?: DocumentName): boolean {
  if (one?.number && other?.number) return one.number === other.number;
  return Boolean(one?.title && other?.title && (one.title.endsWith(other.title) || other.title.endsWith(one.title)));
}

/** Moves the scope to what some words name, other than as the ground for a rule. True when they name the document. */
export function moveTo(scope: NoticeScope, text: string, { marks, grammar }: Marked, node: DraftNode): boolean {
  const documents: DocumentName[] = [];
  const places = new Map<string, EditTarget>();
  const keyOf = ({ clause, name, document }: EditTarget): string => JSON.stringify([clause, name, document]);
  let isElsewhere = false;
  for (const { document, places: named, before } of marks.mentionsIn(text)) {
    if (grammar.basis.test(before)) continue;
    if (typeof document === "object") documents.push(document);
    isElsewhere ||= named.length > 0 && (document === "own" || document === "unknown");
    const own = [...places.values()].at(-1);
    const outer = own ?? (documents.length ? undefined : (scope.places.at(-1) ?? scope.previous));
    for (const place of named) {
      let target: EditTarget = { ...place, ...(typeof document === "object" && { document }) };
      if (place.relative) {
        // 本条 and "that section" are the clause that was last named.
        if (place.relative.to !== "own" || !outer) continue;
        target = { ...outer, clause: [...outer.clause.slice(0, 1), ...place.clause] };
      } else if (outer && !target.document && (isInner(place) || (place.name && own))) {
        const clause = place.name ? outer.clause : within(outer.clause, place.clause);
        if (own && (place.name || clause.length > own.clause.length)) places.delete(keyOf(own));
        target = { ...outer, through: undefined, ...place, clause };
      }
      places.set(keyOf(target), target);
    }
  }
  if (documents.length) Object.assign(scope, { documents, isMeant: places.size > 0 });
  if (documents.length || places.size)
    Object.assign(scope, { places: [...places.values()], leadIn: node, isElsewhere });
  return documents.length > 0;
}

function isArticle(place?: Place): boolean {
  return place?.clause.length === 1 && place.clause[0]?.unit === "article";
}

/** Follows how a notice numbers one document's articles afresh. It names old clauses by their old numbers. */
export class Numbers {
  isAfresh = false;
  /** How far the new numbers have moved from the old, so far. */
  private shift = 0;

  /** A new clause that is known only by its number goes after the one that will stand before it. */
  placesOf({ action, as, position }: Edit, places: EditTarget[]): EditTarget[] {
    const [step, own] = [as?.clause.at(-1), places.at(-1)];
    const shift = this.shift;
    const isWhole = isArticle(as) && /^\d+$/.test(step?.number ?? "");
    if (isWhole) this.isAfresh = true;
    if (isWhole && action === "inserts") this.shift++;
    if (isWhole && action === "renumbers" && isArticle(own))
      this.shift = Number(step?.number) - Number.parseInt(own?.clause[0]?.number ?? "", 10);
    if (action === "repeals") this.shift -= places.filter(isArticle).length;
    if (action !== "inserts" || !as || !step || position) return places.length ? places : [NOWHERE];
    if (own && isInner({ clause: as.clause })) return [{ ...own, clause: within(own.clause, as.clause).slice(0, -1) }];
    if (as.clause.length > 1) return [{ clause: as.clause.slice(0, -1) }];
    const [, stem = "", last, suffix] = /^((?:\d+[.-])*?)(\d+)([a-z]|-\d)?$/.exec(step.number) ?? [];
    if (!last) return [NOWHERE];
    const before = Number(last) - (suffix ? 0 : 1) - (isWhole ? shift : 0);
    return [{ clause: [{ ...step, number: stem + Math.max(before, 1) }], position: before < 1 ? "before" : "after" }];
  }
}
