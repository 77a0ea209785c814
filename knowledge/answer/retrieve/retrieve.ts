import { hasCode } from "../../../contracts/errors/errors.js";
import type { Candidate, QuestionPart } from "../../../contracts/knowledge/answer.js";
import { getOrInsert, indexBy } from "../../../contracts/values/collections.js";
import { plain } from "../../../language/script.js";
import { standingOf } from "../../catalog/standing.js";
import type { CatalogView } from "../../catalog/view.js";
import type { HeadedText } from "../../chunks/chunk.js";
import type { WeightedHit } from "../../ranking/first-stage.js";
import type { Stages } from "../../ranking/stages.js";
import { bestOfEach, type Wording, Wordings } from "../../ranking/wordings.js";
import type { Tree, TreeNode } from "../../tree/tree.js";
import { candidatesOf } from "../expand/candidates.js";
import type { Library } from "../expand/expand.js";
import { type Match, matcherFor } from "../match/features.js";
import { vocabularyOfHit } from "../match/overlap.js";
import { clipped, type NodePassage, passageAt, passagesIn, unitOf, wordingOf } from "../match/passages.js";
import { type Scored, scored } from "../match/scorer.js";
import { likelyMeant, respelt, slipsIn } from "../plan/misspellings.js";
import { bareWording, properNamesIn } from "../plan/phrases.js";
import { type PlanPart, plan, type Reading } from "../plan/plan.js";
import { mayAnswer, withFirstStage, withLogits } from "./rivals.js";
import { withSuccession } from "./succession.js";

interface Limits {
  /** How many passages the reranker may read for a part. */
  read: number;
  /** How many candidates a part keeps. */
  kept: number;
}

/** One part of a question in one wording. */
export interface Asked {
  wording: Wording;
  part: PlanPart;
  /** The words that were written with a capital. */
  names: ReadonlySet<string>;
}

/** What each stage made of one part. */
export interface Trail {
  asked: Asked[];
  /** The first stage's hits, by what was searched for. */
  searches: Map<string, WeightedHit[]>;
  /** Before the reranker, and after it. Best first. */
  matched: Scored[];
  judged: Scored[];
  sources: ReadonlyMap<Candidate | undefined, Scored>;
}

export const HITS = 16;
/** The first few are always read, and then those whose chance is at least this share of the leader's. */
const READ = { least: 5, most: 10, share: 0.02, unfitMost: 2 };
const NAMED_DOCUMENTS = 3;
const OUTLINE_BYTES = 300;

/** With the asker's own words for what the passage is known to match, which a model cannot be trusted to check. */
function readable({ passage: { node, title, headings, lead, body }, bands, named, features }: Match): HeadedText {
  const unsaid = named.filter(
    ({ kind, written }) => kind !== "clause" && !`${title} ${headings} ${body}`.includes(written),
  );
  const heading = [...unsaid.map(({ written }) => written), title, ...headings].join(" ");
  if (features.overview) {
    const topics = node.children.filter(({ kind }) => kind === "section").map((child) => plain(wordingOf(child)));
    return { heading: "", text: `${heading}: ${clipped([...topics, body].join(", "), OUTLINE_BYTES)}` };
  }
  const text = bands.reduce(
    (words, { written, holds, condition }) => (holds ? words.replace(written, condition.written) : words),
    body,
  );
  const number = named.find(({ kind }) => kind === "clause");
  return { heading, text: [number && `${title} ${number.written}`, lead, text].filter(Boolean).join(" ") };
}

/** An FAQ's question with its answer reads the same as the answer under its question. */
function keyOf({ hit, headings, lead, body }: NodePassage): string {
  return [hit.document.entry.path, ...headings, lead, body].filter(Boolean).join(" ");
}

/** Plans a question, and finds each part's candidates. */
export class Retrieval {
  readonly trails: Trail[] = [];
  /** Each message that had a slip, with what was meant. */
  readonly mended = new Map<string, string>();
  worded: Wording[] = [];
  private readonly wordings: Wordings;
  private readonly found = new Map<string, Promise<WeightedHit[]>>();

  constructor(
    private readonly stages: Stages,
    readonly view: CatalogView,
    private readonly library: Library,
    private readonly limits: Limits,
  ) {
    this.wordings = new Wordings(stages, view);
  }

