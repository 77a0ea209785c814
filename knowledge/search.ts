import type { z } from "zod";
import type { QuestionPart } from "../contracts/knowledge/answer.js";
import type { knowledgeSearch, SearchOutput, SearchResult } from "../contracts/knowledge/search.js";
import { plain } from "../language/script.js";
import type { Library } from "./answer/expand/expand.js";
import { coverageOf, keywordsOf } from "./answer/match/coverage.js";
import { vocabularyOfHit } from "./answer/match/overlap.js";
import { subjectOf } from "./answer/plan/plan.js";
import { Retrieval } from "./answer/retrieve/retrieve.js";
import { factsOf } from "./catalog/standing.js";
import { type CatalogView, readSteadily } from "./catalog/view.js";
import { chunkIdOf, sourced } from "./chunks/chunk.js";
import { Links } from "./links/links.js";
import { chunkChanges, knownChanges, noticeChunksIn } from "./links/reports.js";
import { withPinnedAnswers } from "./pinned/answers.js";
import { CANDIDATES, ranked, type WeightedHit } from "./ranking/first-stage.js";
import { type Ranked, rerank } from "./ranking/rerank.js";
import { type ReaderContext, type SearchParts, Stages } from "./ranking/stages.js";
import { bestOfEach, type Wording, Wordings } from "./ranking/wordings.js";
import { synonymsOf } from "./terms/synonyms.js";
import { treeCacheOf } from "./tree/tree-cache.js";

export type SearchRequest = z.output<typeof knowledgeSearch.input>;

interface Found {
  /** The query in each of its wordings. */
  queries: string[];
  /** The first stage's. */
  hits: WeightedHit[];
  scored: Ranked[];
  parts?: QuestionPart[];
}

const COVERAGE_PEERS = 20;
const CANDIDATES_KEPT = 6;
const TIE = 1e-9;

/** The best match of all keeps the last place whatever its weight, so that an expired rule is seen and labelled. */
function bestOf(scored: Ranked[], limit: number): Ranked[] {
  const best = scored.slice(0, limit);
  const relevanceOf = ({ score, weight }: Ranked): number => score / weight;
  const [closest] = ranked(scored, relevanceOf);
  if (!closest || limit === 1 || best.some((kept) => relevanceOf(kept) >= relevanceOf(closest) - TIE)) return best;
  return best.with(-1, closest);
}

/** One search, from the query to the results. */
export class Search {
  /** What a search with `passages` has left behind, for whoever asks why. */
  retrieval: Retrieval | undefined;
  private readonly asOf: string;
  private readonly readable: readonly string[];
  private readonly most: number;

  constructor(
    private readonly parts: SearchParts,
    private readonly request: SearchRequest,
    private readonly ctx: ReaderContext,
    private readonly kept = CANDIDATES_KEPT,
  ) {
    this.asOf = request.asOf ?? ctx.today;
    this.readable = ctx.scope.knowledge.read;
    this.most = request.rerank ?? parts.settings.rerank;
  }

  async run(): Promise<SearchOutput> {
    await this.parts.encoders.load();
    const output = await readSteadily(this.ctx.catalog, async (view) => {
      const synonyms = synonymsOf(this.ctx.synonyms?.() ?? this.parts.settings.synonyms);
      const stages = new Stages(this.parts, { ...this.request, asOf: this.asOf }, this.ctx, synonyms);
      const trees = treeCacheOf(this.parts.store);
      const library = { trees, asOf: this.asOf, links: new Links(trees, view, this.readable, this.asOf) };
      const found = await (this.request.passages ? this.nodes(stages, view, library) : this.chunks(stages, view));
      const { request, readable } = this;
      const pinned = { request, view, library, stages, readable, synonyms, models: this.parts.encoders };
      return this.outputOf(await withPinnedAnswers(found, pinned), stages, library.links);
    });
    this.ctx.signal.throwIfAborted();
    const cited = (output.parts ?? []).flatMap(({ candidates }) => candidates.flatMap(({ citations }) => citations));
    const notices = output.results.flatMap(({ changes }) => noticeChunksIn(changes));
    this.ctx.noteChunksRead([...new Set([...[...output.results, ...cited].map(({ chunkId }) => chunkId), ...notices])]);
    return output;
  }

