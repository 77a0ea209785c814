import { type Link, SURE_FROM } from "../../contracts/knowledge/links.js";
import type { KnownDocument } from "../catalog/known-document.js";
import type { Tree, TreeNode } from "../tree/tree.js";
import { type FoundPlace, named, placesIn, whole } from "./places.js";
import { clearBest, contextOf, SUBJECT_SHARE, shareOf } from "./subjects.js";
import {
  bodyOf,
  type ChangeEffect,
  type ChangeOutcome,
  type CurrentText,
  inferred,
  type Made,
  substitution,
} from "./substitutions.js";
import type { Excerpt } from "./types.js";
import { wordsAt } from "./words.js";

/** A notice's links to one document. */
export interface Notice {
  document: KnownDocument;
  tree: Tree;
  links: Array<{ node: TreeNode; link: Link }>;
  /** False when its name for the document might mean another. */
  isSure: boolean;
  /** Set when a person has said which part its one link changes. */
  target?: FoundPlace;
}

/** A part of the document as it stands: one of its own, or one that a notice put in. */
type Part = FoundPlace & { inserted?: Made };

const WORDING_LENGTH_MIN = 12;

function excerptOf({ document, tree }: Notice, node: TreeNode, link: Link): Excerpt {
  const others = [link.leadIn, ...(link.wording ?? [])].flatMap((id) => tree.byId.get(id ?? "") ?? []);
  // A heading is in no chunk's text, so what stands under it speaks for it.
  const own = node.spans.length || others.length ? [node] : whole(node).nodes;
  return { document, tree, nodes: [...own, ...others].sort((a, b) => a.order - b.order) };
}

/** Applies notices to one document, oldest first, so that each is read against the text as it then stood. */
export class History {
  readonly made: Made[] = [];
  /** The articles in order, once a notice has numbered them afresh. */
  private articles: Part[] | undefined;
  /** The first day of the change that is being read. */
  private day: string | null = null;

  constructor(
    private readonly tree: Tree,
    private readonly isOverruled: (made: Made) => boolean,
  ) {}

  apply(notice: Notice): void {
    if (notice.target) this.applyCorrection(notice, notice.target);
    else this.applyRead(notice);
  }

  private applyRead(notice: Notice): void {
    const { document, links } = notice;
    const read = links.map(({ node, link }) => {
      const by = excerptOf(notice, node, link);
      const following = by.nodes.filter(({ id }) => link.wording?.includes(id)).map(({ text }) => text);
      const wrote = [link.new ?? "", ...following].join("\n").trim();
      this.day = link.from ?? document.validity.effective ?? document.validity.issued;
      return { link, by, wrote, from: this.day, outcome: this.outcomeOf(link, wrote) };
    });
    const isBorneOut = ({ outcome }: (typeof read)[number]): boolean =>
      outcome !== "had" && outcome.some(({ words }) => words);
    const sure = read.filter(({ link }) => link.confidence >= SURE_FROM);
    const lacked = sure.filter(
      ({ wrote, outcome }) => wrote && outcome !== "had" && outcome.some(({ action }) => action !== "unclear"),
    );
    const had = sure.filter(({ outcome }) => outcome === "had");
    if (had.length > lacked.length) {
      this.forget(had.length > 1);
      return;
    }
    const isMeant = notice.isSure || read.some(isBorneOut);
    const made = read.flatMap(({ link, by, wrote, from, outcome }) => {
      if (outcome === "had" || !isMeant) return [];
      return outcome
        .filter(
          ({ words, action }) =>
            link.confidence >= SURE_FROM ||
            words ||
            (action !== "unclear" && action !== "inserts" && read.some(isBorneOut)),
        )
        .map((each): Made => ({ ...each, by, link, wrote, from, confidence: link.confidence }));
    });
    // That a notice amends the document says nothing more, once one of its sentences is found to fit.
    const guessed = made.filter(({ link, words }) => words && link.confidence < SURE_FROM);
    const isVague = ({ node, nodes, link }: Made): boolean =>
      link.action === "unclear" &&
      !link.subject &&
      guessed.some((each) => (node ? each.node && nodes.includes(each.node) : link.clause.length === 0));
    this.made.push(...made.filter((each) => !isVague(each) && !this.isOverruled(each)));
    if (links.some(({ link }) => link.renumbers)) this.renumber(made);
  }

