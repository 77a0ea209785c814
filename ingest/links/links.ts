import type { ParsedDocument } from "../../contracts/knowledge/document.js";
import { type DocumentName, type Link, SURE_FROM } from "../../contracts/knowledge/links.js";
import { isChinese } from "../../language/script.js";
import type { DraftNode } from "../tree/node.js";
import { dateOrder } from "../validity/clauses/dates.js";
import { DateChecker } from "../validity/findings.js";
import { dayReader } from "../validity/own-days.js";
import { AmendmentReader } from "./amendments.js";
import { pattern } from "./grammar/grammar.js";
import { DOC } from "./grammar/marks.js";
import { allowanceIn, exceptionsUnder, relationsIn } from "./relations.js";
import { type Marked, markedOf } from "./sentences.js";

type Document = Pick<ParsedDocument, "title" | "text" | "validity">;
type Found = Array<[DraftNode, Link[]]>;

const LINKS_PER_NODE_MAX = 200;
const HEADING_LENGTH_MAX = 60;
const NOTICE_NODES_MAX = 60;
const OPENS_CHANGE =
  /^第.{1,8}?[条條](?:修改[为為]|改[为為]|中的?[“「]|(?:予以|同[时時])[废廢]止)|^(?:Sec|Art|Clause|Rule|Reg)\S* \d[\w.()]*\w\)? [a-z]|^(?:SECTION|ARTICLE) \d+ OF THE /;