  async partsOf(question: string, earlier: readonly string[]): Promise<QuestionPart[]> {
    const parts: QuestionPart[] = [];
    for (const asked of await this.planned([...earlier, question])) {
      const { part } = asked[0] as Asked;
      const searches: Trail["searches"] = new Map();
      const matched = scored(withSuccession(scored(await this.matchesOf(asked, searches)), this.library));
      const judged = await this.reranked(matched);
      const sources = await candidatesOf(part, judged, this.library, this.limits.kept);
      this.trails.push({ asked, searches, matched, judged, sources });
      parts.push({ question: part.question, shape: part.shape, candidates: [...sources.keys()] });
    }
    return parts;
  }

  hitsFor(text: string): Promise<WeightedHit[]> {
    return getOrInsert(this.found, text, () => this.stages.hits(this.view, text, likelyMeant(text).join(" ")));
  }

  /** Each part of the last message, in each of its wordings. */
  private async planned(typed: string[]): Promise<Asked[][]> {
    this.worded = await this.wordings.of(await Promise.all(typed.map((message) => this.withSynonymsRespelt(message))));
    const plans = await Promise.all(
      this.worded.map(async (wording) => {
        const messages = await Promise.all(wording.messages.map((message) => this.respelt(message)));
        const names = new Set(wording.messages.flatMap(properNamesIn));
        const parts = plan(messages.at(-1) as string, messages.slice(0, -1), this.library.asOf);
        return parts.map((part) => ({ wording, part, names }));
      }),
    );
    const [first = []] = plans;
    const alike = plans.filter(({ length }) => length === first.length);
    return first.map((_, at) => alike.map((parts) => parts[at] as Asked));
  }

  private async respelt(message: string, known: string[] = []): Promise<string> {
    const typed = bareWording(message);
    const hits = await this.hitsFor(typed);
    const meant = respelt(typed, hits.map((hit) => vocabularyOfHit(hit).text).join("\n"), known);
    if (meant !== typed) this.mended.set(typed, meant);
    return meant;
  }

  /** A synonym may be mistyped or shortened too, and no document need have it. */
  private async withSynonymsRespelt(message: string): Promise<string> {
    const { synonyms } = this.stages;
    if (synonyms.isEmpty) return message;
    const typed = bareWording(message);
    const known = synonyms.near(typed, slipsIn(typed));
    const gains = (mended: string): boolean => synonyms.in(mended).size > synonyms.in(message).size;
    if (!gains(respelt(typed, "", known))) return message;
    const mended = await this.respelt(message, known);
    return gains(mended) ? mended : message;
  }

  /** A further wording speaks only for the chunks that have its words, unless none has. */
  private addedBy(wording: Wording, first: Wording, matches: Match[]): Match[] {
    const hasWords = ({ passage }: Match): boolean => this.wordings.sharedBy(wording, passage.hit) > 0;
    if (!matches.some(hasWords)) return matches;
    const isTranslated = wording.foreignWords > first.foreignWords;
    return matches.filter((match) => match.clash || hasWords(match)).map((match) => ({ ...match, isTranslated }));
  }

  /** Under each reading, a passage is judged once: by the wording whose synonyms it has. */
  private async matchesOf(asked: Asked[], searches: Trail["searches"]): Promise<Match[]> {
    const readings = asked.flatMap((each) => each.part.readings.map((reading) => ({ ...each, reading })));
    const matches: Match[] = [];
    for (const alike of indexBy(readings, ({ reading }) => [reading.kind]).values()) {
      const lists: Match[][] = [];
      for (const { wording, part, reading, names } of alike) {
        const hits = await this.hitsFor(reading.text);
        searches.set(reading.text, hits);
        const found = await this.matchesFor(part, reading, names, hits);
        for (const { passage, features } of found)
          if (this.wordings.sharedBy(wording, passage.hit) > 0) features.hasSynonym = 1;
        lists.push(lists.length === 0 ? found : this.addedBy(wording, (alike[0] as Asked).wording, found));
      }
      // What is about another subject in one wording is so in all, though only "annual leave" shows it of "sick leave".
      const marksOf = ({ passage: { title, headings, lead, body }, clash, features }: Match, at: number): number[] => [
        this.wordings.sharedBy((alike[at] as Asked).wording, [title, ...headings, lead, body].join(".\n")),
        Number(clash !== undefined),
        features.coveredBelowTitle ?? 0,
      ];
      const field = bestOfEach(lists, ({ passage }) => keyOf(passage), marksOf).flat();
      const kept = new Set(field.map(({ passage }) => passage));
      matches.push(...lists.flatMap((list) => withFirstStage(list, field)).filter(({ passage }) => kept.has(passage)));
    }
    return matches;
  }

