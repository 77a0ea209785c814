import { z } from "zod";
import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import { type CatalogEntry, Trust } from "../../../contracts/knowledge/catalog.js";
import { knowledgeIndex } from "../../../contracts/knowledge/index-skills.js";
import { canonicalPath, isWithin, isWithinAny, KnowledgePath } from "../../../contracts/values/paths.js";
import { BlobRef } from "../../../contracts/values/primitives.js";
import { Flag } from "../../../contracts/values/query.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import { limitsOf } from "../../../engine/permissions/scope.js";
import { coveringEntry } from "../../../engine/registry.js";
import { runView } from "../../../engine/run/views.js";
import { type Call, operation } from "../../operations/call.js";
import { viewingOf } from "../../operations/visible-runs.js";
import { callSkill, startRun } from "../../runtime/system-runs.js";
import { pinsOf } from "./patrol/observer.js";
import { surveyOf } from "./survey.js";

const FILES_MAX = 10_000;
const ADOPT_WAIT_MS = 240_000;

const Path = KnowledgePath.transform(canonicalPath);
const Offered = z.strictObject({ path: Path, sha256: BlobRef.shape.$blob });

/** The first of the workflows that the caller is granted. */
function grantedOf({ caller, services }: Call, ...workflows: string[]): string {
  if (!services.patrol.hasKnowledge) throw codedError("KNOWLEDGE_NOT_FOUND", "This team has no knowledge base.");
  const { calls } = caller.grants;
  const granted = workflows.find((workflow) => coveringEntry(calls, workflow));
  if (granted) return granted;
  const message = `role ${caller.role} must be granted ${workflows.join(" or ")}`;
  throw BureauError.from(denial(`roles.${caller.role}.calls`, message, { calls }));
}

/** The documents under a folder that the caller may write. */
async function keptBy({ caller, services: { catalog } }: Call, folder: string): Promise<CatalogEntry[]> {
  await catalog.refresh();
  return catalog
    .live()
    .filter(({ path }) => isWithin(path, folder))
    .filter(({ path }) => isWithinAny(path, caller.grants.knowledge.write))
    .sort((left, right) => (left.path < right.path ? -1 : 1));
}

