import type { z } from "zod";
import { codedError } from "../contracts/errors/errors.js";
import type { knowledgeMatch } from "../contracts/knowledge/match-skill.js";
import type { DocumentRecord, SourcedChunk } from "../contracts/knowledge/records.js";
import {
  type knowledgeGet,
  type knowledgeList,
  knowledgeSearch,
  type SearchOutput,
} from "../contracts/knowledge/search.js";
import type { SearchTrace, WhyInput } from "../contracts/knowledge/why.js";
import { shared } from "../contracts/skills/scope.js";
import { getOrInsert } from "../contracts/values/collections.js";
import { canonicalPath, isWithin, isWithinAny } from "../contracts/values/paths.js";
import type { Retrieval } from "./answer/retrieve/retrieve.js";
import { Expected } from "./answer/why/expected.js";
import { rowsIn, traceOf } from "./answer/why/trace.js";
import type { KnownDocument } from "./catalog/known-document.js";
import { ordinalNow } from "./catalog/rereadings.js";
import { factsOf, matchesFilter } from "./catalog/standing.js";
import { type CatalogView, readSteadily, viewOf } from "./catalog/view.js";
import { chunkIdOf, parseChunkId, sourced } from "./chunks/chunk.js";
import { Links } from "./links/links.js";
import { chunkChanges, knownChanges, nodeChanges, noticeChunksIn } from "./links/reports.js";
import type { Change } from "./links/types.js";
import { pinnedAnswersTo } from "./pinned/answers.js";
import type { ReaderContext, SearchParts } from "./ranking/stages.js";
import { Search, type SearchRequest } from "./search.js";
import { synonymsOf } from "./terms/synonyms.js";
import { treeCacheOf } from "./tree/tree-cache.js";

/** Who asks, about which day, and the catalog as it then stood. */
interface Asking {
  view: CatalogView;
  asOf: string;
  ctx: ReaderContext;
}

type GetRequest = z.output<typeof knowledgeGet.input>;
type GetOutput = z.output<typeof knowledgeGet.output>;

function mayManage({ entry }: KnownDocument, { scope }: ReaderContext): boolean {
  return isWithinAny(entry.path, scope.knowledge.write);
}

function maySee(document: KnownDocument, ctx: ReaderContext): boolean {
  const { path, state } = document.entry;
  return isWithinAny(path, ctx.scope.knowledge.read) && (state === "active" || mayManage(document, ctx));
}

/** Reads the knowledge base, always within the caller's scope. */
export class Librarian {
  constructor(private readonly parts: SearchParts) {}

  search(request: SearchRequest, ctx: ReaderContext): Promise<SearchOutput> {
    return new Search(this.parts, request, ctx).run();
  }

  /** The search of `ask`, with an account of it. */
  async trace({ question, asOf, earlier, expect, within }: WhyInput, caller: ReaderContext): Promise<SearchTrace> {
    const { catalog, scope, today, signal, synonyms } = caller;
    const read = shared(scope.knowledge.read, within?.map(canonicalPath) ?? ["/"], isWithin);
    const narrowed = { ...scope, knowledge: { ...scope.knowledge, read } };
    const noteChunksRead: ReaderContext["noteChunksRead"] = (chunkIds) => caller.noteChunksRead(chunkIds);
    const ctx = { catalog, scope: narrowed, today, signal, synonyms, noteChunksRead };
    const request = knowledgeSearch.input.parse({ query: question, asOf, earlier, passages: true });
    const search = new Search(this.parts, request, ctx);
    const output = await search.run();
    const retrieval = search.retrieval as Retrieval;
    const visible = [...retrieval.view.byPath.values()].filter((document) => maySee(document, ctx));
    const trace = traceOf(output, retrieval, expect && (await Expected.among(visible, expect, this.parts.store)));
    noteChunksRead([...new Set(rowsIn(trace.parts).flatMap(({ chunkId }) => chunkId ?? []))]);
    return trace;
  }

  /** As a search would find them, without the search. */
  async match(
    { questions, within }: z.output<typeof knowledgeMatch.input>,
    ctx: ReaderContext,
  ): Promise<z.output<typeof knowledgeMatch.output>> {
    const { settings, encoders: models, store } = this.parts;
    await models.load();
    const synonyms = synonymsOf(ctx.synonyms?.() ?? settings.synonyms);
    const readable = shared(ctx.scope.knowledge.read, within?.map(canonicalPath) ?? ["/"], isWithin);
    return readSteadily(ctx.catalog, async (view) => {
      const trees = treeCacheOf(store);
      const library = { trees, asOf: ctx.today, links: new Links(trees, view, readable, ctx.today) };
      const search = { view, library, readable, synonyms, models, stages: { problems: new Set<string>() } };
      const paths: Array<string | null> = [];
      for (const query of questions) {
        ctx.signal.throwIfAborted();
        const given = await pinnedAnswersTo({ ...search, request: { query } });
        paths.push((given.every(Boolean) && given[0]?.candidate.pinnedAnswer?.source) || null);
      }
      return { paths };
    });
  }

