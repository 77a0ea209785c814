import { unseal } from "../../audit/chain.js";
import type { AuditFilter } from "../../contracts/audit/audit.js";
import type { Commit, StoredEvent } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import type { Stub, StubPayload } from "../../contracts/events/signed-events.js";
import type { Services } from "../services.js";
import { given, labelWrites, markOf, personMark, type RunIndex, type Write } from "./run-list.js";
import { tracesToNote } from "./traces.js";

/** The gateway that wrote a stub sweeps at once. The others look this much later, in case it died. */
const SWEEP_GRACE_MS = 5000;

/** Every table of the index with a `run` column. */
const TABLES_BY_RUN = ["labels", "answers", "traces", "retrievals", "ratings"];

function traceWrites(runId: string, traces: Iterable<string>): Write[] {
  return [...traces].map((each) => ["INSERT OR IGNORE INTO traces VALUES (?, ?)", [runId, each]]);
}

/** A file may go only with the last run that names it, and an answer or a document takes its copies with it. */
export function noteTraces(index: RunIndex, entry: Commit): void {
  index.write(traceWrites(entry.chain, tracesToNote(entry)));
}

/** What every gateway does on meeting a stub. */
export function forgetRun({ index, store, events }: Services, { seq, chain, events: [first] }: Commit): void {
  const { data, sealed, at } = first as StoredEvent;
  const { seqs, client, startedAt, archive = null, reason } = data as Stub;
  store.forget(chain);
  for (const each of seqs) events.forget(each);
  const { labels = {}, traces = [] } = (sealed?.payload ?? {}) as Partial<StubPayload>;
  const row = [
    seqs[0] ?? seq,
    chain,
    client,
    startedAt,
    at + SWEEP_GRACE_MS,
    archive,
    reason === "erasure" ? seq : null,
  ];
  index.write([
    ["DELETE FROM runs WHERE id = ?", [chain]],
    ...TABLES_BY_RUN.map((table): Write => [`DELETE FROM ${table} WHERE run = ?`, [chain]]),
    ["REPLACE INTO removed VALUES (?, ?, ?, ?, ?, ?, ?)", row],
    ...labelWrites(chain, labels),
    ...traceWrites(chain, traces),
  ]);
  // Any run may have cached an answer about the customer, and none is hard to make again.
  if (reason === "erasure") index.write([["DELETE FROM answers WHERE expires_at IS NOT NULL", []]]);
}

export function noteErasuresFinished(index: RunIndex, { events }: Commit): void {
  for (const { type, data } of events.map(unseal) as ControlEvent[]) {
    if (type === "access.scrubbed")
      index.write([["UPDATE removed SET erased_at = NULL, archive = NULL WHERE erased_at <= ?", [data.through]]]);
  }
}

interface Pending {
  id: string;
  client: string;
  archive: string | null;
  sweep_at: number | null;
  /** The place of its stub. */
  erased_at: number;
}

/** Runs that have an erasure's stub, and may have copies in queues and archives still. */
export function beingErased(index: RunIndex): Pending[] {
  return index.select("SELECT * FROM removed WHERE erased_at IS NOT NULL ORDER BY erased_at", []);
}

export function hasArchivedRuns(index: RunIndex): boolean {
  return index.select("SELECT 1 FROM removed WHERE archive IS NOT NULL LIMIT 1", []).length > 0;
}

export function isBeingErased(index: RunIndex, runId = ""): boolean {
  return index.select("SELECT 1 FROM removed WHERE id = ? AND erased_at IS NOT NULL", [runId]).length > 0;
}

/** Deleted rows stay in the write-ahead log until it is emptied. */
export function scrubIndex(index: RunIndex): void {
  index.select("PRAGMA wal_checkpoint(TRUNCATE)", []);
}

const EVERY_RUN = `(
  SELECT seq, id, client, started_at, on_behalf_of FROM runs
  UNION ALL SELECT seq, id, client, started_at, NULL FROM removed
)`;

export interface Found {
  id: string;
  /** The place of its first decision. */
  seq: number;
}

export function runsLabelled(index: RunIndex, mark: string): Found[] {
  const sql = `SELECT id, seq FROM ${EVERY_RUN} WHERE id IN (SELECT run FROM labels WHERE label = ?) ORDER BY seq`;
  return index.select(sql, [mark]);
}

export function runsTraced(index: RunIndex, traces: string[]): Found[] {
  const traced = "SELECT run FROM traces WHERE trace IN (SELECT value FROM json_each(?))";
  return index.select(`SELECT id, seq FROM ${EVERY_RUN} WHERE id IN (${traced}) ORDER BY seq`, [
    JSON.stringify(traces),
  ]);
}

export interface Lookup {
  filter: Partial<AuditFilter>;
  /** Bounds on the place of the run's first decision. */
  after?: number;
  through?: number;
  /** Asks about this run alone. */
  id?: string;
  /** -1 for all. */
  limit: number;
}

/** Oldest first, removed runs included. The index does not know roles and skills, so those are left to the caller. */
export function findRuns(index: RunIndex, { filter, after, through, id, limit }: Lookup): Found[] {
  const { client, onBehalfOf, since, until, label = [], run = [] } = filter;
  // One run is checked by its own labels. Otherwise the label finds the runs.
  const hasLabel = id
    ? "EXISTS (SELECT 1 FROM labels WHERE label = ? AND run = id)"
    : "id IN (SELECT run FROM labels WHERE label = ?)";
  const where = [
    ...given("seq > ?", after ?? 0),
    ...given("seq <= ?", through),
    ...given("id = ?", id),
    ...given("id IN (SELECT value FROM json_each(?))", run.length > 0 ? JSON.stringify(run) : undefined),
    ...given("client = ?", client),
    ...given("on_behalf_of = ?", personMark(onBehalfOf)),
    ...given("started_at >= ?", since),
    ...given("started_at < ?", until),
    ...label.map((pair): Write => [hasLabel, [markOf(...pair)]]),
  ];
  return index.selectWhere(`SELECT id, seq FROM ${EVERY_RUN}`, where, "seq", limit);
}
