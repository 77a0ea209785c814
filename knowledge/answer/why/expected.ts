import type { QuestionPart } from "../../../contracts/knowledge/answer.js";
import type { ChunkStore, StoredChunk } from "../../../contracts/knowledge/store.js";
import type { Expectation, Fate, Finding, SearchTrace } from "../../../contracts/knowledge/why.js";
import { canonicalPath } from "../../../contracts/values/paths.js";
import { plain } from "../../../language/script.js";
import type { KnownDocument } from "../../catalog/known-document.js";
import { chunkIdOf } from "../../chunks/chunk.js";
import type { WeightedHit } from "../../ranking/first-stage.js";
import { queryVector } from "../../terms/terms.js";
import { lapseOf, rounded } from "../expand/candidates.js";
import { keywordsOf, vocabularyOf } from "../match/coverage.js";
import type { Match } from "../match/features.js";
import { absentFrom } from "../match/overlap.js";
import type { Scored } from "../match/scorer.js";
import { subjectOf } from "../plan/plan.js";
import { HITS, type Trail } from "../retrieve/retrieve.js";
import { holding, testsFor } from "./expectation.js";

type Traced = NonNullable<SearchTrace["expected"]>;

interface Place {
  document: KnownDocument;
  chunk: StoredChunk;
}

const CHUNKS_MAX = 200;
/** From the least far that a passage can come. */
const PROGRESS: Fate[] = [
  "not_retrieved",
  "cut_at_retrieval",
  "damaged",
  "other_subject",
  "cut_at_reranker",
  "cut_at_candidates",
  "under_threshold",
];

function textOf({ document, chunk }: Place): string {
  return [document.entry.title, ...chunk.headingPath, chunk.text].join("\n");
}

/** The passage that a keeper expected, and how far it came in a search. It knows only the documents that it is given. */
export class Expected {
  private constructor(
    private readonly expectation: Expectation,
    /** Where its words are, the closest first. */
    readonly places: Place[],
    private readonly document: KnownDocument | undefined,
  ) {}

  static async among(visible: KnownDocument[], expectation: Expectation, store: ChunkStore): Promise<Expected> {
    const { path, words } = expectation;
    const named = visible.filter(({ entry }) => !path || entry.path === canonicalPath(path));
    const byEdition = new Map(named.map((document) => [document.entry.edition, document]));
    const [only] = path ? named : [];
    let chunks: StoredChunk[] = [];
    if (only)
      chunks = await store.get(
        only.entry.edition,
        Array.from({ length: only.entry.chunks }, (_, at) => at),
      );
    else if (words && named.length > 0) {
      const filter = { folders: ["/"], only: [...byEdition.keys()] };
      const hits = await store.search({ terms: queryVector(words), filter, limit: CHUNKS_MAX });
      chunks = hits.sort((left, right) => right.bm25 - left.bm25).map(({ chunk }) => chunk);
    }
    const all = chunks.map((chunk) => ({ chunk, document: byEdition.get(chunk.edition) as KnownDocument }));
    return new Expected(expectation, holding(expectation, all, textOf), only);
  }

  isIn({ chunk }: WeightedHit): boolean {
    return this.places.some((place) => place.chunk.ordinal === chunk.ordinal && place.chunk.edition === chunk.edition);
  }

  /** Those of a part's matches that are it. Words that run over several passages mean each of their chunk's. */
  matchesIn({ matched }: Trail): Scored[] {
    const near = matched.filter(({ passage }) => this.isIn(passage.hit));
    const own = holding(this.expectation, near, ({ passage: { headings, lead, body, node } }) =>
      [...headings, lead, body, node.kind === "row" ? node.text : ""].join("\n"),
    );
    return own.length > 0 ? own : near;
  }

