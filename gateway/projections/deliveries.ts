import type { Run } from "../../engine/run/run.js";
import type { Projection, Sql } from "./projection.js";

// Apart from `pending`, so that ticks never meet these, however many wait for an address that is down.
export const DELIVERY_TABLES = `
  CREATE TABLE IF NOT EXISTS deliveries (
    id TEXT PRIMARY KEY, n INTEGER, client TEXT, due_at INTEGER, queued_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS deliveries_due ON deliveries (client, due_at);
  CREATE INDEX IF NOT EXISTS deliveries_queued ON deliveries (client, queued_at);
`;

/** One seek for each client, where DISTINCT would read every row. */
const CLIENTS = `
  WITH RECURSIVE owed (id) AS (
    SELECT min(client) FROM deliveries
    UNION ALL SELECT (SELECT min(client) FROM deliveries WHERE client > owed.id) FROM owed WHERE owed.id IS NOT NULL
  ) SELECT id FROM owed WHERE id IS NOT NULL`;

/** Empty once nothing is owed. */
export type DeliveryRow = [client: string, dueAt: number, queuedAt: number] | [];

export function deliveryRowOf({ start, delivery }: Run): DeliveryRow | undefined {
  if (!delivery) return undefined;
  return delivery.dueAt === undefined ? [] : [start.client, delivery.dueAt, delivery.queuedAt];
}

/** `n` is the run's last event that the row takes in. An older state never replaces a newer one. */
export function deliveryWrite(runId: string, n: number, row: DeliveryRow): Sql {
  if (row.length === 0) return ["DELETE FROM deliveries WHERE id = ? AND n <= ?", [runId, n]];
  const sql = `INSERT INTO deliveries VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
    SET n = excluded.n, due_at = excluded.due_at, queued_at = excluded.queued_at WHERE n <= excluded.n`;
  return [sql, [runId, n, ...row]];
}

/** The runs whose outcomes are owed to a webhook. The outcomes themselves stay in the log alone. */
export class Deliveries {
  constructor(private readonly db: Projection) {}

  clients(): string[] {
    return this.db.ids(CLIENTS);
  }

  due(client: string, now: number, limit: number, first: "oldest" | "newest"): string[] {
    const order = first === "oldest" ? "ASC" : "DESC";
    const sql = `SELECT id FROM deliveries WHERE client = ? AND due_at <= ? ORDER BY due_at ${order} LIMIT ?`;
    return this.db.ids(sql, [client, now, limit]);
  }

  /** Those that are due, and have waited since before a time. */
  dueSince(client: string, queuedBy: number, now: number, limit: number): string[] {
    const sql = `SELECT id FROM deliveries INDEXED BY deliveries_queued
      WHERE client = ? AND queued_at <= ? AND due_at <= ? LIMIT ?`;
    return this.db.ids(sql, [client, queuedBy, now, limit]);
  }

  backlog(client: string): { waiting: number; oldestAt: number | null } {
    const sql = "SELECT count(*) AS waiting, min(queued_at) AS oldestAt FROM deliveries WHERE client = ?";
    const [{ waiting = 0, oldestAt = null } = {}] = this.db.select<{ waiting?: number; oldestAt?: number | null }>(
      sql,
      [client],
    );
    return { waiting, oldestAt };
  }

  /** Ahead of the feed, which would otherwise show the same run as due again. */
  update(run: Run): void {
    const row = deliveryRowOf(run);
    if (row) this.db.write(deliveryWrite(run.id, run.n, row));
  }

  /** For a run that cannot be decided, so that it does not stand in the way of the next. */
  postpone(runId: string, until: number): void {
    this.db.write(["UPDATE deliveries SET due_at = ? WHERE id = ?", [until, runId]]);
  }
}
