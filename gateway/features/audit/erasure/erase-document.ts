import { isDeepStrictEqual } from "node:util";
import type { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import { shredFile } from "../../../../bus/erasure/shred.js";
import type { Erasure } from "../../../../contracts/api/audit.js";
import { codedError, hasCode, messageOf } from "../../../../contracts/errors/errors.js";
import type { CatalogEntry, LinkCorrection } from "../../../../contracts/knowledge/catalog.js";
import { knowledgeDelete } from "../../../../contracts/knowledge/index-skills.js";
import { blobsIn, sha256 } from "../../../../contracts/values/json.js";
import { dayIn } from "../../../../engine/clock.js";
import { publicPath } from "../../../../ingest/masking/paths.js";
import { tombstoneOf } from "../../../../knowledge/catalog/changes.js";
import { withoutLinks } from "../../../../knowledge/catalog/link-corrections.js";
import { isExact } from "../../../../knowledge/catalog/wordings.js";
import type { Found } from "../../../projections/audit-index.js";
import { hasTrace, trace } from "../../../projections/traces.js";
import type { SystemRuns } from "../../../runtime/system-runs.js";
import { chainOf, deployedTeams } from "../record/readable-commits.js";
import { askArchives, NO_ARCHIVE_GATEWAY } from "../retention/archive-requests.js";
import { Eraser, type EraserParts, type ErasureRequest } from "./eraser.js";

const INDEXER_WAIT_MS = 120_000;
const NOTHING = { $blob: sha256(""), bytes: 0 };

interface DocumentEraserParts extends EraserParts {
  systemRuns: SystemRuns;
  closing: AbortSignal;
}

function versionsOf(entry: CatalogEntry): CatalogEntry["history"] {
  return entry.state === "deleted" ? entry.history : tombstoneOf(entry, entry.indexedOn).history;
}

/** Built field by field, so that nothing read from the file is carried along. The hashes stay until the files are gone. */
function erasedEntry(
  entry: Pick<CatalogEntry, "path" | "indexedOn" | "trust" | "formerPath">,
  versions: CatalogEntry["history"],
): CatalogEntry {
  const dates = { issued: null, amended: null, effective: null, lastValidDay: null };
  return {
    ...{ format: 1, path: entry.path, indexedOn: entry.indexedOn, erased: true, state: "deleted", stateReason: null },
    ...{ version: "", edition: "", original: NOTHING, parsed: NOTHING, parser: "", model: null, chunks: 0 },
    ...{ title: "", origin: { address: null, author: null, modified: null }, corrections: {}, requiredRoles: [] },
    validity: { ...dates, region: null, status: null, number: null, repeals: [], evidence: {}, conflicts: [] },
    trust: entry.trust,
    formerPath: entry.formerPath,
    admitted: false,
    history: versions.map(({ version, original, parsed, indexedOn, replacedOn }) => ({
      ...{ version, original, parsed, indexedOn, replacedOn },
    })),
  };
}

/**
 * The document, last, after the deleted ones that are its earlier names; the others that hold its file or text; and
 * all others. A shared parsed text shows no kinship, since two people's copies of a form read alike once masked.
 */
async function familyOf(
  catalog: CatalogStore,
  path: string,
): Promise<Record<"doomed" | "twins" | "others", CatalogEntry[]>> {
  await catalog.refresh();
  const entry = catalog.entries.get(path)?.entry;
  if (!entry) return { doomed: [], twins: [], others: [] };
  const others = new Set([...catalog.entries.values()].flatMap((each) => (each.entry === entry ? [] : each.entry)));
  const doomed = [entry];
  const originals = new Set(versionsOf(entry).map(({ original }) => original.$blob));
  for (let found = 0; found < doomed.length; ) {
    found = doomed.length;
    for (const other of others) {
      if (other.state !== "deleted" || !originals.has(other.history.at(-1)?.original.$blob ?? "")) continue;
      others.delete(other);
      doomed.unshift(other);
      for (const { original } of other.history) originals.add(original.$blob);
    }
  }
  const exact = new Set(doomed.flatMap(versionsOf).flatMap(({ wordings = [] }) => wordings.filter(isExact)));
  const isTwin = (other: CatalogEntry): boolean =>
    versionsOf(other).some(
      ({ original, wordings = [] }) => originals.has(original.$blob) || wordings.some((hash) => exact.has(hash)),
    );
  return { doomed, twins: [...others].filter(isTwin), others: [...others] };
}

/** Commits over the version that was seen at the entry's path, or where there was none. */
async function replace(catalog: CatalogStore, seenVersion: string | undefined, entry: CatalogEntry): Promise<void> {
  await catalog.refresh();
  const current = catalog.entries.get(entry.path);
  if (current?.entry.version === seenVersion && (await catalog.commit(entry, current?.revision ?? 0))) return;
  throw codedError("DOCUMENT_CHANGED", `${entry.path} changed meanwhile. Erase it again.`, { retryable: true });
}

/** Takes from other documents what people have said of the doomed ones' links to them. */
async function unlink(catalog: CatalogStore, doomed: CatalogEntry[]): Promise<void> {
  const paths = new Set(doomed.map(({ path }) => path));
  const marks = new Set(
    doomed.flatMap(versionsOf).flatMap(({ original, wordings = [] }) => [original.$blob, ...wordings.filter(isExact)]),
  );
  const isGone = ({ notice }: LinkCorrection): boolean =>
    paths.has(notice.path) || notice.marks.some((mark) => marks.has(mark));
  await catalog.refresh();
  for (const { entry, revision } of [...catalog.entries.values()]) {
    const kept = withoutLinks(entry, isGone);
    if (isDeepStrictEqual(kept, entry) || (await catalog.commit(kept, revision))) continue;
    throw codedError("DOCUMENT_CHANGED", "A document changed meanwhile. Erase it again.", { retryable: true });
  }
}

/** Takes it out of every answer and download at once, and then has the indexer destroy its chunks. Returns its errors. */
async function withdraw(parts: DocumentEraserParts, entry: CatalogEntry, by: string): Promise<unknown[]> {
  const { path } = entry;
  if (!entry.erased) {
    const subject = { path, versions: versionsOf(entry).map(({ version }) => version) };
    const data = { client: by, operation: "documents.erase" };
    await parts.access.record({ type: "access.erased", data, payload: { subject } });
    await replace(parts.catalog, entry.version, { ...erasedEntry(entry, versionsOf(entry)), unscrubbed: true });
  }
  return parts.systemRuns.call(knowledgeDelete, { path }, { signal: parts.closing, waitMs: INDEXER_WAIT_MS }).then(
    () => [],
    (error: unknown) => [error],
  );
}

/** The index does not say which documents a long list held, so such runs are read. */
async function unarchivedRunsWith(parts: EraserParts, traces: string[]): Promise<Found[]> {
  await parts.index.current();
  const wanted = new Set(traces);
  const certain = new Set(parts.index.runsTraced(traces).map(({ id }) => id));
  const runs: Found[] = [];
  for (const run of parts.index.runsTraced([...traces, trace.everyPath]))
    if (certain.has(run.id) || (await chainOf(parts.events, run.id)).some((commit) => hasTrace(commit, wanted)))
      runs.push(run);
  return runs;
}

/** The runs that ingested, read or listed the documents, archived ones included. */
async function runsHolding(
  parts: EraserParts,
  path: string,
  entries: CatalogEntry[],
  files: string[],
): Promise<{ runs: Found[]; failures: string[] }> {
  const paths = [path, ...entries.map((entry) => entry.path)];
  const versions = entries.flatMap(versionsOf).map(({ version }) => version);
  const formerPaths = entries.flatMap(({ formerPath }) => (formerPath ? trace.hashedPath(formerPath.hash) : []));
  const traces = [...files, ...versions.map(trace.version), ...paths.map(trace.path), ...formerPaths];
  const runs = await unarchivedRunsWith(parts, traces);
  if (!parts.index.hasArchivedRuns()) return { runs, failures: [] };
  const words = [...files, ...versions, ...paths.map((each) => JSON.stringify(each))];
  const report = await askArchives(parts.events.streams, { find: { words, traces } });
  const { found, failures } = report ?? { found: [], failures: [NO_ARCHIVE_GATEWAY] };
  const archived = found.length > 0 ? parts.index.findRuns({ filter: { run: found }, limit: -1 }) : [];
  return { runs: [...runs, ...archived].sort((first, second) => first.seq - second.seq), failures };
}

/** Destroys every version of a document, and every run that holds some of it. Only its path stays. */
export async function eraseDocument(
  parts: DocumentEraserParts,
  { path, after, dryRun }: ErasureRequest & { path: string },
  by: string,
): Promise<Erasure> {
  const { doomed, twins, others } = await familyOf(parts.catalog, path);
  const needed = blobsIn(others, await deployedTeams(parts.events));
  const files = [...blobsIn(doomed.map(versionsOf))].filter((file) => !needed.has(file));
  const eraser = new Eraser(parts, by, dryRun);
  const { unfinished, open } = eraser.result;
  const errors: unknown[] = [];
  if (!dryRun) await unlink(parts.catalog, doomed);
  for (const entry of dryRun ? [] : doomed) errors.push(...(await withdraw(parts, entry, by)));
  unfinished.push(...new Set(errors.map((error) => `The search index may still hold ${path}: ${messageOf(error)}`)));
  const isStoreTold = errors.every((error) => hasCode(error, "STORE_KEEPS_TEXT"));
  const { runs, failures } = await runsHolding(parts, path, doomed, files);
  if (doomed.length + runs.length + after === 0)
    throw codedError("DOCUMENT_NOT_FOUND", `There is no document at ${path}.`);
  if (
    doomed.length + after === 0 &&
    !dryRun &&
    path === (await publicPath(path, parts.control.team.manifest.masking?.names))
  ) {
    // An ingestion that was cut short leaves chunks and no entry, and the indexer removes chunks only under an entry.
    const blank = erasedEntry({ path, indexedOn: dayIn(Date.now(), "UTC"), trust: "uploaded" }, []);
    await replace(parts.catalog, undefined, { ...blank, erased: false });
    return eraseDocument(parts, { path, after, dryRun }, by);
  }
  await eraser.take(runs.filter(({ seq }) => seq > after));
  unfinished.push(...failures, ...twins.map((twin) => `${twin.path} has the same file or text. Erase it too.`));
  if (!dryRun && eraser.result.next === undefined) {
    const areGone = await eraser.overwrite(async () => {
      for (const file of files) await shredFile(parts.events, file);
    });
    // An earlier page may have left runs that only these hashes lead to.
    const isDone = areGone && isStoreTold && after === 0 && open.length === 0 && failures.length === 0;
    for (const entry of isDone ? doomed : []) await replace(parts.catalog, "", erasedEntry(entry, []));
  }
  await eraser.finish({ hasCatalog: true });
  return eraser.verdict;
}
