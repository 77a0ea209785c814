import type { AuditFilter } from "../../contracts/audit/audit.js";
import { stubPayloadIn } from "../../contracts/events/codec.js";
import type { Commit } from "../../contracts/events/commit.js";
import type { Stub } from "../../contracts/events/signed-events.js";
import { labelMarks, labelWrites, markOf, personMark } from "./marks.js";
import { given, type Projection, type Sql } from "./projection.js";

/** The gateway that wrote a stub sweeps at once. The others look this much later, in case it died. */
const SWEEP_GRACE_MS = 5000;

export const AUDIT_TABLES = `
  CREATE TABLE IF NOT EXISTS traces (run TEXT, trace TEXT, PRIMARY KEY (run, trace)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS traces_by_name ON traces (trace);
  CREATE TABLE IF NOT EXISTS removed (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, client TEXT, started_at INTEGER, sweep_at INTEGER,
    archive TEXT, erased_at INTEGER
  );
  CREATE INDEX IF NOT EXISTS removed_unscrubbed ON removed (erased_at) WHERE erased_at IS NOT NULL;
  CREATE INDEX IF NOT EXISTS removed_unswept ON removed (sweep_at) WHERE sweep_at IS NOT NULL;`;

const EVERY_RUN = `(
  SELECT seq, id, client, started_at, on_behalf_of FROM runs
  UNION ALL SELECT seq, id, client, started_at, NULL FROM removed
)`;

export interface Found {
  id: string;
  /** The place of its first decision. */
  seq: number;
}

interface Lookup {
  filter: Partial<AuditFilter>;
  /** Bounds on the place of the run's first decision. */
  after?: number;
  through?: number;
  /** Asks about this run alone. */
  id?: string;
  /** -1 for all. */
  limit: number;
}

interface Pending {
  id: string;
  client: string;
  archive: string | null;
  sweep_at: number | null;
  /** The place of its stub. */
  erased_at: number;
}

/** A file may go only with the last run that names it, and an answer or a document takes its copies with it. */
export function traceWrites(runId: string, traces: Iterable<string>): Sql[] {
  return [...traces].map((each) => ["INSERT OR IGNORE INTO traces VALUES (?, ?)", [runId, each]]);
}

export function removalWrites(commit: Commit, stub: Stub): Sql[] {
  const { seq, chain, events } = commit;
  const { seqs, client, startedAt, archive = null, reason } = stub;
  const { labels = {}, added = [], traces = [] } = stubPayloadIn(commit) ?? {};
  const sweepAt = (events[0]?.at ?? 0) + SWEEP_GRACE_MS;
  const row = [seqs[0] ?? seq, chain, client, startedAt, sweepAt, archive, reason === "erasure" ? seq : null];
  return [
    ["REPLACE INTO removed VALUES (?, ?, ?, ?, ?, ?, ?)", row],
    ...labelWrites(chain, [...labelMarks(labels), ...added.map((pair) => markOf(...pair))]),
    ...traceWrites(chain, traces),
  ];
}

export function scrubbedWrite(through: number): Sql {
  return ["UPDATE removed SET erased_at = NULL, archive = NULL WHERE erased_at <= ?", [through]];
}

/** Runs as exports, retention and erasure look for them, removed ones included. */
export class AuditIndex {
  constructor(
    private readonly db: Projection,
    /** Empties every projection's file of the rows that were deleted. */
    readonly scrub: () => void,
  ) {}

  get cursor(): number {
    return this.db.cursor;
  }

  current(): Promise<void> {
    return this.db.current();
  }

  /** Runs that have an erasure's stub, and may have copies in queues and archives still. */
  beingErased(): Pending[] {
    return this.db.select("SELECT * FROM removed WHERE erased_at IS NOT NULL ORDER BY erased_at");
  }

  isBeingErased(runId = ""): boolean {
    return this.exists("removed WHERE id = ? AND erased_at IS NOT NULL", runId);
  }

  hasArchivedRuns(): boolean {
    return this.exists("removed WHERE archive IS NOT NULL");
  }

  hasRun(runId = ""): boolean {
    return this.exists("runs WHERE id = ?", runId);
  }

  hasTrace(trace: string): boolean {
    return this.exists("traces WHERE trace = ?", trace);
  }

  unswept(now: number): string[] {
    return this.db.ids("SELECT id FROM removed WHERE sweep_at <= ? LIMIT 100", [now]);
  }

  noteSwept(runId: string): void {
    this.db.write(["UPDATE removed SET sweep_at = NULL WHERE id = ?", [runId]]);
  }

  nextFinished(afterSeq: number): (Found & { startedAt: number }) | undefined {
    const where = "seq > ? AND +status IN ('succeeded', 'failed', 'cancelled')";
    return this.db.selectWhere<Found & { startedAt: number }>(
      "SELECT seq, id, started_at AS startedAt FROM runs",
      [[where, [afterSeq]]],
      "seq",
      1,
    )[0];
  }

  runsLabelled(mark: string): Found[] {
    const sql = `SELECT id, seq FROM ${EVERY_RUN} WHERE id IN (SELECT run FROM labels WHERE label = ?) ORDER BY seq`;
    return this.db.select(sql, [mark]);
  }

  runsTraced(traces: string[]): Found[] {
    const traced = "SELECT run FROM traces WHERE trace IN (SELECT value FROM json_each(?))";
    return this.db.select(`SELECT id, seq FROM ${EVERY_RUN} WHERE id IN (${traced}) ORDER BY seq`, [
      JSON.stringify(traces),
    ]);
  }

  /** Oldest first, removed runs included. The index does not know roles and skills, so those are left to the caller. */
  findRuns({ filter, after, through, id, limit }: Lookup): Found[] {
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
      ...label.map((pair): Sql => [hasLabel, [markOf(...pair)]]),
    ];
    return this.db.selectWhere(`SELECT id, seq FROM ${EVERY_RUN}`, where, "seq", limit);
  }

  private exists(from: string, ...values: string[]): boolean {
    return this.db.select(`SELECT 1 FROM ${from} LIMIT 1`, values).length > 0;
  }
}
