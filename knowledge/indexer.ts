import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { codedError, isBureauError, parseOrRefuse } from "../contracts/errors/errors.js";
import type { CatalogEntry } from "../contracts/knowledge/catalog.js";
import { type Chunk, ParsedDocument, type Warning } from "../contracts/knowledge/document.js";
import type { knowledgeDelete, knowledgeIndex, knowledgeUpdate } from "../contracts/knowledge/index-skills.js";
import { type MaskingRule, type NameRule, nameRulesOf } from "../contracts/knowledge/masking.js";
import type { ChunkStore } from "../contracts/knowledge/store.js";
import type { BuiltinContext } from "../contracts/team/builtin.js";
import { canonicalPath, isWithinAny } from "../contracts/values/paths.js";
import { publicPath, publicSource, publicText } from "../ingest/masking/paths.js";
import {
  type IndexRequest,
  indexedEntry,
  retired,
  tombstoneOf,
  type UpdateRequest,
  updatedEntry,
} from "./catalog/changes.js";
import { shiftsBetween } from "./catalog/rereadings.js";
import { fileTestOf, type Precedent, precedentOf, rulingOf } from "./catalog/rulings.js";
import { datesOf } from "./catalog/standing.js";
import { movedTo, renamed, unmaskedTwinsOf } from "./catalog/unmasked.js";
import { correctedValidity, titleOf } from "./catalog/validity.js";
import { wordingsOf } from "./catalog/wordings.js";
import { digest } from "./chunks/digest.js";
import { type Correcting, correctionsAfter, correctionsAfterEdit, lapsedLinkWarnings } from "./corrections.js";
import { writeEdition } from "./edition.js";
import type { Encoders } from "./encoders/types.js";
import { pinnedAnswerFor, pinnedDocument, pinnedEntry } from "./pinned/indexing.js";
import { TreeCache } from "./tree/tree-cache.js";

export type IndexerContext = Pick<
  BuiltinContext,
  "catalog" | "scope" | "today" | "signal" | "client" | "progress" | "readBlob"
>;
type IndexOutput = z.output<typeof knowledgeIndex.output>;

/** Raise it when terms or windows change, so that ingesting again rebuilds each document. */
export const INDEX_FORMAT = 2;
const COMMIT_TRIES = 20;

export function versionOf(
  { path, original, parsed }: Pick<CatalogEntry, "path" | "original" | "parsed">,
  model: string | null,
): string {
  return digest([INDEX_FORMAT, path, original.$blob, parsed.$blob, model]);
}

function checkReplaceable(current: CatalogEntry | undefined, { path, original, replaces }: IndexRequest): void {
  const held = current?.state === "deleted" ? undefined : current?.original.$blob;
  if (replaces && held !== replaces && held !== original.$blob)
    throw codedError("DOCUMENT_CHANGED", `${path} was replaced or deleted meanwhile`);
}

function writablePath(path: string, ctx: IndexerContext): string {
  const canonical = canonicalPath(path);
  if (canonical === "/") throw codedError("INVALID_INPUT", "path: name a document, not the root folder");
  if (isWithinAny(path, ctx.scope.knowledge.write)) return canonical;
  throw codedError("OUT_OF_SCOPE", `${path} is outside the folders that this call may write`);
}

function readParsed(bytes: Uint8Array): ParsedDocument {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw codedError("INVALID_INPUT", "parsed: the blob is not JSON");
  }
  return parseOrRefuse(ParsedDocument, value, "INVALID_INPUT", "The parsed document");
}

function statusOf(earlier: CatalogEntry | undefined, entry: CatalogEntry): IndexOutput["status"] {
  if (entry.state === "awaiting_confirmation") return "awaiting_confirmation";
  if (!earlier || earlier.state === "deleted") return "added";
  const provenance = { source: null, synced: null, reading: null, textDigest: null, treeDigest: null, wordings: null };
  return isDeepStrictEqual({ ...earlier, ...provenance }, { ...entry, ...provenance }) ? "unchanged" : "updated";
}