  private async treeOf({ document }: WeightedHit): Promise<Tree | undefined> {
    try {
      return await this.library.trees.treeOf(document.entry);
    } catch (error) {
      if (!hasCode(error, "DOCUMENT_CHANGED")) throw error;
      this.stages.problems.add(`${document.entry.path} was left out, because some of its chunks are missing.`);
      return undefined;
    }
  }

  /** A rule that has ended leads to its successor, whatever words that has. */
  private async withSuccessors(hits: WeightedHit[], reading: Reading): Promise<WeightedHit[]> {
    const { links, asOf } = this.library;
    const ended = hits.slice(0, NAMED_DOCUMENTS).find(({ document }) => standingOf(document, asOf) === "expired");
    const successor = ended && links.successorOf(ended.document);
    if (!successor || hits.some(({ document }) => document === successor)) return hits;
    const theirs = await this.stages.hits(this.view, reading.text, ended.chunk.text, { folder: successor.entry.path });
    const behind = (hit: WeightedHit): WeightedHit => ({ ...hit, hybrid: Math.min(hit.hybrid, ended.hybrid), bm25: 0 });
    return [...hits, ...theirs.slice(0, NAMED_DOCUMENTS).map(behind)];
  }

  private async matchesFor(
    part: PlanPart,
    reading: Reading,
    names: ReadonlySet<string>,
    found: WeightedHit[],
  ): Promise<Match[]> {
    const hits = await this.withSuccessors(found.slice(0, HITS), reading);
    const matchOf = matcherFor(part, reading, hits, names, this.library.asOf);
    const numbers = part.conditions.flatMap((condition) =>
      condition.kind === "clause" ? condition.numbering.number : [],
    );
    const isNumbered = ({ numbering }: TreeNode): boolean => numbers.includes(numbering?.number ?? "");
    const matches = new Map<string, Match>();
    const leading = [...new Set(hits.map(({ document }) => document))].slice(0, NAMED_DOCUMENTS);
    for (const hit of hits) {
      const tree = await this.treeOf(hit);
      if (!tree) continue;
      const changes = await this.library.links.changesBy(hit.document);
      // A clause that is asked for by its number shares no word with the question.
      const named =
        numbers.length > 0 && leading.includes(hit.document) ? tree.nodes.filter(isNumbered).slice(0, HITS) : [];
      const offered = passagesIn(hit, tree, part.shape);
      for (const passage of [...named.map((node) => passageAt(hit, tree, node)), ...offered]) {
        const key = keyOf(passage);
        const change = changes.find(({ by }) => by?.nodes.some(({ id }) => id === passage.node.id));
        const unit = change?.node ? unitOf(change.document.entry.path, change.node) : passage.unit;
        if (!matches.has(key)) matches.set(key, matchOf({ ...passage, unit }));
      }
    }
    return [...matches.values()];
  }

  private worthReading(matches: Scored[]): Scored[] {
    const fit = matches.filter((match) => mayAnswer(match, this.library.asOf));
    const isClose = ({ score, features }: Scored, at: number): boolean =>
      at < READ.least || features.succeeds !== undefined || score >= READ.share * (fit[0] as Scored).score;
    // One that cannot answer is read only to say why there is no answer, or to find its successor's like.
    const unfit = matches.filter((match, at) => at <= READ.unfitMost && !fit.includes(match)).slice(0, READ.unfitMost);
    const foreign = fit
      .slice(0, 2 * READ.most)
      .filter(({ features }) => features.otherLanguage)
      .slice(0, 1);
    const wanted = new Set([...fit.slice(0, READ.most).filter(isClose), ...unfit, ...foreign]);
    return matches.filter((match) => wanted.has(match)).slice(0, this.limits.read);
  }

  private async reranked(matches: Scored[]): Promise<Scored[]> {
    const logits = new Map<Match, number>();
    const unread = this.worthReading(matches);
    for (const query of new Set(unread.map((match) => match.query))) {
      const asked = unread.filter((match) => match.query === query);
      const given = await this.stages.logits(query, asked.map(readable));
      for (const [at, logit] of given.entries()) logits.set(asked[at] as Match, logit);
      if (given.length < asked.length) break;
    }
    return logits.size > 0 ? scored(withLogits(matches, logits, this.library.asOf)) : matches;
  }
}
