import type { DocumentName, Link, Place } from "../../contracts/knowledge/links.js";
import { widthOf } from "../text/clean.js";
import type { DraftNode } from "../tree/node.js";
import { isInner } from "./grammar/marks.js";
import type { Marked } from "./sentences.js";

const EXCEPTIONS =
  /^\(?(?:例外(?:情[况形]|规定|条款|事项)?|除外(?:情[况形]|条款|责任)?|不适用的?(?:情[况形]|范围)|豁免(?:情形)?|特殊情[况形](?:处理)?|(?:exceptions?|exemptions?|exclusions?)(?: and \w+)?)\)?[.:]?$/i;

/** Under such a heading, any sentence may be an exception. */
const SPECIAL =
  /^.{0,6}(?:例外|除外|豁免|不适用|特[别別殊例](?:规定|規定|处理|情|$))|\b(?:exceptions?|exemptions?|special (?:cases|circumstances|provisions)|concessions?|waivers?)\b/i;
/** A longer sentence has words in common with some rule by chance. */
const ALLOWANCE_WIDTH_MAX = 160;
const SHARE = 0.2;
const SPECIAL_SHARE = 0.1;

/** Exceptions and references. In a notice that amends another document, a bare clause number is not the notice's own. */
export function relationsIn({ grammar, marks, sentences }: Marked, amends: boolean): Link[] {
  const links: Link[] = [];
  let last: DocumentName | undefined;
  for (const sentence of sentences) {
    let listed: DocumentName | undefined;
    for (const { document: named, places, before, after } of marks.mentionsIn(sentence)) {
      // In 《X》第三条和第五条规定、第七条, all are that document's.
      const carried = /[\ue800-\uebff][^,;]{0,4}[、和及或]$/.test(before) ? listed : undefined;
      const document = named === "that" ? last : typeof named === "object" ? named : named ? undefined : carried;
      if (typeof named === "object") last = named;
      listed = document;
      const isBare = !named && !document && !places.some(({ relative }) => relative);
      if (named === "unknown" || (named === "that" && !last) || (amends && isBare)) continue;
      const says = ([opening, closing]: [RegExp, RegExp]): boolean => opening.test(before) || closing.test(after);
      const [limits, yields] = [says(grammar.limits), says(grammar.yields)];
      const add = (place: Place, link: Pick<Link, "kind" | "yields">): void => {
        const relative = !document && isInner(place) ? { relative: { to: "own" as const } } : {};
        links.push({ ...link, ...(document && { document }), ...place, ...relative, confidence: 0.9 });
      };
      for (const place of places) {
        if (limits || yields) add(place, { kind: "qualifies", ...(!limits && { yields }) });
        else if (place.relative?.to !== "own" || place.clause.length) add(place, { kind: "refers" });
      }
      if (places.length) continue;
      if (limits && (document || /^(?:不适用| does not| do not| shall not)/.test(after)))
        add({ clause: [] }, { kind: "qualifies" });
      else if (document && (yields || grammar.sends.test(before)) && !/制定|制订/.test(sentence))
        add({ clause: [] }, { kind: "refers" });
    }
  }
  const isLimit = links.some(({ kind, yields }) => kind === "qualifies" && !yields);
  return isLimit
    ? links
    : [...links, ...sentences.flatMap((sentence, at) => unnumbered(sentence, at, { grammar, marks }))];
}

/** An exception that names no clause. One whose subject is its whole sentence is less sure of it. */
function unnumbered(sentence: string, at: number, { grammar, marks }: Pick<Marked, "grammar" | "marks">): Link[] {
  const link = { kind: "qualifies" as const, clause: [], confidence: 0.8 };
  const relative = { to: "previous" as const };
  if (at === 0 && grammar.contrary.test(sentence)) return [{ ...link, relative }];
  const subject = marks.words(grammar.exempts.map((each) => each.exec(sentence)?.[1]).find(Boolean) ?? "") || undefined;
  if (!grammar.above.test(sentence)) return subject ? [{ ...link, subject }] : [];
  return [{ ...link, relative, subject: subject ?? marks.words(sentence), ...(!subject && { confidence: 0.6 }) }];
}

/** What may be an exception, though it names no rule and does not call itself one. */
export function allowanceIn(node: DraftNode, { grammar, marks, sentences }: Marked): Link[] {
  const heading = node.parent?.parent ? node.parent.text : "";
  const isSpecial = heading.length < 30 && SPECIAL.test(heading);
  if (node.children.length > 0 || node.kind === "row" || /[?？]$/.test(node.text)) return [];
  return sentences
    .filter((each) => widthOf(each) <= ALLOWANCE_WIDTH_MAX && (isSpecial || grammar.allows.test(each)))
    .map((each) => ({
      kind: "qualifies",
      clause: [],
      // Who is allowed is named in many rules, and does not tell which is meant.
      subject: marks.words(each).replace(/^\w+ (?=may|can)/, ""),
      share: isSpecial ? SPECIAL_SHARE : SHARE,
      confidence: 0.5,
    }));
}

function namesClause(node: DraftNode, links: Map<DraftNode, Link[]>): boolean {
  const names = ({ kind, clause, relative }: Link): boolean =>
    kind === "qualifies" && Boolean(clause.length || relative?.unit);
  return links.get(node)?.some(names) || node.children.some((child) => namesClause(child, links));
}

/** What a section headed "Exceptions" limits, when nothing in it says. */
export function exceptionsUnder(node: DraftNode, heading: Marked, links: Map<DraftNode, Link[]>): Link[] {
  if (!EXCEPTIONS.test(heading.text) || namesClause(node, links)) return [];
  return [{ kind: "qualifies", clause: [], relative: { to: "siblings" }, confidence: 0.7 }];
}
