import { covers } from "../../../language/gazetteer/codes.js";
import { placesIn } from "../../../language/gazetteer/places.js";
import { isLone } from "../../../language/ranges.js";
import { plain } from "../../../language/script.js";
import type { KnownDocument } from "../../catalog/known-document.js";
import { ancestorsOf, type Tree, type TreeNode } from "../../tree/tree.js";
import { familyOf, type QuestionCondition } from "../plan/conditions.js";
import { firstOf, isNamedBy, type Name, nameRangesIn } from "../plan/names.js";
import { clipped, wordingOf } from "./passages.js";

/** Whether a text is about what a question names, about another of its family, or silent on that. */
export type Fit = "same" | "other" | "silent";

export interface Located {
  document: KnownDocument;
  tree: Tree;
  node: TreeNode;
}

const OTHERS =
  /其他|其它|其余|以外|之外|境外|海外|国外|\b(?:others?|elsewhere|outside|abroad|overseas|anywhere|rest of|all (?:sites|offices|locations|countries))\b/;
const SCOPE = /适用|\b(?:appl(?:y|ies|icable) to|covers|for (?:all )?(?:staff|employees|colleagues))\b/;
/** The year of a revision says when a rule was written, and not what it is about. */
const EDITION = /修[订正改]|版|手册|\b(?:revis|amend|edition|version|handbook|manual|act\b)/;
const OPENING_NODES = 6;

function placesMeet(first: string, second: string): boolean {
  return covers(first, second) || covers(second, first);
}

function nameFit(name: Name, text: string): Fit {
  const ranges = nameRangesIn(text).filter((range) => firstOf(range).family === name.family);
  if (ranges.some((range) => isNamedBy(name, range))) return "same";
  // "From 2026" and "version 3 or later" are met by some, and rule nothing out by themselves.
  return ranges.some((range) => isLone(range) || (range.low && range.high) || name.isCertain) ? "other" : "silent";
}

/** How one `plain` text stands to a place or a name. */
export function fitOfText(condition: QuestionCondition, text: string): Fit {
  if (condition.kind === "name") return nameFit(condition.name, text);
  if (condition.kind !== "place") return "silent";
  const named = placesIn(text).flatMap(({ code, candidates = [code] }) => candidates);
  if (named.some((code) => placesMeet(code, condition.code))) return "same";
  return named.length > 0 && !OTHERS.test(text) ? "other" : "silent";
}

function scopeOf({ nodes }: Tree): string {
  const opening = nodes.slice(0, OPENING_NODES).map(({ text }) => plain(clipped(text, 900)));
  return opening.flatMap((text) => text.split(/[。;]|\. /).filter((sentence) => SCOPE.test(sentence))).join(" ");
}

function yearFit(name: Name, { entry, validity }: KnownDocument): Fit {
  const title = plain(entry.title);
  const [from, until] = [validity.effective ?? validity.issued, validity.lastValidDay].map((day) =>
    Number(day?.slice(0, 4)),
  );
  const [least, most] = name.span;
  const titled = nameFit({ ...name, isCertain: true }, title);
  if (titled === "same") return titled;
  if (most < (from as number)) return "other";
  // The 2025 rates cover the next year until they end.
  const lasts = least <= (until as number) || (EDITION.test(title) && Number.isNaN(until));
  return titled === "other" && !lasts ? "other" : "silent";
}

function documentFit(condition: QuestionCondition, { document, tree }: Located): Fit {
  const title = plain(document.entry.title);
  if (condition.kind === "name") {
    const { name } = condition;
    if (name.family === "year") return yearFit(name, document);
    return nameFit(name, `${title} ${plain(document.validity.number ?? "")}`);
  }
  // A person's word on the region stands above the places that the text names.
  const isSettled = condition.kind === "place" && document.entry.corrections.region;
  const stated = (isSettled ? [] : [title, scopeOf(tree)])
    .map((text) => fitOfText(condition, text))
    .find((fit) => fit !== "silent");
  const { region } = document.validity;
  if (stated || !region || condition.kind !== "place") return stated ?? "silent";
  if (!placesMeet(region, condition.code)) return "other";
  return /^\d/.test(region) ? "same" : "silent";
}

function clauseFit(condition: QuestionCondition & { kind: "clause" }, node: TreeNode): Fit {
  const { unit, number } = condition.numbering;
  const isAlike = (other: string): boolean =>
    (unit === "chapter") === (other === "chapter") && (number.includes(".") || !/item|step|paragraph/.test(other));
  // A notice's item is about the clause that it changes, whatever its own number.
  const changed = node.links.flatMap(({ action, clause, as }) => {
    if (action !== "inserts") return action ? clause : [];
    return as ? { unit, number: as } : [];
  });
  const own = [...ancestorsOf(node), node].flatMap(({ numbering }) => numbering ?? []);
  const numbers = (changed.length > 0 ? changed : own).filter((each) => isAlike(each.unit)).map((each) => each.number);

  return numbers.some((each) => each === number || each.startsWith(`${number}.`)) ? "same" : "other";
}

/** Whether a text names a place in the same province, or the same country abroad, as the one that is asked about. */
function namesNeighbour(condition: QuestionCondition, text: string): boolean {
  return (
    condition.kind === "place" && placesIn(text).some(({ code }) => code.slice(0, 2) === condition.code.slice(0, 2))
  );
}

/** The nearest text that names any of the family decides: the node's own words, then each heading, then the document. */
function fitOf(condition: QuestionCondition, located: Located, body: string): Fit {
  const { node } = located;
  if (condition.kind === "amount") return "silent";
  if (condition.kind === "clause") return clauseFit(condition, node);
  const own = fitOfText(condition, body);
  if (own === "same") return own;
  const above = [node, ...ancestorsOf(node).toReversed()].filter((each) => each !== node || each.kind === "section");
  const outer = above.map((each) => fitOfText(condition, plain(wordingOf(each)))).find((fit) => fit !== "silent");
  const framing = outer ?? documentFit(condition, located);
  // Shanghai's rule may speak of a trip to Beijing, and the 2027 calendar of a day in 2026.
  const isInPassing =
    framing === "same" &&
    !namesNeighbour(condition, body) &&
    node.kind !== "row" &&
    /^(?:place|year)$/.test(familyOf(condition));
  // A rule on second class may be the answer about first class.
  const isLoose = condition.kind === "name" && !condition.name.isCertain && /\p{sc=Han}/u.test(condition.name.family);
  return own === "other" && !isInPassing && !(isLoose && node.kind !== "row") ? own : framing;
}

/** For each family that the question names, the best fit of any of its members. */
export function fitsOf(
  conditions: readonly QuestionCondition[],
  located: Located,
  body: string,
): Array<[QuestionCondition, Fit]> {
  const best = new Map<string, [QuestionCondition, Fit]>();
  const rank = (fit: Fit): number => ["other", "silent", "same"].indexOf(fit);
  for (const condition of conditions.filter(({ kind }) => kind !== "amount")) {
    const [fit, known] = [fitOf(condition, located, body), best.get(familyOf(condition))];
    if (!known || rank(fit) > rank(known[1])) best.set(familyOf(condition), [condition, fit]);
  }
  return [...best.values()];
}