function warningsOf(earlier: CatalogEntry | undefined, entry: CatalogEntry, precedent?: Precedent): Warning[] {
  const warnings: Warning[] = [];
  if (entry.state === "deprecated" || entry.state === "quarantined") {
    const cause = precedent?.state === entry.state && precedent.path !== entry.path ? ` (as ${precedent.path})` : "";
    warnings.push({
      code: "NOT_SEARCHABLE",
      message: `It is ${entry.state}${cause}, and stays out of search until it is restored`,
    });
  }
  if (earlier?.state === "active" && !entry.admitted) {
    warnings.push({
      code: "NOT_SEARCHABLE",
      message: "It replaces a searchable version, and needs confirmation first",
    });
  }
  const linksIn = (each?: CatalogEntry): number => each?.corrections.links?.length ?? 0;
  const dropped = Object.keys(earlier?.corrections ?? {}).filter((field) =>
    field === "links" ? linksIn(entry) < linksIn(earlier) : !(field in entry.corrections),
  );
  if (dropped.length > 0 && earlier?.state !== "deleted") {
    warnings.push({
      code: "CORRECTION_DROPPED",
      message: `A person corrected ${dropped.join(" and ")} in an earlier version. Correct this one too if that still holds`,
    });
  }
  return warnings;
}

async function standingFor({ catalog, scope }: IndexerContext): Promise<Pick<Correcting, "live" | "scope">> {
  const live = [...(await catalog.entries()).values()].flatMap(({ entry }) => (entry.state === "deleted" ? [] : entry));
  return { live, scope: scope.knowledge };
}

/** The only writer of chunks and of the catalog. Every method is safe to repeat and to race. */
export class Indexer {
  private readonly nameRules: NameRule[];

  constructor(
    private readonly store: ChunkStore,
    private readonly encoders: Encoders,
    private readonly masking: readonly MaskingRule[] = [],
    private readonly allowedContacts: string[] = [],
  ) {
    this.nameRules = nameRulesOf(masking);
  }

  async index(input: IndexRequest, ctx: IndexerContext): Promise<IndexOutput> {
    // A team's own workflow or skill may give a name that no gateway has masked.
    const path = writablePath(await publicPath(input.path, this.nameRules), ctx);
    const request = { ...input, path, source: input.source && (await publicSource(input.source, this.nameRules)) };
    const twins = await unmaskedTwinsOf(path, await ctx.catalog.entries(), this.nameRules);
    const unmasked = twins.find(({ state }) => state !== "deleted");
    const read = readParsed(await ctx.readBlob(request.parsed));
    const wordings = await wordingsOf(read);
    const isSameFile = fileTestOf(request.original, wordings, read);
    let document = read;
    let precedent: Precedent | undefined;
    const { earlier, entry } = await this.change(request.path, ctx, async (here, revision) => {
      // A document that was stored under the clear name moves here, with what people decided about it.
      const current =
        unmasked && (!here || here.state === "deleted") ? await movedTo(path, unmasked, here, this.nameRules) : here;
      checkReplaceable(current, request);
      const pinnedAnswer = pinnedAnswerFor(current, request, read, ctx.client.onBehalfOf ?? ctx.client.name, ctx.today);
      document = pinnedAnswer ? pinnedDocument(read, pinnedAnswer) : read;
      const isHeldHere = current && current.state !== "deleted" && isSameFile(current);
      precedent =
        isHeldHere || pinnedAnswer
          ? undefined
          : precedentOf(await ctx.catalog.entries(), isSameFile, ctx.scope.knowledge.write);
      const ruling = precedent ?? (current && isSameFile(current) ? rulingOf(current) : undefined);
      const corrections = ruling ? { ...ruling.corrections } : correctionsAfterEdit(current, document);
      // The rules may have changed since the title was given.
      if (corrections.title)
        corrections.title = { ...corrections.title, value: await this.mask(corrections.title.value) };
      const titled = { ...document, title: titleOf({ ...document, corrections }) };
      const written = await this.ensureChunks(request, titled, here, revision, ctx);
      const indexed = indexedEntry(
        current,
        request,
        document,
        { ...written, wordings },
        ctx.today,
        corrections,
        precedent,
      );
      const next = pinnedAnswer ? pinnedEntry(indexed, pinnedAnswer, current) : indexed;
      return current ? this.keepCitable(current, next, document, request, ctx) : next;
    });
    for (const twin of twins) await this.vacate(twin.path, entry, ctx);
    const lapsed = earlier ? lapsedLinkWarnings(earlier, entry, document.chunks, await standingFor(ctx)) : [];
    const warnings = [...document.warnings, ...warningsOf(unmasked ?? earlier, entry, precedent), ...lapsed];
    return {
      path: entry.path,
      status: statusOf(unmasked ?? earlier, entry),
      version: entry.version,
      chunks: entry.chunks,
      warnings,
    };
  }

