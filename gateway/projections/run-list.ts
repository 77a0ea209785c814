import type Database from "libsql";
import type { RunQuery } from "../../contracts/api/runs.js";
import type { HoldReason } from "../../contracts/events/run-events.js";
import type { RunSummary } from "../../contracts/runtime/views.js";
import { hashOf } from "../../contracts/values/json.js";
import type { Breaker } from "../../engine/breaker.js";
import { queueWaitOf, wakeAt } from "../../engine/run/due-times.js";
import { type Run, statusOf, stepsIn } from "../../engine/run/run.js";
import type { Bookmark } from "../health/bookmarks.js";
import { openIndex } from "./database.js";

export interface Hold {
  reason: HoldReason;
  on: string;
}

/** Which runs a viewer sees, beyond its own. */
export interface Visibility {
  client: string;
  /** The roles whose clients' runs it sees. */
  roles: string[] | "all";
  /** Its role, if that may review. */
  reviewer?: string;
}

export type Write = [sql: string, values: unknown[]];

const QUARANTINE_RETRY_MS = 60_000;

const UPSERT_RUN = `
  INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (id) DO UPDATE SET status = excluded.status, code = excluded.code, wake_at = excluded.wake_at,
    reviewers = excluded.reviewers, in_review = excluded.in_review, holds = excluded.holds, retried = excluded.retried,
    queue = excluded.queue, queue_at = excluded.queue_at, overdue = excluded.overdue`;

/** How a label or a person is stored and looked up. */
export function markOf(...words: string[]): string {
  return hashOf(...words).slice(0, 32);
}

export function personMark(person: string | undefined): string | undefined {
  return person === undefined ? undefined : markOf(person);
}

export function labelWrites(runId: string, labels: Record<string, string>): Write[] {
  return Object.entries(labels).map((pair) => ["INSERT OR IGNORE INTO labels VALUES (?, ?)", [markOf(...pair), runId]]);
}

function rowOf(seq: number, run: Run): unknown[] {
  const standing = run.standing > 0 ? stepsIn(run, run.open) : [];
  const holds = [...new Set(standing.flatMap(({ hold }) => (hold ? JSON.stringify(hold) : [])))].sort();
  const { workflow, client, role } = run.start;
  const queue = queueWaitOf(run);
  return [
    ...[seq, run.id, workflow, client, role, personMark(run.request.onBehalfOf) ?? null, run.startedAt, statusOf(run)],
    run.end && run.stop ? run.stop.error.code : null,
    wakeAt(run, { forQueues: !queue }) ?? null,
    run.reviewers.length > 0 ? ` ${run.reviewers.join(" ")} ` : null,
    Number(standing.some(({ review }) => review)),
    holds.length > 0 ? `[${holds.join()}]` : null,
    Number(run.retriedAs !== undefined),
    queue?.role ?? null,
    queue?.at ?? null,
    Number(standing.some(({ review }) => review?.escalated)),
  ];
}

/** A condition that applies only when its value is given. */
export function given(sql: string, value: unknown): Write[] {
  return value === undefined ? [] : [[sql, [value]]];
}

export function joined(conditions: Write[], operator: "AND" | "OR"): Write {
  return [conditions.map(([sql]) => sql).join(` ${operator} `), conditions.flatMap(([, values]) => values)];
}

export function visibleTo({ client, roles, reviewer }: Visibility): Write[] {
  if (roles === "all") return [];
  const ways: Write[] = [["client = ?", [client]], ...roles.map((role): Write => ["role = ?", [role]])];
  if (reviewer) ways.push(["instr(reviewers, ' * ') OR instr(reviewers, ?)", [` ${reviewer} `]]);
  const [sql, values] = joined(ways, "OR");
  return [[`(${sql})`, values]];
}