  /** Of the parts and of the documents that have its words, the one in which it came furthest counts. */
  traced(trails: readonly Trail[], parts: readonly QuestionPart[], asOf: string): Traced {
    const chunkIds = this.places.map(({ document, chunk }) => chunkIdOf(document.entry.version, chunk.ordinal));
    const isActive = ({ entry }: KnownDocument): boolean => entry.state === "active";
    const documents = this.document ? [this.document] : this.places.map(({ document }) => document);
    const usable = documents.filter((each) => isActive(each) && !lapseOf(each, asOf));
    const document = usable[0] ?? documents.find(isActive) ?? documents[0];
    const [hasVerbatim] = testsFor(this.expectation);
    const isVerbatim = this.places.slice(0, 1).some((place) => hasVerbatim?.(textOf(place)));
    const known = { chunkIds, isVerbatim, candidates: [], source: document?.entry.path, title: document?.entry.title };
    if (!document)
      return {
        ...known,
        fate: this.expectation.path ? "not_ingested" : "words_not_found",
        source: this.expectation.path,
      };
    if (document.entry.state !== "active") return { ...known, fate: document.entry.state };
    if (this.places.length === 0) return { ...known, fate: this.expectation.words ? "words_not_found" : "damaged" };
    const lapse = lapseOf(document, asOf);
    if (lapse) return { ...known, fate: lapse.code as Fate, day: lapse.day };
    const isUsable = (hit: WeightedHit): boolean => this.isIn(hit) && usable.includes(hit.document);
    const fates = trails.map((trail, part) => ({
      ...known,
      part,
      ...this.inPart(trail, parts[part] as QuestionPart, isUsable),
    }));
    const furthest = (left: Traced, right: Traced): number =>
      PROGRESS.indexOf(right.fate) - PROGRESS.indexOf(left.fate) || (right.chance ?? 0) - (left.chance ?? 0);
    return fates.sort(furthest)[0] ?? { ...known, fate: "not_retrieved" };
  }

  private inPart(
    trail: Trail,
    { candidates }: QuestionPart,
    isUsable: (hit: WeightedHit) => boolean,
  ): Finding & Partial<Traced> {
    const matches = this.matchesIn(trail).filter(({ passage }) => isUsable(passage.hit));
    const passages = new Set(matches.map(({ passage }) => passage));
    const judged = trail.judged.filter(({ passage }) => passages.has(passage));
    const isCandidate = (at: number): boolean => judged.some((match) => trail.sources.get(candidates[at]) === match);
    const places = [...candidates.keys()].filter(isCandidate);
    const best = trail.sources.get(candidates[places[0] ?? -1]) ?? judged[0] ?? matches[0];
    if (!best) return this.unmatched(trail, isUsable);
    const { path: source, title } = best.passage.hit.document.entry;
    const facts = { source, title, lacks: lackedBy(best), chance: rounded(best.score), candidates: places };
    if (best.clash) return { ...facts, fate: "other_subject", asked: best.clash };
    if (places.length > 0) return { ...facts, fate: "under_threshold" };
    if (judged.length > 0)
      return { ...facts, fate: "cut_at_candidates", rank: trail.judged.indexOf(best) + 1, limit: candidates.length };
    return { ...facts, fate: "cut_at_reranker", rank: trail.matched.indexOf(best) + 1, limit: trail.judged.length };
  }

  private unmatched({ searches, asked }: Trail, isUsable: (hit: WeightedHit) => boolean): Finding {
    const keywords = keywordsOf(subjectOf(asked[0]?.part.question ?? ""), []);
    const [lacks] = this.places
      .slice(0, CHUNKS_MAX)
      .map((place) => absentFrom(vocabularyOf(plain(textOf(place))), keywords).map(({ written }) => written))
      .sort((left, right) => left.length - right.length);
    const rank = Math.min(...[...searches.values()].map((hits) => hits.findIndex(isUsable) + 1 || Infinity));
    if (rank === Infinity) return { fate: "not_retrieved", lacks };
    return rank > HITS ? { fate: "cut_at_retrieval", lacks, rank, limit: HITS } : { fate: "damaged" };
  }
}

function lackedBy({ passage: { title, headings, lead, body }, keywords }: Match): string[] {
  return absentFrom(vocabularyOf([title, ...headings, lead, body].join("\n")), keywords).map(({ written }) => written);
}
