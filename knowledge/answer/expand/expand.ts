import type { Candidate, Note } from "../../../contracts/knowledge/answer.js";
import { isInForce } from "../../../contracts/knowledge/records.js";
import { plain } from "../../../language/script.js";
import type { KnownDocument } from "../../catalog/known-document.js";
import { standingOf } from "../../catalog/standing.js";
import type { Links } from "../../links/links.js";
import type { Change, Excerpt, Relation } from "../../links/types.js";
import { ancestorsOf, subtreeOf, type TreeNode } from "../../tree/tree.js";
import type { TreeCache } from "../../tree/tree-cache.js";
import { coverageOf, keywordsOf, vocabularyOf } from "../match/coverage.js";
import type { Located } from "../match/fit.js";
import { type NodePassage, openingOf } from "../match/passages.js";
import { yearOf } from "../plan/conditions.js";
import { citationsOf, type QuotedNodes, sectionOf } from "./citations.js";
import { type Asked, CLAUSE_BYTES_MAX, isWithin, nodesToQuote } from "./quoted.js";

type Expansion = Pick<Candidate, "citations" | "notes" | "refusal">;

/** The documents as one asker may read them on one day. */
export interface Library {
  trees: TreeCache;
  links: Links;
  asOf: string;
}

const RELATIONS_MAX = 4;
const REFERRED_NODES_MAX = 500;

export function noteOn(code: Note["code"], document: KnownDocument | undefined, day?: string | null): Note {
  return { code, ...(document && { source: document.entry.path, title: document.entry.title }), ...(day && { day }) };
}

/** Of one document. The cache may read a tree again in the middle of a search, so nodes are told apart by their ids. */
function isAmong(node: TreeNode | undefined, nodes: ReadonlyArray<TreeNode | undefined> = []): boolean {
  return node !== undefined && nodes.some((other) => other?.id === node.id);
}

function touches({ node: changed, nodes, action }: Change, node: TreeNode): boolean {
  // Words that go after a clause leave it as it is.
  if (action === "inserts") return isAmong(changed, [node, node.parent]);
  return nodes.length > 0 ? isAmong(node, nodes) : isAmong(changed, [node, ...ancestorsOf(node)]);
}

/** Turns one passage into what a careful person would quote with it. */
export class Expander {
  private readonly quotations: QuotedNodes[] = [];
  private readonly quoted = new Set<string>();
  private readonly notes: Note[] = [];
  private refusal: Note | undefined;

  constructor(
    private readonly asked: Asked,
    private readonly library: Library,
  ) {}

  async expand({ hit: { document }, tree, node, piece }: NodePassage): Promise<Expansion> {
    const made = (await this.library.links.changesBy(document)).filter(({ by }) => isAmong(node, by?.nodes));
    const standing = made.filter(({ state }) => state === "in_force");
    const ahead = made.find(({ state, action }) => state === "coming" && action !== "inserts");
    if (standing.length === 0 && ahead?.node && this.isInForce(ahead.document)) {
      // The clause stands as it is, and is the answer until the change starts.
      await this.addClause(ahead.document, ahead.node);
      return this.expansion();
    }
    if (made.length > 0 && standing.length === 0) {
      const isComing = made.some(({ state }) => state === "coming");
      return {
        citations: [],
        notes: [],
        refusal: noteOn(isComing ? "not_yet_effective" : "expired", document, isComing ? made[0]?.from : null),
      };
    }
    const located = { document, tree, node };
    const nodes =
      standing.length > 0 ? standing.flatMap(({ by }) => by?.nodes ?? []) : nodesToQuote(located, this.asked);
    await this.quote({ document, tree, nodes, ...(piece && { piece: { node, span: piece } }) }, standing.length > 0);
    if (standing.length === 0) await this.addRelations(located, nodes);
    // The clause that a notice changes, where the notice's own words do not make sense without it.
    for (const { document: changed, node: clause, action } of standing) {
      const isNeeded = action !== "inserts" && action !== "replaces" && this.isInForce(changed);
      if (clause && isNeeded) await this.addClause(changed, clause);
    }
    return this.expansion();
  }

  /** These nodes and no more, but for what has changed them. */
  async exactly(excerpt: Excerpt): Promise<Expansion> {
    await this.quote(excerpt);
    return this.expansion();
  }

  private isInForce(document: KnownDocument): boolean {
    return isInForce(standingOf(document, this.library.asOf));
  }

  private expansion(): Expansion {
    const citations = this.quotations.flatMap((quotation) => citationsOf(quotation, this.library.asOf));
    return { citations, notes: this.notes, ...(this.refusal && { refusal: this.refusal }) };
  }

