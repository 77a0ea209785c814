import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { codedError } from "../contracts/errors/errors.js";
import type { CatalogEntry } from "../contracts/knowledge/catalog.js";
import type { knowledgeDelete, knowledgeUpdate } from "../contracts/knowledge/index-skills.js";
import { type MaskingRule, type NameRule, nameRulesOf } from "../contracts/knowledge/masking.js";
import type { ChunkStore } from "../contracts/knowledge/store.js";
import type { BuiltinContext } from "../contracts/team/builtin.js";
import { canonicalPath, isWithinAny } from "../contracts/values/paths.js";
import { publicPath, publicSource, publicText } from "../ingest/masking/paths.js";
import { type IndexRequest, indexedEntry, tombstoneOf, type UpdateRequest, updatedEntry } from "./catalog/changes.js";
import { fileTestOf, type Precedent, precedentOf, rulingOf } from "./catalog/rulings.js";
import { datesOf } from "./catalog/standing.js";
import { movedTo, renamed, unmaskedTwinsOf } from "./catalog/unmasked.js";
import { correctedValidity, titleOf } from "./catalog/validity.js";
import { wordingsOf } from "./catalog/wordings.js";
import { type Correcting, correctionsAfter, correctionsAfterEdit, lapsedLinkWarnings } from "./corrections.js";
import type { Encoders } from "./encoders/types.js";
import { type IndexOutput, statusOf, warningsOf } from "./index-outcome.js";
import { pinnedAnswerFor, pinnedDocument, pinnedEntry } from "./pinned/indexing.js";
import { TreeCache } from "./tree/tree-cache.js";
import { readParsed, Versions } from "./versions.js";

export type IndexerContext = Pick<
  BuiltinContext,
  "catalog" | "scope" | "today" | "signal" | "client" | "progress" | "readBlob"
>;

const COMMIT_TRIES = 20;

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

async function standingFor({ catalog, scope }: IndexerContext): Promise<Pick<Correcting, "live" | "scope">> {
  const live = [...(await catalog.entries()).values()].flatMap(({ entry }) => (entry.state === "deleted" ? [] : entry));
  return { live, scope: scope.knowledge };
}

/** The only writer of chunks and of the catalog. Every method is safe to repeat and to race. */
export class Indexer {
  private readonly nameRules: NameRule[];
  private readonly versions: Versions;

  constructor(
    private readonly store: ChunkStore,
    encoders: Encoders,
    private readonly masking: readonly MaskingRule[] = [],
    private readonly allowedContacts: string[] = [],
  ) {
    this.nameRules = nameRulesOf(masking);
    this.versions = new Versions(store, encoders);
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
      const written = await this.versions.ensure(request, titled, here, revision, ctx);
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
      return current ? this.versions.keepCitable(current, next, document, request, ctx) : next;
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
      return titleOf(corrected) === titleOf(current)
        ? corrected
        : this.versions.retitled(corrected, revision, parts.trees, ctx);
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
}
