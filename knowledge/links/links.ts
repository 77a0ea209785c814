import type { DocumentName, Link } from "../../contracts/knowledge/links.js";
import { isInForce } from "../../contracts/knowledge/records.js";
import { getOrInsert, indexBy } from "../../contracts/values/collections.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import type { KnownDocument } from "../catalog/known-document.js";
import { mayMean, Names } from "../catalog/names.js";
import { standingOf } from "../catalog/standing.js";
import { settledOn } from "../catalog/validity.js";
import type { CatalogView } from "../catalog/view.js";
import { subtreeOf, type TreeNode } from "../tree/tree.js";
import type { TreeCache } from "../tree/tree-cache.js";
import { History, type Notice } from "./history.js";
import { type FoundPlace, placesIn } from "./places.js";
import { isBroad, limitsIn, readWith, targetsOf } from "./relations.js";
import { isOverruled, noticeFrom, saidOf } from "./said.js";
import type { Made } from "./substitutions.js";
import type { Change, Relation } from "./types.js";
import { wordsAt } from "./words.js";

type Shown = { made: Made; change: Change };

const namesByView = new WeakMap<CatalogView, Names>();
/** Kept with the document's tree and not with the view, so that it goes when the cache lets the tree go. */
const histories = new WeakMap<object, { document: KnownDocument; made: Made[] }>();

const targetsByView = new WeakMap<CatalogView, Map<KnownDocument, KnownDocument[]>>();

/** For each notice, the documents that it may change. */
function targetsIn({ byEdition }: CatalogView): Map<KnownDocument, KnownDocument[]> {
  const noticesOf = ({ amendedBy = [], corrected = [] }: KnownDocument): KnownDocument[] => [
    ...new Set([...amendedBy, ...corrected].map(({ by }) => by)),
  ];
  return indexBy([...byEdition.values()], noticesOf);
}