  async update(request: UpdateRequest, ctx: IndexerContext): Promise<z.output<typeof knowledgeUpdate.output>> {
    const path = writablePath(request.path, ctx);
    const { entry } = await this.change(path, ctx, async (current, revision) => {
      if (!current || current.state === "deleted")
        throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}`);
      const updated = updatedEntry(current, request);
      if (request.action !== "correct") return updated;
      const stamp = { by: ctx.client.onBehalfOf ?? ctx.client.name, on: ctx.today, reason: request.reason ?? null };
      const parts = {
        ...(await standingFor(ctx)),
        stamp,
        trees: new TreeCache(this.store),
        mask: (text: string) => this.mask(text),
      };
      const corrected = { ...updated, corrections: await correctionsAfter(current, request, parts) };
      return titleOf(corrected) === titleOf(current) ? corrected : this.retitled(corrected, revision, parts.trees, ctx);
    });
    return {
      path,
      version: entry.version,
      state: entry.state,
      trust: entry.trust,
      dates: datesOf(correctedValidity(entry)),
      title: titleOf(entry),
      region: correctedValidity(entry).region,
      links: entry.corrections.links?.length,
    };
  }

  async delete(request: { path: string }, ctx: IndexerContext): Promise<z.output<typeof knowledgeDelete.output>> {
    const path = writablePath(request.path, ctx);
    if (!(await ctx.catalog.entries()).has(path)) return { path, status: "absent" };
    // A tombstone answers "deleted" again, so a retry reports what the first try did.
    const { entry } = await this.change(path, ctx, async (current) => {
      if (!current) throw codedError("CATALOG_BUSY", "The document was renamed meanwhile");
      return current.state === "deleted" ? current : tombstoneOf(current, ctx.today);
    });
    if (entry.erased) await this.store.scrub(!entry.unscrubbed);
    return { path, status: "deleted" };
  }

  private mask(text: string): Promise<string> {
    return publicText(text, this.masking, this.allowedContacts);
  }

  /** Each chunk is indexed under its document's title, so all are written again. Their ids still lead to them. */
  private async retitled(
    entry: CatalogEntry,
    basedOn: number,
    trees: TreeCache,
    ctx: IndexerContext,
  ): Promise<CatalogEntry> {
    const { chunks } = await trees.treeOf(entry);
    const written = await this.writeChunks(entry, { title: titleOf(entry), chunks }, basedOn, ctx);
    const history = written.version === entry.version ? entry.history : [...entry.history, retired(entry, ctx.today)];
    return { ...entry, ...written, history };
  }

  /** Notes where a file's chunks have gone when it is read again, so that their ids still lead to their words. */
  private async keepCitable(
    earlier: CatalogEntry,
    next: CatalogEntry,
    { chunks }: ParsedDocument,
    { parsedBefore }: IndexRequest,
    ctx: IndexerContext,
  ): Promise<CatalogEntry> {
    const retired = next.history.at(-1);
    const isReread = earlier.original.$blob === next.original.$blob && earlier.parsed.$blob !== next.parsed.$blob;
    if (!retired || !isReread || earlier.state === "deleted") return next;
    // Damaged chunks or text are a reason to read a file again, and must not stop it.
    const none = (error: unknown): never[] => {
      if (isBureauError(error) && error.retryable) throw error;
      return [];
    };
    const texts = Array.from({ length: earlier.chunks }, () => ({ text: "" }));
    const stored = await this.store.get(earlier.edition, [...texts.keys()]).catch(none);
    for (const { ordinal, text } of stored) if (texts[ordinal] && typeof text === "string") texts[ordinal] = { text };
    // As after a restore, which starts with no index.
    if (stored.length < texts.length && parsedBefore?.$blob === earlier.parsed.$blob) {
      const read = ctx.readBlob(parsedBefore).then((bytes) => readParsed(bytes).chunks);
      Object.assign(texts, await read.catch(none));
    }
    return { ...next, history: next.history.with(-1, { ...retired, shifts: shiftsBetween(texts, chunks) }) };
  }

  /** Deletes what is stored under a clear name, and then takes that name off its tombstone. */
  private async vacate(path: string, successor: CatalogEntry, ctx: IndexerContext): Promise<void> {
    for (let attempt = 0; attempt < COMMIT_TRIES; attempt++) {
      await this.delete({ path }, ctx);
      const { entry, revision = 0 } = (await ctx.catalog.entries()).get(path) ?? {};
      if (!entry) return;
      if (entry.state === "deleted" && (await ctx.catalog.commit(renamed(entry, revision, successor), revision)))
        return;
    }
    throw codedError("CATALOG_BUSY", `Others kept changing ${successor.path}`);
  }

  /** Commits by compare-and-set, then removes the chunks that the path can no longer come to use. */
  private async change(
    path: string,
    { catalog }: IndexerContext,
    next: (current: CatalogEntry | undefined, revision: number) => Promise<CatalogEntry>,
  ): Promise<{ earlier: CatalogEntry | undefined; entry: CatalogEntry }> {
    for (let attempt = 0; attempt < COMMIT_TRIES; attempt++) {
      const { entry: earlier, revision = 0 } = (await catalog.entries()).get(path) ?? {};
      const entry = await next(earlier, revision);
      const isSame = isDeepStrictEqual(earlier, entry);
      if (!isSame && !(await catalog.commit(entry, revision))) continue;
      await this.store.sweep(
        path,
        isSame ? revision : revision + 1,
        entry.state === "deleted" ? undefined : entry.edition,
      );
      return { earlier, entry };
    }
    throw codedError("CATALOG_BUSY", `Others kept changing ${path}`);
  }

  private async ensureChunks(
    { path, original, parsed, rebuild }: IndexRequest,
    { title, chunks }: ParsedDocument,
    current: CatalogEntry | undefined,
    basedOn: number,
    ctx: IndexerContext,
  ): Promise<Pick<CatalogEntry, "version" | "edition" | "model" | "indexBytes">> {
    const versionWith = (model: string | null): string => versionOf({ path, original, parsed }, model);
    if (current && current.state !== "deleted" && !rebuild) {
      const { version, edition, model, indexBytes } = current;
      // Running on keywords for a while is no reason to throw vectors away.
      const isSame = version === versionWith(this.encoders.embedder?.id ?? model) && title === titleOf(current);
      if (isSame && (await this.store.count(edition, model)) === chunks.length)
        return { version, edition, model, indexBytes };
    }
    return this.writeChunks({ path, original, parsed }, { title, chunks }, basedOn, ctx);
  }

  private async writeChunks(
    file: Pick<CatalogEntry, "path" | "original" | "parsed">,
    { title, chunks }: { title: string; chunks: readonly Chunk[] },
    basedOn: number,
    ctx: IndexerContext,
  ): Promise<Pick<CatalogEntry, "version" | "edition" | "model" | "indexBytes">> {
    const { path } = file;
    await this.encoders.load();
    const { embedder } = this.encoders;
    const model = embedder?.id ?? null;
    const version = versionOf(file, model);
    // Two writers that race with different titles must not share an edition.
    const edition = digest([version, basedOn, title]);
    const indexBytes = await writeEdition(this.store, embedder, { path, edition, basedOn, title, chunks }, (done) => {
      ctx.signal.throwIfAborted();
      if (done > 0) ctx.progress(`Indexed ${done} of ${chunks.length} chunks`, done / chunks.length);
    });
    return { version, edition, model, indexBytes };
  }
}