export async function keptAt({ caller, services: { catalog } }: Call, path: string): Promise<CatalogEntry> {
  const scope = caller.grants.knowledge.write;
  if (!isWithinAny(path, scope)) {
    throw BureauError.from(denial(`roles.${caller.role}.knowledge.write`, `${path} must be in scope`, { scope }));
  }
  await catalog.refresh();
  const entry = catalog.entries.get(path)?.entry;
  if (entry) return entry;
  throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}.`);
}

export const documentOperations = [
  operation({
    name: "documents.compare",
    route: "POST /v1/documents/compare",
    summary: "Says which files need no ingesting, which the lock forbids, and which workflow takes the rest",
    input: z.strictObject({ folder: Path.default("/"), trust: Trust, files: z.array(Offered).max(FILES_MAX) }),
    async run({ folder, trust, files }, call) {
      const { caller, services } = call;
      const { manifest } = services.control.team;
      const workflow = trust === "uploaded" ? grantedOf(call, "upload", "ingest") : grantedOf(call, "ingest");
      services.admission.checkRate(caller.name);
      const kept = new Map((await keptBy(call, folder)).map((entry) => [entry.path, entry]));
      const { pdfPages } = limitsOf(manifest, [caller.role]);
      const same = files.flatMap(({ path, sha256 }) => {
        const entry = kept.get(path);
        if (entry?.original.$blob !== sha256 || entry.state === "quarantined") return [];
        const isTrustedAlike = trust === "uploaded" || (entry.trust === trust && entry.admitted);
        const isReadAlike = entry.reading?.pdfPages === (entry.parser.startsWith("pdf@") ? pdfPages : undefined);
        return isTrustedAlike && isReadAlike ? entry : [];
      });
      const reasonFor = same.length > 0 ? await surveyOf(call, folder, "count") : undefined;
      const pins = pinsOf(manifest);
      const pinned = files.filter(
        ({ path, sha256 }) => (pins.get(path) ?? sha256) !== sha256 && isWithinAny(path, caller.grants.knowledge.write),
      );
      return {
        workflow,
        unchanged: same
          .filter((entry) => !reasonFor?.(entry))
          .map(({ path, state, chunks, source }) => ({ path, state, chunks, source })),
        pinned: pinned.map(({ path }) => path),
      };
    },
  }),
  operation({
    name: "documents.adopt",
    route: "POST /v1/documents/adopt",
    summary: "Notes that a document's file, unchanged, now comes from another place",
    input: Offered.extend({ source: z.string().min(1).max(4096) }),
    async run({ path, sha256, source }, call) {
      const { caller, services, signal } = call;
      grantedOf(call, "ingest");
      services.admission.checkRate(caller.name);
      const { original, parsed, state } = await keptAt(call, path);
      if (original.$blob !== sha256 || state === "deleted")
        throw codedError("DOCUMENT_CHANGED", `${path} holds another file now.`);
      // Indexing a file again as an upload keeps whatever trust and admission it has by then.
      const input = { path, original, parsed, trust: "uploaded", replaces: sha256, source } as const;
      return callSkill(services, knowledgeIndex, input, { signal, waitMs: ADOPT_WAIT_MS });
    },
  }),
  operation({
    name: "documents.sources",
    route: "GET /v1/documents/sources",
    summary: "Says where each document that the caller may write was ingested from",
    input: z.strictObject({ folder: Path.default("/") }),
    run: async ({ folder }, call) => ({
      documents: (await keptBy(call, folder)).map(({ path, source = null }) => ({ path, source })),
    }),
  }),
  operation({
    name: "documents.keeping",
    route: "GET /v1/documents/keeping",
    summary: "Shows what only a document's keepers see: its source, corrections, pin and versions. Others get null",
    input: z.strictObject({ path: Path }),
    async run({ path }, call) {
      if (!isWithinAny(path, call.caller.grants.knowledge.write)) return { keeping: null };
      const {
        state,
        stateReason,
        source = null,
        parser,
        model,
        corrections,
        history,
        ...entry
      } = await keptAt(call, path);
      const current = {
        version: entry.version,
        original: entry.original,
        indexedOn: entry.indexedOn,
        replacedOn: null,
      };
      const versions = [...history, ...(state === "deleted" ? [] : [current])].map(
        ({ version, original, indexedOn, replacedOn }) => ({ version, bytes: original.bytes, indexedOn, replacedOn }),
      );
      const isPinned = pinsOf(call.services.control.team.manifest).has(path);
      return { keeping: { stateReason, ingestedFrom: source, parser, model, corrections, isPinned, versions } };
    },
  }),
  operation({
    name: "documents.outdated",
    route: "GET /v1/documents/outdated",
    summary: "Lists the documents that reindexing would change, or with `all` every one",
    input: z.strictObject({ folder: Path.default("/"), all: Flag.default(false) }),
    async run({ folder, all }, call) {
      grantedOf(call, "ingest");
      call.services.admission.checkRate(call.caller.name);
      const kept = await keptBy(call, folder);
      const reasonFor = all || kept.length === 0 ? () => "asked" : await surveyOf(call, folder, "text");
      const documents = kept.map((entry) => ({ path: entry.path, reason: reasonFor(entry) }));
      return { documents: documents.filter(({ reason }) => reason), total: kept.length };
    },
  }),
  operation({
    name: "documents.reindex",
    route: "POST /v1/documents/reindex",
    summary: "Starts a run that reads a document again from its stored original. It keeps its trust and state",
    input: z.strictObject({ path: Path }),
    async run({ path }, call) {
      const { caller, services } = call;
      grantedOf(call, "ingest");
      const { original, trust, state } = await keptAt(call, path);
      if (state === "deleted") throw codedError("DOCUMENT_NOT_FOUND", `${path} is deleted.`);
      services.admission.check(caller.name, "ingest");
      if (!(await services.blobs.holds(original.$blob)))
        throw codedError("ORIGINAL_DAMAGED", `The stored original of ${path} is damaged. Run \`bureau patrol\`.`);
      const input = { path, file: original, trust, rebuild: true, replaces: original.$blob };
      const run = await startRun(services, { client: caller.name, address: caller.address }, "ingest", input);
      return runView(await viewingOf(call, run));
    },
  }),
];
