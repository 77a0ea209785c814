import { messageOf } from "../../contracts/errors/errors.js";
import type { DocumentFilter } from "../../contracts/knowledge/search.js";
import type { KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import type { ChunkStore, StoreQuery } from "../../contracts/knowledge/store.js";
import type { SynonymGroups } from "../../contracts/knowledge/synonyms.js";
import type { BuiltinContext } from "../../contracts/team/builtin.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import { simplified } from "../../language/script.js";
import type { CatalogView } from "../catalog/view.js";
import type { HeadedText } from "../chunks/chunk.js";
import type { Encoders } from "../encoders/types.js";
import type { Stocktaking } from "../stores/stocktaking.js";
import type { Synonyms } from "../terms/synonyms.js";
import { queryVector } from "../terms/terms.js";
import { firstStage, type WeightedHit } from "./first-stage.js";

export type ReaderContext = Pick<BuiltinContext, "catalog" | "scope" | "today" | "signal" | "noteChunksRead"> & {
  /** Those of the team that was in force when the catalog was last read. Without a gateway, the settings have them. */
  synonyms?(): SynonymGroups;
};

export interface SearchParts {
  store: ChunkStore;
  encoders: Encoders;
  settings: KnowledgeSettings;
  stocktaking?: Stocktaking;
}

/** The store and the encoders, as one search uses them. A stage that fails is left out, and noted in `problems`. */
export class Stages {
  readonly problems = new Set<string>();
  /** False until a query has been embedded. */
  isHybrid = false;
  private readonly stop: AbortSignal;
  private readonly prefixes: string[];

  constructor(
    private readonly parts: SearchParts,
    private readonly request: DocumentFilter & { asOf: string; context?: Record<string, string> },
    private readonly ctx: ReaderContext,
    readonly synonyms: Synonyms,
  ) {
    const { timeBudget, queryPrefixes } = parts.settings;
    this.stop = timeBudget ? AbortSignal.any([ctx.signal, AbortSignal.timeout(timeBudget)]) : ctx.signal;
    this.prefixes = Object.entries(queryPrefixes).flatMap(([key, byValue]) =>
      Object.entries(byValue).flatMap(([value, prefix]) => (request.context?.[key] === value ? prefix : [])),
    );
  }

  /** The first stage. `also` are more words for the keyword search alone. */
  async hits(
    view: CatalogView,
    text: string,
    also = "",
    filter: DocumentFilter = this.request,
  ): Promise<WeightedHit[]> {
    const { encoders, settings } = this.parts;
    const query = this.prefixed(text);
    await this.noteMissing(view);
    let dense: StoreQuery["dense"];
    try {
      dense = encoders.embedder && { model: encoders.embedder.id, vector: await encoders.embedder.embedQuery(query) };
    } catch (error) {
      this.problems.add(`This search ran on keywords, because the query could not be embedded: ${messageOf(error)}.`);
    }
    if (dense && !this.isHybrid) this.noteOtherModels(view, dense.model);
    this.isHybrid ||= dense !== undefined;
    const terms = queryVector(settings.bm25 || !dense ? `${query} ${also}` : "");
    return this.found(view, { terms, dense }, filter);
  }

  /** By keywords alone, which needs no model. */
  keywordHits(view: CatalogView, text: string): Promise<WeightedHit[]> {
    return this.found(view, { terms: queryVector(text) }, this.request);
  }

  /** Fewer than were asked for, when reranking fails or runs out of time. */
  async logits(text: string, passages: HeadedText[]): Promise<number[]> {
    const { reranker } = this.parts.encoders;
    if (!reranker || passages.length === 0) return [];
    try {
      const logits = await reranker.score(this.prefixed(text), passages, this.stop);
      if (logits.length < passages.length) this.problems.add("The time budget cut reranking short.");
      return logits;
    } catch (error) {
      this.problems.add(`Reranking failed, so the first-stage order stands: ${messageOf(error)}.`);
      return [];
    }
  }

  private found(
    view: CatalogView,
    query: Pick<StoreQuery, "terms" | "dense">,
    filter: DocumentFilter,
  ): Promise<WeightedHit[]> {
    const readable = this.ctx.scope.knowledge.read;
    return firstStage(this.parts.store, view, { ...query, readable, filter, asOf: this.request.asOf });
  }

  private prefixed(text: string): string {
    return [...this.prefixes, simplified(text)].join(" ");
  }

  private async noteMissing(view: CatalogView): Promise<void> {
    const editions = (await this.parts.stocktaking?.missingEditions(this.ctx.catalog)) ?? [];
    const paths = [...editions].flatMap((edition) => view.byEdition.get(edition)?.entry.path ?? []);
    const count = paths.filter((path) => isWithinAny(path, this.ctx.scope.knowledge.read)).length;
    if (count === 0) return;
    const documents = count === 1 ? "1 document is" : `${count} documents are`;
    this.problems.add(
      `${documents} not in the store yet, and cannot be found. The patrol fills it, as does "bureau reindex".`,
    );
  }

  private noteOtherModels(view: CatalogView, model: string): void {
    let count = 0;
    for (const { entry } of view.byEdition.values()) {
      if (entry.model !== model && isWithinAny(entry.path, this.ctx.scope.knowledge.read)) count++;
    }
    if (count === 0) return;
    const documents = count === 1 ? "1 document was" : `${count} documents were`;
    this.problems.add(
      `${documents} indexed with another model or none, so only keywords find them. Run "bureau reindex".`,
    );
  }
}