  /** A chunk is judged by the wording whose synonyms it has. */
  private async chunks(stages: Stages, view: CatalogView): Promise<Found> {
    const wordings = new Wordings(stages, view);
    const all = await wordings.of([this.request.query]);
    const queries = all.flatMap(({ messages }) => messages);
    const lists = bestOfEach(
      await Promise.all(queries.map((query) => stages.hits(view, query))),
      ({ chunk }) => chunkIdOf(chunk.edition, chunk.ordinal),
      (hit, at) => [wordings.sharedBy(all[at] as Wording, hit)],
    );
    const scored: Ranked[] = [];
    for (const [at, query] of queries.entries()) {
      const hits = (lists[at] as WeightedHit[]).slice(0, CANDIDATES);
      scored.push(...(await rerank(query, hits, this.most, (passages) => stages.logits(query, passages))));
    }
    return { queries, hits: lists.flat(), scored: ranked(scored, ({ score }) => score) };
  }

  /** A chunk ranks as its best node does. */
  private async nodes(stages: Stages, view: CatalogView, library: Library): Promise<Found> {
    const retrieval = new Retrieval(stages, view, library, { read: this.most, kept: this.kept });
    const parts = await retrieval.partsOf(this.request.query, this.request.earlier ?? []);
    this.retrieval = retrieval;
    const judged = retrieval.trails.flatMap((trail) => trail.judged);
    const byChunk = new Map<string, Ranked>();
    for (const { passage, features, score } of judged.sort((left, right) => left.score - right.score)) {
      const { hit } = passage;
      const best = { ...hit, logit: features.logit ?? null, score: score * hit.weight };
      byChunk.set(chunkIdOf(hit.chunk.edition, hit.chunk.ordinal), best);
    }
    return {
      queries: retrieval.worded.map(({ messages }) => messages.at(-1) as string),
      hits: await retrieval.hitsFor(parts[0]?.question ?? ""),
      scored: ranked([...byChunk.values()], ({ score }) => score),
      parts,
    };
  }

  private async outputOf(
    { queries, hits, scored, parts }: Found,
    { problems, isHybrid }: Stages,
    links: Links,
  ): Promise<SearchOutput> {
    const { embedder, reason } = this.parts.encoders;
    const peers = hits.slice(0, COVERAGE_PEERS).map(vocabularyOfHit);
    const keywords = queries.map((query) => keywordsOf(subjectOf(plain(query)), peers));
    const results = bestOf(scored, this.request.limit).map(async (candidate): Promise<SearchResult> => {
      const { chunk, document, score, bm25, dense, hybrid, logit, weight } = candidate;
      const changes = chunkChanges(await knownChanges(links, document), chunk);
      return {
        ...sourced({ ...chunk, nodes: undefined }, factsOf(document, this.asOf, this.readable, changes.length > 0)),
        ...(changes.length > 0 && { changes }),
        score,
        scores: {
          bm25,
          dense,
          hybrid,
          rerank: logit,
          coverage: Math.max(...keywords.map((each) => coverageOf(each, vocabularyOfHit(candidate)))),
          weight,
        },
        mode: dense === null ? "keywords" : "hybrid",
      };
    });
    const firstBy = (score: (candidate: WeightedHit) => number | null): string | null => {
      const [first] = ranked(hits.filter(score), (candidate) => score(candidate) as number);
      return first ? chunkIdOf(first.document.entry.version, first.chunk.ordinal) : null;
    };
    return {
      results: await Promise.all(results),
      ...(parts && { parts }),
      asOf: this.asOf,
      mode: isHybrid ? "hybrid" : "keywords",
      degraded: problems.size > 0,
      notice: [...(embedder ? [] : [`Search runs on keywords: ${reason}.`]), ...problems].join(" ") || null,
      firstHits: { bm25: firstBy(({ bm25 }) => bm25), dense: firstBy(({ dense }) => dense) },
    };
  }
}