function inOrder(notices: Notice[]): Notice[] {
  const keyOf = ({ document, links }: Notice): string =>
    `${links[0]?.link.from ?? startOf(document)} ${settledOn(document)} ${document.entry.path}`;
  return notices.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

function startOf({ validity }: KnownDocument): string {
  return validity.effective ?? validity.issued ?? "";
}

function isSame(link: Link, name: DocumentName): boolean {
  return link.document?.title === name.title && link.document.number === name.number;
}

/** The links between documents, as one asker may see them on one day. */
export class Links {
  private readonly shownTo = new Map<KnownDocument, Shown[]>();

  constructor(
    private readonly trees: TreeCache,
    private readonly view: CatalogView,
    private readonly readable: readonly string[],
    private readonly asOf: string,
  ) {}

  /** Oldest first. */
  async changesTo(document: KnownDocument): Promise<Change[]> {
    return (await this.standingChanges(document, [])).map(({ change }) => change);
  }

  async changesBy(notice: KnownDocument): Promise<Change[]> {
    const targets = (getOrInsert(targetsByView, this.view, () => targetsIn(this.view)).get(notice) ?? []).filter(
      (target) => this.mayRead(target),
    );
    const changes = await Promise.all(targets.map((target) => this.standingChanges(target, [])));
    return changes.flat().flatMap(({ made, change }) => (made.by.document === notice ? change : []));
  }

  /** Those of the node, of the clause that it lies in, and of what lies under it. */
  async relationsOf(document: KnownDocument, asked: TreeNode): Promise<Relation[]> {
    const tree = await this.trees.treeOf(document.entry);
    // The cache may have read the tree again since the asker did.
    const node = tree.byId.get(asked.id) ?? asked;
    const own = new Set(subtreeOf(node));
    const touches = ({ nodes }: FoundPlace): boolean => nodes.some((each) => own.has(each));
    const relations: Relation[] = [];
    for (const { exception, rule, isBroad } of limitsIn(tree)) {
      const isInside = exception.nodes.includes(node);
      if (touches(rule) && !isInside)
        relations.push({ kind: "exception", document, tree, node: exception.node, isBroad });
      if (touches(exception) && !isBroad) relations.push({ kind: "rule", document, tree, node: rule.node });
    }
    for (const notice of await this.noticesOf(document, (kind) => kind === "qualifies")) {
      if (!notice.isSure || !this.mayCite(notice.document)) continue;
      const wrong = (await saidOf(document, this.trees)).filter(({ correction }) => correction.action === "wrong");
      const limits = notice.links.filter(
        (each) =>
          targetsOf(tree, each.link).some(touches) && !isOverruled(wrong, { ...notice, nodes: [each.node] }, [...own]),
      );
      for (const { node: exception, link } of limits)
        relations.push({
          kind: "exception",
          document: notice.document,
          tree: notice.tree,
          node: exception,
          isBroad: isBroad(link),
        });
    }
    for (const from of readWith(node)) {
      for (const link of from.links) {
        if (link.document && !link.action) relations.push(...(await this.elsewhere(document, link)));
        else if (link.kind === "refers")
          for (const { node } of placesIn(tree, link, from))
            relations.push({ kind: "reference", document, tree, node });
      }
    }
    return relations.filter(
      (relation, at) =>
        !(relation.node && own.has(relation.node) && relation.kind !== "exception") &&
        !(relation.kind === "reference" && relation.node && readWith(node).includes(relation.node)) &&
        relations.findIndex((other) => other.node === relation.node && other.document === relation.document) === at,
    );
  }

  /** The document in force that has taken an ended one's place, at the end of any chain of them. */
  successorOf(document: KnownDocument): KnownDocument | undefined {
    const seen = new Set([document]);
    for (let last = document; standingOf(last, this.asOf) === "expired"; ) {
      const next = this.view.byPath.get(last.repeal?.by ?? "");
      if (!next || seen.has(next)) return undefined;
      if (this.mayCite(next)) return next;
      seen.add(next);
      last = next;
    }
    return undefined;
  }

  private mayRead({ entry }: KnownDocument): boolean {
    return entry.state === "active" && isWithinAny(entry.path, this.readable);
  }

  private mayCite(document: KnownDocument): boolean {
    return this.mayRead(document) && isInForce(standingOf(document, this.asOf));
  }

  /** What a link into another document leads to. Of several editions in force, it means the newest. */
  private async elsewhere(from: KnownDocument, link: Link): Promise<Relation[]> {
    const names = getOrInsert(namesByView, this.view, () => new Names(this.view.byEdition.values()));
    const name = link.document as DocumentName;
    const isWhole = isBroad(link);
    const found = names.find(
      name,
      from,
      (target) => !name.number || mayMean(name, from, target) || !target.validity.number,
    );
    const [document] = found
      .flatMap(({ document, fit }) =>
        fit === "long" ? [] : this.mayCite(document) ? document : (isWhole && this.successorOf(document)) || [],
      )
      .filter((document) => document !== from)
      .sort(
        (a, b) =>
          Number(mayMean(name, from, b)) - Number(mayMean(name, from, a)) || startOf(b).localeCompare(startOf(a)),
      );
    if (!document) return [];
    const tree = await this.trees.treeOf(document.entry);
    if (isWhole) return [{ kind: "reference", document, tree, node: undefined }];
    const kind = link.kind === "refers" ? "reference" : link.yields ? "exception" : "rule";
    return placesIn(tree, link).map(({ node }) => ({ kind, document, tree, node }));
  }

  /** Oldest first. */
  private async noticesOf(
    { amendedBy = [] }: KnownDocument,
    isWanted: (kind: Link["kind"]) => boolean,
  ): Promise<Notice[]> {
    const wanted = amendedBy.filter(({ name }) => isWanted(name.kind));
    const notices = [...new Set(wanted.map(({ by }) => by))].map(async (document): Promise<Notice> => {
      const tree = await this.trees.treeOf(document.entry);
      const names = wanted.filter(({ by }) => by === document);
      const links = tree.nodes.flatMap((node) =>
        node.links.flatMap((link) =>
          isWanted(link.kind) && !link.yields && names.some(({ name }) => isSame(link, name)) ? { node, link } : [],
        ),
      );
      return { document, tree, links, isSure: names.some(({ isSure }) => isSure) };
    });
    return inOrder(await Promise.all(notices));
  }

  private async historyOf(document: KnownDocument): Promise<Made[]> {
    const tree = await this.trees.treeOf(document.entry);
    const kept = histories.get(tree);
    if (kept?.document === document) return kept.made;
    const notices = await this.noticesOf(document, (kind) => kind === "amends" || kind === "repeals");
    const said = await saidOf(document, this.trees);
    const history = new History(tree, ({ by, node, nodes }) =>
      isOverruled(said, by, node ? [node, ...nodes] : tree.nodes),
    );
    for (const notice of inOrder([...notices, ...said.flatMap(noticeFrom)])) history.apply(notice);
    histories.set(tree, { document, made: history.made });
    return history.made;
  }

  /** A clause that was repealed stays repealed. Any other change lasts as long as its notice does. */
  private hasEnded({ action, link, by }: Made): boolean {
    if (link.until) return link.until < this.asOf;
    return (action !== "repeals" || link.suspends === true) && standingOf(by.document, this.asOf) === "expired";
  }

  private shown(made: Made, document: KnownDocument, isOvertaken: boolean): Change {
    const { action, node, nodes, words, by, from, confidence } = made;
    const isComing = (from ?? "") > this.asOf;
    const mayShow = isComing ? this.mayRead(by.document) : this.mayCite(by.document);
    const state = isComing ? "coming" : isOvertaken ? "overtaken" : "in_force";
    // The new words are the notice's, so they are shown only with it.
    return {
      action,
      document,
      node,
      nodes,
      ...(mayShow && { words }),
      by: mayShow ? by : undefined,
      from,
      state,
      confidence,
    };
  }

  /** What changes a notice, or takes its place, reaches the clauses that the notice changed. */
  private async passedOn(made: Made[], notice: KnownDocument, within: KnownDocument[]): Promise<Made[]> {
    const own = made.filter(({ by }) => by.document === notice);
    const passed = (await this.standingChanges(notice, within)).flatMap(({ made: later }) =>
      own
        .filter(({ by, wrote }) => {
          const isTouched = by.nodes.some(({ id }) => later.nodes.some((node) => node.id === id));
          return isTouched && (!later.words || wordsAt(wrote, later.words.old).length > 0);
        })
        .map((earlier): Made => {
          const isWhole = later.action === "repeals" || later.action === "replaces" || (later.words && earlier.words);
          const action = later.words ? later.action : "unclear";
          return { ...later, action, node: earlier.node, nodes: earlier.nodes, overtakes: isWhole ? [earlier] : [] };
        }),
    );
    const { repeal, validity } = notice;
    const successor = this.view.byPath.get(repeal?.by ?? "");
    if (!repeal || !successor || validity.evidence.lastValidDay !== repeal.evidence) return passed;
    const tree = await this.trees.treeOf(successor.entry);
    const body = tree.nodes.filter(({ spans }) => spans.length > 0);
    const nodes = body.filter(({ text }) => text.includes(repeal.evidence.quote));
    const by = { document: successor, tree, nodes: (nodes.length ? nodes : body).slice(0, 1) };
    const link: Link = { kind: "amends", clause: [], confidence: repeal.evidence.confidence };
    const ended = own.filter(({ action }) => action !== "repeals");
    const rest = { action: "unclear", by, link, wrote: "", from: repeal.from, confidence: link.confidence } as const;
    return [...passed, ...ended.map(({ node, nodes }): Made => ({ ...rest, node, nodes, overtakes: [] }))];
  }

  /** `within` holds the documents whose changes are being worked out, since two may each name the other. */
  private async standingChanges(document: KnownDocument, within: KnownDocument[]): Promise<Shown[]> {
    if (!(document.amendedBy ?? document.corrected) || within.includes(document)) return [];
    const known = this.shownTo.get(document);
    if (known) return known;
    const direct = await this.historyOf(document);
    const passed: Made[] = [];
    for (const notice of new Set(direct.map(({ by }) => by.document)))
      passed.push(...(await this.passedOn(direct, notice, [...within, document])));
    const all = [...direct];
    for (const made of passed)
      if (!all.some(({ by, node }) => by.document === made.by.document && node === made.node)) all.push(made);
    const isLive = (made: Made): boolean => !this.hasEnded(made) && (made.from ?? "") <= this.asOf;
    const overtaken = new Set<Made>();
    const overtake = ({ overtakes }: Made): void => {
      for (const earlier of overtakes.filter((each) => !overtaken.has(each))) {
        overtaken.add(earlier);
        overtake(earlier);
      }
    };
    for (const made of [...direct, ...passed].filter(isLive)) overtake(made);
    const shown = all
      .filter((made) => !this.hasEnded(made))
      .sort((a, b) => (a.from ?? "").localeCompare(b.from ?? ""))
      .map((made) => ({ made, change: this.shown(made, document, overtaken.has(made)) }));
    this.shownTo.set(document, shown);
    return shown;
  }
}