  private async addClause(document: KnownDocument, node: TreeNode): Promise<void> {
    const nodes = isWithin([node], CLAUSE_BYTES_MAX) ? subtreeOf(node) : [node];
    await this.quote({ document, tree: await this.library.trees.treeOf(document.entry), nodes });
  }

  /** Whether the question names the year in which a change starts, or a later one. */
  private asksAhead({ from }: Change): boolean {
    const year = Number(from?.slice(0, 4));
    return this.asked.part.conditions.some((condition) => (yearOf(condition) ?? 0) >= year);
  }

  /** A change comes before the words that it changes, since people act on what they read first. */
  private async quote(quotation: QuotedNodes, isAmendment = false): Promise<void> {
    const nodes = quotation.nodes.filter(({ id }) => {
      const key = `${quotation.document.entry.edition} ${id}`;
      return !this.quoted.has(key) && this.quoted.add(key);
    });
    const roles = new Map<TreeNode, QuotedNodes["role"]>();
    const amendments: Array<[before: TreeNode, QuotedNodes]> = [];
    const afterwards: QuotedNodes[] = [];
    for (const change of nodes.length > 0
      ? (await this.library.links.changesTo(quotation.document)).toReversed()
      : []) {
      const { action, by, state } = change;
      const changed = nodes.filter((node) => touches(change, node));
      if (state === "overtaken" || (change.node && changed.length === 0)) continue;
      if (state === "coming") {
        if (by) this.notes.push(noteOn("coming_change", by.document, change.from));
        if (by && this.asksAhead(change) && this.isInForce(by.document)) afterwards.push({ ...by, role: "coming" });
      } else if (!change.node) {
        this.notes.push(noteOn("maybe_changed", by?.document, change.from));
        if (by && isWithin(by.nodes, CLAUSE_BYTES_MAX / 2)) afterwards.push({ ...by, role: "amendment" });
      } else if (action === "inserts") {
        if (by) afterwards.push({ ...by, role: "amendment" });
      } else if (!by) this.refusal = noteOn("changed", quotation.document, change.from);
      else {
        amendments.push([changed[0] as TreeNode, { ...by, role: "amendment" }]);
        for (const node of changed)
          if (!roles.has(node)) roles.set(node, action === "repeals" ? "repealed" : "amended");
      }
    }
    const isHeaded = new Set(nodes.filter(({ spans }) => spans.length > 0).map(sectionOf)).size > 1;
    for (const node of nodes) {
      for (const [before, amendment] of amendments) if (before === node) await this.quote(amendment);
      const [last, role] = [this.quotations.at(-1), roles.get(node) ?? (isAmendment ? "amendment" : quotation.role)];
      if (node !== nodes[0] && last?.tree === quotation.tree && last.role === role) last.nodes.push(node);
      else this.quotations.push({ ...quotation, role, isHeaded, nodes: [node] });
    }
    for (const each of afterwards) await this.quote(each);
  }

  /** A reference to a whole document or a long section means the part of it that has the referring words. */
  private referred({ document, tree, node }: Relation, from: TreeNode): TreeNode[] {
    const whole = node ? [node] : tree.roots;
    if (node && isWithin(whole, CLAUSE_BYTES_MAX)) return subtreeOf(node);
    const nodes = whole.flatMap(subtreeOf).filter(({ kind }) => kind !== "section" && kind !== "table");
    const vocabularies = nodes.slice(0, REFERRED_NODES_MAX).map((each) => vocabularyOf(plain(openingOf(each))));
    const referring = plain(from.text).replace(plain(document.entry.title), " ");
    const keywords = [...keywordsOf(referring, vocabularies), ...this.asked.keywords];
    const shares = vocabularies.map((vocabulary) => coverageOf(keywords, vocabulary));
    const best = nodes[shares.indexOf(Math.max(...shares))];
    return best && Math.max(...shares) > 0
      ? nodesToQuote({ document, tree, node: best }, { ...this.asked, keywords })
      : [];
  }

  private async addRelations({ document, node }: Located, nodes: TreeNode[]): Promise<void> {
    if (node.kind === "section" && this.asked.part.shape === "overview") return;
    const relations = await this.library.links.relationsOf(document, node);
    const rank = ({ kind, isBroad }: Relation): number => (kind === "reference" ? 2 : Number(isBroad ?? false));
    const inOrder = relations
      .filter((relation) => relation.document !== document || !isAmong(relation.node, nodes))
      .sort((left, right) => rank(left) - rank(right));
    for (const relation of inOrder.slice(0, RELATIONS_MAX)) {
      const { document, tree } = relation;
      if (!this.isInForce(document)) continue;
      const role = relation.kind === "rule" ? undefined : relation.kind;
      await this.quote({ document, tree, nodes: this.referred(relation, node), role });
    }
  }
}