function conditionsOf(query: RunQuery): Write[] {
  return [
    ...given("status = ?", query.status),
    ...given("workflow = ?", query.workflow),
    ...given("client = ?", query.client),
    ...given("code = ?", query.code),
    ...given("on_behalf_of = ?", personMark(query.onBehalfOf)),
    ...given("started_at >= ?", query.since),
    ...given("started_at < ?", query.until),
    ...given("seq < ?", query.before),
    ...given("code = 'DEAD_LETTER' AND retried = ?", query.deadLetters ? 0 : undefined),
    ...query.label.map((pair): Write => ["id IN (SELECT run FROM labels WHERE label = ?)", [markOf(...pair)]]),
  ];
}

/** Lists, due times, breakers and kept answers, all derived from the log. Writes are grouped, and reads see them. */
export class RunIndex {
  readonly breakers: Map<string, Breaker>;
  /** The last decision that is indexed. */
  cursor: number;
  bookmark: Bookmark | undefined;
  private savedCursor: number;
  private readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement<unknown[]>>();
  private readonly changedRuns = new Map<string, { seq: number; run: Run }>();
  private writes: Write[] = [];

  constructor(file: string, origin: string) {
    const { db, cursor, breakers, bookmark } = openIndex(file, origin);
    this.db = db;
    this.cursor = cursor;
    this.savedCursor = cursor;
    this.bookmark = bookmark ? JSON.parse(bookmark) : undefined;
    this.breakers = new Map(JSON.parse(breakers));
  }

  /** `seq` orders the run in lists, and counts only the first time. */
  noteRun(seq: number, run: Run): void {
    this.changedRuns.set(run.id, { seq: this.changedRuns.get(run.id)?.seq ?? seq, run });
  }

  /** For a run that is listed already. */
  updateRun(run: Run): void {
    const pending = this.changedRuns.get(run.id);
    if (!pending || pending.run.n < run.n) this.noteRun(0, run);
  }

  noteLabels({ id, request }: Run): void {
    this.writes.push(...labelWrites(id, request.labels));
  }

  write(writes: Write[]): void {
    this.writes.push(...writes);
  }

  keepAnswer(key: string, runId: string, step: string, expiresAt?: number): void {
    this.writes.push(["REPLACE INTO answers VALUES (?, ?, ?, ?)", [key, runId, step, expiresAt ?? null]]);
  }

  /** Lists the run as quarantined, and has it tried again now and then, in case an upgrade has mended it. */
  quarantine(runId: string, seq?: number): void {
    if (seq) this.writes.push(["INSERT OR IGNORE INTO runs (seq, id) VALUES (?, ?)", [seq, runId]]);
    const sql =
      "UPDATE runs SET status = 'quarantined', wake_at = ?, holds = NULL, queue = NULL, in_review = 0 WHERE id = ?";
    this.writes.push([sql, [Date.now() + QUARANTINE_RETRY_MS, runId]]);
  }

  /** The step that gave the answer. */
  keptAnswer(key: string): { run: string; step: string } | undefined {
    const sql = "SELECT run, step FROM answers WHERE key = ? AND (expires_at IS NULL OR expires_at > ?)";
    return this.select<{ run: string; step: string }>(sql, [key, Date.now()])[0];
  }

  dropExpiredAnswers(): void {
    this.writes.push(["DELETE FROM answers WHERE expires_at <= ?", [Date.now()]]);
  }

  /** Those that have work left, which a finished run has while it compensates or notifies. */
  openRuns(startedBy = Number.MAX_SAFE_INTEGER): string[] {
    const ways = [
      "status IN ('running', 'needs_human_review')",
      "wake_at IS NOT NULL",
      "in_review = 1",
      "holds IS NOT NULL",
    ];
    return this.ids(
      ways
        .map((way) => `SELECT id FROM runs WHERE ${way} AND status != 'quarantined' AND started_at <= ?`)
        .join(" UNION "),
      ways.map(() => startedBy),
    );
  }

  newestRuns(limit: number, skipped: number): string[] {
    return this.ids("SELECT id FROM runs ORDER BY seq DESC LIMIT ? OFFSET ?", [limit, skipped]);
  }

