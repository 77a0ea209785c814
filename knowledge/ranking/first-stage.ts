import type { DocumentFilter } from "../../contracts/knowledge/search.js";
import type { ChunkStore, Hit, StoreFilter, StoreQuery } from "../../contracts/knowledge/store.js";
import type { KnownDocument } from "../catalog/known-document.js";
import { matchesFilter, weightOf } from "../catalog/standing.js";
import type { CatalogView } from "../catalog/view.js";
import { hybridScores } from "./fusion.js";

export const CANDIDATES = 50;
const STORE_TRIES = 4;
const DEMOTED_BELOW = 0.8;
/** One place in this many goes to the best match whatever its weight, so that an expired rule is found and labelled. */
const UNWEIGHTED_EVERY = 4;
/** An answer in the other language shares no word with the query, so the best few by meaning are always reranked. */
const BY_MEANING = { count: 3, afterPlace: 10 };

export interface WeightedHit extends Hit {
  document: KnownDocument;
  hybrid: number;
  weight: number;
}

interface FirstStageQuery extends Pick<StoreQuery, "terms" | "dense"> {
  readable: readonly string[];
  filter: DocumentFilter;
  asOf: string;
}

function editionsWhere(view: CatalogView, test: (document: KnownDocument) => boolean): string[] {
  return [...view.byEdition].filter(([, document]) => test(document)).map(([edition]) => edition);
}

function storeFilterOf(view: CatalogView, { readable, filter, asOf }: FirstStageQuery): StoreFilter {
  if (!(filter.folder || filter.regions || filter.years || filter.status))
    return { folders: readable, except: view.hidden };
  return { folders: readable, only: editionsWhere(view, (document) => matchesFilter(document, filter, asOf)) };
}

/** Chunks that are still being written, or not yet swept, must not take the places of visible ones. */
async function visibleHits(store: ChunkStore, view: CatalogView, query: StoreQuery): Promise<Hit[]> {
  let { filter } = query;
  for (let attempt = 1; ; attempt++) {
    const hits = await store.search({ ...query, filter });
    const unseen = new Set(hits.map(({ chunk }) => chunk.edition).filter((edition) => !view.byEdition.has(edition)));
    // The store has been held to the scope by each chunk's path, and only the catalog knows whose chunk it is.
    if (unseen.size === 0 || attempt === STORE_TRIES)
      return hits.filter(({ chunk }) => view.byEdition.get(chunk.edition)?.entry.path === chunk.path);
    filter = { ...filter, except: [...(filter.except ?? []), ...unseen] };
  }
}

/** Highest first. Ties go by place in the knowledge base, so both stores give one order. */
export function ranked<Item extends Hit>(items: readonly Item[], score: (item: Item) => number): Item[] {
  const byPlace = ({ chunk: left }: Item, { chunk: right }: Item): number =>
    left.path === right.path ? left.ordinal - right.ordinal : left.path < right.path ? -1 : 1;
  return items.toSorted((left, right) => score(right) - score(left) || byPlace(left, right));
}

export function byMeaning(candidates: readonly WeightedHit[]): WeightedHit[] {
  const embedded = candidates.filter(({ dense }) => dense !== null);
  return ranked(embedded, ({ dense, weight }) => (dense as number) * weight).slice(0, BY_MEANING.count);
}

/** Every hit of both lists, in the order in which they deserve the reranker's time. */
export async function firstStage(store: ChunkStore, view: CatalogView, query: FirstStageQuery): Promise<WeightedHit[]> {
  const { terms, dense, asOf } = query;
  const filter = storeFilterOf(view, query);
  const documentOf = ({ chunk }: Hit): KnownDocument => view.byEdition.get(chunk.edition) as KnownDocument;
  const isDemoted = (document: KnownDocument): boolean => weightOf(document, asOf) < DEMOTED_BELOW;

  let hits = await visibleHits(store, view, { terms, dense, filter, limit: CANDIDATES });
  const demoted = hits.filter((hit) => isDemoted(documentOf(hit)));
  if (demoted.length >= CANDIDATES / 2) {
    // Years of expired editions can fill both lists, and hide the one in force.
    const except = [...(filter.except ?? []), ...editionsWhere(view, isDemoted)];
    hits = [
      ...demoted,
      ...(await visibleHits(store, view, { terms, dense, filter: { ...filter, except }, limit: CANDIDATES })),
    ];
  }

  const scores = hybridScores(hits, terms.indices.length);
  const candidates = hits.map((hit, at): WeightedHit => {
    const document = documentOf(hit);
    return { ...hit, document, hybrid: scores[at] as number, weight: weightOf(document, asOf) };
  });
  const unweighted = ranked(candidates, ({ hybrid }) => hybrid);
  const order = new Set<WeightedHit>();
  for (const [at, candidate] of ranked(candidates, ({ hybrid, weight }) => hybrid * weight).entries()) {
    order.add(candidate);
    if (at % UNWEIGHTED_EVERY === 0) order.add(unweighted[at / UNWEIGHTED_EVERY] as WeightedHit);
    if (at === BY_MEANING.afterPlace) for (const best of byMeaning(candidates)) order.add(best);
  }
  return [...order];
}