  private applyCorrection(notice: Notice, target: FoundPlace): void {
    const { effective, issued } = notice.document.validity;
    for (const { node, link } of notice.links) {
      const { action = "substitutes", from = effective ?? issued } = link;
      this.day = from;
      const by = excerptOf(notice, node, link);
      const covered = this.standing(target).filter(({ nodes }) => nodes.every((each) => target.nodes.includes(each)));
      const overtakes = action === "substitutes" ? [] : covered;
      const wrote = action === "repeals" ? "" : by.nodes.map(({ text }) => text).join("\n");
      this.made.push({ action, ...target, overtakes, by, link, wrote, from, confidence: 1, isCorrection: true });
    }
  }

  /** A text that has a notice's changes has the earlier ones too, unless it still has words that they took out. */
  private forget(isCertain: boolean): void {
    const lacked = new Set(this.made.flatMap(({ words, by }) => (words ? by.document : [])));
    const kept = this.made.filter(
      ({ by, action, isCorrection }) => isCorrection || lacked.has(by.document) || (!isCertain && action !== "unclear"),
    );
    this.made.splice(0, Infinity, ...kept);
    if (kept.length === 0) this.articles = undefined;
  }

  private renumber(made: Made[]): void {
    const articles =
      this.articles ??
      this.tree.nodes.filter(({ numbering }) => numbering?.unit === "article").map((node): Part => whole(node));
    // Only a text that counts from 1 with no gap can be counted again.
    if (!this.articles && articles.some(({ node }, at) => node.numbering?.number !== String(at + 1))) return;
    const ofArticles = made.filter(({ link }) => link.clause.length === 1 && link.clause[0]?.unit === "article");
    this.articles = articles.flatMap((part) => {
      const here = ofArticles.filter(({ node, inserted }) => node === part.node && inserted === part.inserted);
      const added = (position: string): Part[] =>
        here
          .filter(({ link }) => link.position === position && /^\d*$/.test(link.as ?? ""))
          .map((inserted) => ({ node: part.node, nodes: [], inserted }));
      return [
        ...added("before"),
        ...(here.some(({ action }) => action === "repeals") ? [] : [part]),
        ...added("after"),
      ];
    });
  }

  private partsNamed(link: Link): Part[] {
    const [first, ...inner] = link.clause;
    const article = first?.unit === "article" && !link.through ? this.articles?.[Number(first.number) - 1] : undefined;
    if (article?.inserted) return [article];
    const clause = article?.node.numbering ? [article.node.numbering, ...inner] : link.clause;
    const found = placesIn(this.tree, { ...link, clause });
    if (found.length || !first) return found;
    const inserted = this.made.findLast(
      (each) => each.node && (each.link.as === first.number || each.wrote.toLowerCase().startsWith(`${first.number} `)),
    );
    if (inserted?.node) return [{ node: inserted.node, nodes: [], inserted }];
    // A paragraph that only an earlier notice's wording has.
    const [outer] = inner.length ? this.partsNamed({ ...link, clause: [first], through: undefined }) : [];
    return outer && this.standing(outer).length && link.action === "substitutes" ? [outer] : [];
  }

  private lasts({ link, by }: Made): boolean {
    return (link.until ?? by.document.validity.lastValidDay ?? "9") >= (this.day ?? "");
  }

  /** The earlier changes, to a part or to any, that no lasting one has overtaken. */
  private standing(part?: Part): Made[] {
    const gone = new Set(this.made.flatMap((each) => (this.lasts(each) ? each.overtakes : [])));
    const { nodes, inserted } = part ?? {};
    const isThere = (each: Made): boolean =>
      inserted
        ? each === inserted || each.inserted === inserted
        : !each.inserted && each.nodes.some((node) => nodes?.includes(node));
    return this.made.filter((each) => !gone.has(each) && (!part || isThere(each)));
  }

  private wordsOf(part?: Part): CurrentText {
    const changes = this.standing(part);
    const lasting = changes.filter((each) => this.lasts(each));
    return { nodes: part?.nodes ?? this.tree.nodes, changes, lasting, isNamed: part !== undefined };
  }

  /** An excerpt of a law is not touched by a change to an article before its first. */
  private startsAfter({ clause: [named], through }: Link): boolean {
    const numbers = this.tree.nodes.flatMap(({ numbering }) => (numbering?.unit === "article" ? numbering.number : []));
    // A new article may be put in just before the first.
    const last = Number(through ?? named?.number) + 1;
    return named?.unit === "article" && numbers.length > 1 && numbers.every((each) => Number.parseInt(each, 10) > last);
  }