  async get(request: GetRequest, ctx: ReaderContext): Promise<GetOutput> {
    const { chunkIds, path, asOf = ctx.today } = request;
    if (!chunkIds === !path) throw codedError("INVALID_INPUT", "Give either chunkIds or path");
    const output = await readSteadily(ctx.catalog, (view) =>
      path
        ? this.byPath(canonicalPath(path), request, { view, asOf, ctx })
        : this.byIds(chunkIds ?? [], { view, asOf, ctx }),
    );
    const chunksRead = output.chunks.flatMap(({ chunkId, changes }) => [chunkId, ...noticeChunksIn(changes)]);
    ctx.noteChunksRead([...new Set([...chunksRead, ...noticeChunksIn(output.changes)])]);
    return output;
  }

  async list(
    request: z.output<typeof knowledgeList.input>,
    ctx: ReaderContext,
  ): Promise<z.output<typeof knowledgeList.output>> {
    const { states, asOf = ctx.today } = request;
    const documents = [...(await viewOf(ctx.catalog)).byPath.values()]
      .filter((document) => states.includes(document.entry.state) && maySee(document, ctx))
      .filter((document) => matchesFilter(document, request, asOf))
      .map((document) => this.recordOf(document, asOf, ctx))
      .sort((left, right) => (left.source < right.source ? -1 : 1));
    return { documents, asOf };
  }

  private async byIds(chunkIds: string[], asking: Asking): Promise<GetOutput> {
    const { view, ctx } = asking;
    const wanted = new Map<KnownDocument, number[]>();
    const idsNow = new Map<string, string>();
    for (const { version, ordinal } of chunkIds.flatMap((chunkId) => parseChunkId(chunkId) ?? [])) {
      const document = view.byVersion.get(version);
      const place = document && maySee(document, ctx) ? ordinalNow(document.entry, version, ordinal) : undefined;
      if (!document || place === undefined) continue;
      getOrInsert(wanted, document, () => []).push(place);
      idsNow.set(chunkIdOf(version, ordinal), chunkIdOf(document.entry.version, place));
    }
    const read = await Promise.all([...wanted].map(([document, ordinals]) => this.read(document, ordinals, asking)));
    const current = new Map(read.flatMap(({ chunks }) => chunks).map((chunk) => [chunk.chunkId, chunk]));
    const now = (chunkId: string): SourcedChunk | undefined => current.get(idsNow.get(chunkId) ?? "");
    const chunks = chunkIds.flatMap((chunkId) => [now(chunkId) ?? []].flat().map((chunk) => ({ ...chunk, chunkId })));
    return { chunks, missing: chunkIds.filter((chunkId) => !now(chunkId)), document: null, history: [] };
  }

  private async byPath(path: string, { offset, limit }: GetRequest, asking: Asking): Promise<GetOutput> {
    const { view, asOf, ctx } = asking;
    const document = view.byPath.get(path);
    if (!document || !maySee(document, ctx)) throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}`);
    const ordinals = Array.from({ length: Math.min(limit, document.entry.chunks - offset) }, (_, at) => offset + at);
    // The originals are unmasked, so their references stay out of every output.
    const earlier = mayManage(document, ctx) ? document.entry.history : [];
    const history = earlier.map(({ version, parsed, indexedOn, replacedOn }) => ({
      version,
      parsed,
      indexedOn,
      replacedOn,
    }));
    const { chunks, changes, labels } = await this.read(document, ordinals, asking);
    const record = { ...this.recordOf(document, asOf, ctx), labels };
    return { chunks, missing: [], document: record, changes: nodeChanges(changes), history };
  }

  private async read(
    document: KnownDocument,
    ordinals: number[],
    { view, asOf, ctx }: Asking,
  ): Promise<{ chunks: SourcedChunk[]; changes: Change[]; labels: string[] }> {
    const readable = ctx.scope.knowledge.read;
    const changes = await knownChanges(new Links(treeCacheOf(this.parts.store), view, readable, asOf), document);
    const isAmended = changes.some(({ state }) => state === "in_force");
    const facts = factsOf(document, asOf, readable, isAmended);
    const chunks = (await this.parts.store.get(document.entry.edition, ordinals)).map((chunk) => {
      const own = chunkChanges(changes, chunk);
      return { ...sourced(chunk, facts), nodes: chunk.nodes, ...(own.length > 0 && { changes: own }) };
    });
    return { chunks, changes, labels: facts.labels };
  }

  private recordOf(document: KnownDocument, asOf: string, ctx: ReaderContext): DocumentRecord {
    const facts = factsOf(document, asOf, ctx.scope.knowledge.read);
    const { state, origin, requiredRoles, chunks, model } = document.entry;
    const { lastValidDay, ...evidence } = document.validity.evidence;
    // A repeal's evidence is a quotation from another document, which may be out of scope.
    const isWithheld = lastValidDay && lastValidDay === document.repeal?.evidence && !facts.repealedBy;
    const validity = isWithheld
      ? {
          ...document.validity,
          evidence: { ...evidence, lastValidDay: { ...lastValidDay, quote: "Repealed by another document" } },
        }
      : document.validity;
    const mode = model && model === this.parts.encoders.embedder?.id ? "hybrid" : "keywords";
    return { ...facts, state, validity, origin, requiredRoles, chunks, mode };
  }
}