  dueRuns(now: number, limit: number): string[] {
    return this.ids("SELECT id FROM runs WHERE wake_at <= ? ORDER BY wake_at LIMIT ?", [now, limit]);
  }

  runsWaitingForRoom(role: string, now: number, limit: number): string[] {
    return this.ids("SELECT id FROM runs WHERE queue = ? AND queue_at <= ? ORDER BY queue_at LIMIT ?", [
      role,
      now,
      limit,
    ]);
  }

  /** The roles for whose queues some run waits. */
  awaitedQueues(): string[] {
    return this.ids("SELECT DISTINCT queue AS id FROM runs WHERE queue IS NOT NULL", []);
  }

  /** Each distinct set of things that some run is held by. */
  holdSets(): Hold[][] {
    const rows = this.select<{ holds: string }>("SELECT DISTINCT holds FROM runs WHERE holds IS NOT NULL", []);
    return rows.map(({ holds }) => JSON.parse(holds));
  }

  runsHeldBy(holds: Hold[], limit: number): string[] {
    return this.ids("SELECT id FROM runs WHERE holds = ? ORDER BY seq LIMIT ?", [JSON.stringify(holds), limit]);
  }

  /** Oldest first. */
  runsInReview(visibility: Visibility, after: number, limit: number): Array<{ id: string; seq: number }> {
    const where: Write[] = [["in_review = 1 AND seq > ?", [after]], ...visibleTo(visibility)];
    return this.selectWhere("SELECT id, seq FROM runs", where, "seq", limit);
  }

  /** Newest first. `next` continues the list. */
  listRuns(query: RunQuery, visibility: Visibility): { runs: RunSummary[]; next?: number } {
    type Row = Omit<RunSummary, "startedAt" | "code"> & { seq: number; started_at: number; code: string | null };
    const rows = this.selectWhere<Row>(
      "SELECT seq, id AS runId, workflow, client, status, started_at, code FROM runs",
      [["TRUE", []], ...conditionsOf(query), ...visibleTo(visibility)],
      "seq DESC",
      query.limit + 1,
    );
    const runs = rows.slice(0, query.limit).map(({ seq: _seq, started_at, code, ...row }) => ({
      ...row,
      startedAt: new Date(started_at).toISOString(),
      code: code ?? undefined,
    }));
    return { runs, next: rows.length > query.limit ? rows[query.limit - 1]?.seq : undefined };
  }

  select<Row>(sql: string, values: unknown[]): Row[] {
    this.flush();
    return this.prepared(sql).all(values) as Row[];
  }

  /** One transaction with the cursor, so that a restart resumes exactly where the tables end. */
  flush(): void {
    if (this.cursor === this.savedCursor && this.writes.length === 0 && this.changedRuns.size === 0) return;
    this.db.transaction(() => {
      for (const { seq, run } of this.changedRuns.values()) this.prepared(UPSERT_RUN).run(rowOf(seq, run));
      for (const [sql, values] of this.writes) this.prepared(sql).run(values);
      this.prepared("UPDATE progress SET cursor = ?, breakers = ?, bookmark = ?").run([
        this.cursor,
        JSON.stringify([...this.breakers]),
        JSON.stringify(this.bookmark) ?? null,
      ]);
    })();
    this.changedRuns.clear();
    this.writes = [];
    this.savedCursor = this.cursor;
  }

  close(): void {
    this.flush();
    this.db.close();
  }

  selectWhere<Row>(select: string, where: Write[], order: string, limit: number): Row[] {
    const [conditions, values] = joined(where, "AND");
    return this.select(`${select} WHERE ${conditions} ORDER BY ${order} LIMIT ?`, [...values, limit]);
  }

  private ids(sql: string, values: unknown[]): string[] {
    return this.select<{ id: string }>(sql, values).map(({ id }) => id);
  }

  private prepared(sql: string): Database.Statement<unknown[]> {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