  private outcomeOf(link: Link, wrote: string): ChangeOutcome {
    const { action = "unclear", subject } = link;
    const isNamed = link.clause.length > 0 || link.name !== undefined;
    const parts = isNamed ? this.partsNamed(link) : [];
    if (parts.length === 0 && this.startsAfter(link)) return [];
    const unclear = (part?: Part): ChangeEffect[] => [
      { action: "unclear", node: part?.node, nodes: part?.nodes ?? [], overtakes: [], inserted: part?.inserted },
    ];
    const searched = action !== "unclear" || parts.length > 1 ? [] : isNamed ? parts : [undefined];
    const fitting = searched.flatMap((part) => inferred(link, this.wordsOf(part)));
    if (fitting.length || (action === "unclear" && link.confidence < SURE_FROM)) return fitting;
    if (action === "substitutes") {
      if (isNamed && parts.length === 0) return unclear();
      const outcomes = (isNamed ? parts : [undefined]).map((part) => substitution(link, this.wordsOf(part)));
      const done = outcomes.flatMap((each) => (each === "had" ? [] : each));
      return done.length ? done : outcomes.includes("had") ? "had" : unclear(parts.length === 1 ? parts[0] : undefined);
    }
    if (action !== "repeals" && !link.headingOnly && this.has(wrote, action === "replaces" ? parts : [])) return "had";
    const bySubject = !isNamed && subject ? named(this.tree.nodes, subject) : undefined;
    const found = bySubject ? [bySubject] : parts;
    if (found.length === 0) {
      const body = subject && !isNamed ? this.tree.nodes.filter(({ spans }) => spans.length) : [];
      const node = clearBest(
        body,
        (each) => [contextOf(each), each.text].map((text) => shareOf(subject ?? "", text)),
        SUBJECT_SHARE,
      );
      if (action === "inserts" && !isNamed) return [{ action, node: undefined, nodes: [], overtakes: [] }];
      return unclear(node ? whole(node) : undefined);
    }
    return found.flatMap((part: Part) => {
      const { node, inserted } = part;
      // "The London rate in section 2 is withdrawn" does not end the section.
      const isPart = isNamed && subject && !named(part.nodes.slice(0, 1), subject);
      if (action === "unclear" || isPart) return unclear(part);
      if (action === "inserts") return { action, node, nodes: [], overtakes: [], inserted };
      const nodes = link.headingOnly ? [node].filter(({ kind }) => kind === "section") : part.nodes;
      const within = this.made.filter(
        (each) => each.action === "inserts" && !each.link.position && each.node && nodes.includes(each.node),
      );
      const covered = this.standing({ ...part, nodes }).filter((each) =>
        each.nodes.every((one) => nodes.includes(one)),
      );
      return { action, node, nodes, overtakes: [...covered, ...within], inserted };
    });
  }

  /** Whether the text already has this wording. A replacement may only shorten a clause, so that must be all of it. */
  private has(wording: string, parts: Part[]): boolean {
    const lines = wording
      .split("\n")
      .map((line) => line.replace(/^[“"「]?(?:第.{1,8}条(?:之.)?|(?:Sec\w*\.? )?\d[\w.]*\s)?\s*|[”"」][。.]?$/g, ""))
      .filter((line) => line.length > 0);
    const length = lines.join("").length;
    if (length < WORDING_LENGTH_MIN || parts.some((part) => this.standing(part).length)) return false;
    const holder = this.tree.nodes.find((node) => wordsAt(node.text, lines[0] ?? "").length);
    if (!holder) return false;
    const rest = this.tree.nodes.slice(holder.order, holder.order + lines.length + 1).map(bodyOf);
    const own = parts.flatMap(({ nodes }) => nodes).filter(({ kind }) => kind !== "section");
    const isShortened =
      own.includes(holder) &&
      own.map(bodyOf).join("").replace(/\s/g, "").length > lines.join("").replace(/\s/g, "").length + 4;
    return (
      !isShortened &&
      lines.slice(1).every((line) => wordsAt(rest.join("\n"), line.replace(/^[(（].{1,3}[)）]/, "")).length)
    );
  }
}