const MAY_OPEN_CHANGE =
  /^第.{1,8}?[条條](?![\s【]).{0,12}(?:修[改订訂]|改[为為按]|[调調]整[为為]|[删刪][去除]|增[加补補]|[废廢]止|停止|取消|不再|[“「])|^(?:Sec|Art|Clause|Rule|Reg)\S* \d[\w.()]*:? .{0,30}["“]/;

const SUBJECT = /^(?:subject|re|主[题題旨])[:：] ?(.+)$/im;
const BARE_OPENING =
  /(?<=^(?:[-•*] )?(?:(?:Add|Remov|Delet|Chang|Amend|Updat)ed )?)\d\d?(?:\.\d\d?){1,2}(?!\.?\d| ?[条條%元万倍米天小个])/;
const MAIL_HEAD_LENGTH = 600;

/** The clauses whose numbers skip. In a notice, those are the numbers of the clauses that it changes. */
function skipping(nodes: DraftNode[]): Set<DraftNode> {
  const numberOf = ({ numbering }: DraftNode): string => numbering?.number ?? "";
  const numbered = nodes.filter((node) => node.numbering?.unit === "article" || numberOf(node).includes("."));
  const numbers = new Set(nodes.map(numberOf));
  const follows = (number: string): boolean => {
    if (!number.endsWith(".1"))
      return number === "1" || numbers.has(number.replace(/\d+$/, (last) => String(+last - 1)));
    const stem = number.slice(0, -2);
    return stem === "1" || numbers.has(stem) || numbers.has(`${Number(stem) - 1}.1`);
  };
  return new Set(numbered.map(numberOf).every(follows) ? [] : numbered);
}

/** In a notice, a line may open with a clause's bare number. */
function withUnit({ text }: DraftNode): string {
  return text.replace(BARE_OPENING, isChinese(text) ? "第$&条" : "clause $&");
}

/** A notice's line may open with the clause that it is about, which is then no label of its own. */
function labelOf({ kind, text, label, children }: DraftNode, isNotice: boolean): string | undefined {
  const isAlone = text === label && children.length === 0;
  const isAbout = isAlone || OPENS_CHANGE.test(text) || (isNotice && MAY_OPEN_CHANGE.test(text));
  return isAbout && kind !== "section" ? undefined : label;
}

/** A number on a line of its own is the document's. */
function isOwnNumber({ text, marks }: Marked): boolean {
  const alone = pattern`^\(?${DOC}\)?$`.test(text) ? marks.mentionsIn(text)[0]?.document : undefined;
  return typeof alone === "object" && !alone.title;
}

/** Where one heading is a document's name, so are those like it. */
function isHeadedByNames(nodes: DraftNode[]): boolean {
  return nodes.some(
    ({ kind, text, label }) => kind === "section" && pattern`^${DOC}$`.test(markedOf(text, label).text),
  );
}

function linksByNode(nodes: DraftNode[], document: Document, guessesNames: boolean, foretold?: DocumentName): Found {
  const { title, text, validity } = document;
  const daysIn = dayReader(new DateChecker(dateOrder(text)), validity.issued ?? validity.effective);
  const subject = SUBJECT.exec(text.slice(0, MAIL_HEAD_LENGTH))?.[1];
  const amendments = new AmendmentReader(
    { title: subject ?? title, isMail: Boolean(subject), guessesNames },
    daysIn,
    foretold,
  );
  const borrowed = skipping(nodes.length <= NOTICE_NODES_MAX ? nodes : []);
  const relations = new Map<DraftNode, Link[]>();
  const headings = new Map<DraftNode, Marked>();
  const read = nodes.filter((each) => each.text !== title);
  const headsName = nodes.length <= NOTICE_NODES_MAX && isHeadedByNames(read);
  for (const node of read) {
    // Once the document is known, a sentence with a clause or a figure is about that one.
    const isDetail = amendments.isAmending && /[\d第]/.test(node.text.slice(node.label?.length));
    const guesses = (guessesNames && !isDetail) || (headsName && node.kind === "section");
    const isPlace = amendments.isAboutAnother && (borrowed.has(node) || !node.numbering);
    const marked = isPlace
      ? markedOf(withUnit(node), undefined, guesses)
      : markedOf(node.text, labelOf(node, amendments.isNotice), guesses);
    if (isOwnNumber(marked) || amendments.read(node, marked)) continue;
    const said = relationsIn(marked, amendments.isAmending);
    const isLimit = amendments.isAmending || said.some(({ kind }) => kind === "qualifies");
    relations.set(node, isLimit ? said : [...said, ...allowanceIn(node, marked)]);
    if (node.children.length && node.text.length < HEADING_LENGTH_MAX) headings.set(node, marked);
  }
  const body = nodes.filter(({ kind }) => kind !== "section");
  amendments.finish(body.find((node) => /[。.]$/.test(node.text)) ?? body[0]);
  const { namedLate } = amendments;
  if (namedLate && !foretold && nodes.length <= NOTICE_NODES_MAX)
    return linksByNode(nodes, document, guessesNames, namedLate);
  const exceptions = [...headings].map(([node, heading]): [DraftNode, Link[]] => [
    node,
    exceptionsUnder(node, heading, relations),
  ]);
  return [...amendments.links, ...relations, ...exceptions];
}

function hasChange(found: Found, confidenceMin: number): boolean {
  return found.some(([, links]) => links.some(({ action, confidence }) => action && confidence >= confidenceMin));
}

/**
 * Words that only look like a title are as often a rule's subject ("the refund policy", 报销制度). They are taken for one
 * only in a short document that would otherwise change nothing.
 */
function linksIn(nodes: DraftNode[], document: Document): Found {
  const found = linksByNode(nodes, document, false);
  if (nodes.length > NOTICE_NODES_MAX || hasChange(found, SURE_FROM)) return found;
  const guessed = linksByNode(nodes, document, true);
  return hasChange(guessed, hasChange(found, 0) ? SURE_FROM : 0) ? guessed : found;
}

/** Sets each node's `links`: what it says of other nodes and documents. The nodes are in reading order. */
export function readLinks(nodes: DraftNode[], document: Document): void {
  for (const [node, links] of linksIn(nodes, document).filter(([, found]) => found.length > 0)) {
    // JSON leaves out the fields that the words do not give.
    node.links = JSON.parse(JSON.stringify([...(node.links ?? []), ...links].slice(0, LINKS_PER_NODE_MAX)));
  }
}
