import { type Link, type Place, SURE_FROM } from "../../contracts/knowledge/links.js";
import type { DraftNode } from "../tree/node.js";
import { markDates } from "../validity/clauses/dates.js";
import type { DayReader, OwnDays } from "../validity/own-days.js";
import { pattern } from "./grammar/grammar.js";
import { DOC, LAST_ITEM } from "./grammar/marks.js";
import { ancestorsOf } from "./new-wording.js";
import type { Marked } from "./sentences.js";

/** Some words that say only when changes start: 第五项自…起执行, "the other changes take effect on…". */
export interface Timing {
  days: OwnDays;
  /** The notice's own items, or the clauses that they change. */
  items: Array<Place & { isOwn: boolean }>;
  /** It speaks of all the changes, and not of the one before it. */
  isGeneral: boolean;
}

/** A sentence's timings, and what is left of it to read as a change. That keeps a day that names no item. */
export function timingsIn(
  sentence: string,
  { grammar, marks }: Marked,
  daysIn: DayReader,
): { timings: Timing[]; rest: string } {
  const { pieceEnd, starts, general, aside } = grammar.timing;
  const timings: Timing[] = [];
  const pieces = /[\d年月日]|immediate|at once/.test(sentence) ? sentence.split(pieceEnd) : [];
  const itemsIn = (piece = ""): Timing["items"] =>
    marks
      .mentionsIn(piece)
      .flatMap(({ places, document }) => places.map((place) => ({ ...place, isOwn: document === "own" })))
      .filter(({ clause }) => clause.length > 0);
  const [rest, unnamed] = [[...pieces], [...pieces]];
  for (const [at, piece] of pieces.entries()) {
    const dated = markDates(piece);
    const days = starts.test(dated) ? daysIn(dated.replace("{", " from {")) : {};
    if (aside.test(piece) || (starts.test(dated) && !days.from)) rest[at] = "";
    if (!days.from) continue;
    // In 第五项需另作准备，自…起施行, the item stands in the piece before.
    const before = /^[自从于{]/.test(dated) && rest[at - 1] ? itemsIn(pieces[at - 1]?.slice(0, 1)) : [];
    const isCarried = before[0]?.clause[0]?.unit === "item" && !grammar.instructionIn(pieces[at - 1] ?? "", marks);
    const items = isCarried ? before : itemsIn(piece);
    timings.push({ days, items, isGeneral: general.test(piece) });
    if (items.length) unnamed.fill("", at - Number(isCarried), at + 1);
    if (items.length || !pattern`${DOC}`.test(piece)) rest.fill("", at - Number(isCarried), at + 1);
  }
  if (timings.length === 0 && rest.every((piece, at) => piece || aside.test(pieces[at] ?? "")))
    return { timings, rest: sentence };
  return { timings, rest: /[\p{L}\p{Co}]/u.test(rest.join("")) ? unnamed.join("") : "" };
}

function numberOf(node: DraftNode): string | undefined {
  return [...ancestorsOf(node), node].findLast(({ numbering }) => numbering)?.numbering?.number;
}

function isAmong(number: string | undefined, { clause, through }: Place): boolean {
  const first = clause.at(-1)?.number ?? "";
  const compare = (other: string): number => (number ?? "").localeCompare(other, "en", { numeric: true });
  return number !== undefined && compare(first) >= 0 && compare(through ?? first) <= 0;
}

/** A day that is given for an item stands above one that is given for all. */
export function applyTimings(timings: Timing[], links: Map<DraftNode, Link[]>): void {
  const all = [...links.values()].flat();
  const made = [...links].flatMap(([node, own]) => (own.some(({ confidence }) => confidence >= SURE_FROM) ? node : []));
  const isNumbered = made.some(numberOf);
  for (const { items, days } of timings) {
    for (const item of items) {
      const own = made.flatMap((node, at) => {
        const numbers = [
          isNumbered ? numberOf(node) : String(at + 1),
          at === made.length - 1 ? String(LAST_ITEM) : undefined,
        ];
        return numbers.some((number) => isAmong(number, item)) ? (links.get(node) ?? []) : [];
      });
      const outer = { ...item, clause: item.clause.slice(0, 1) };
      const changed = all.filter(({ clause, as }) => isAmong(as ?? clause[0]?.number, outer));
      const isOwn = item.isOwn || item.clause[0]?.unit === "item" || changed.length === 0;
      for (const link of isOwn ? own : changed) Object.assign(link, days);
    }
  }
  const general = timings.find(({ items }) => items.length === 0);
  for (const link of all) if (!link.from) Object.assign(link, general?.days);
}
