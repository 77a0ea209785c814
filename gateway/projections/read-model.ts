import { join } from "node:path";
import { controlEventsOf } from "../../contracts/events/codec.js";
import { ACCESS_CHAIN, type Commit } from "../../contracts/events/commit.js";
import type { RunEvent } from "../../contracts/events/run-events.js";
import type { Stub } from "../../contracts/events/signed-events.js";
import type { Run } from "../../engine/run/run.js";
import { AUDIT_TABLES, removalWrites, scrubbedWrite, traceWrites } from "./audit-index.js";
import { labelWrites } from "./marks.js";
import { type LogSource, Projection, type Sql } from "./projection.js";
import { RATING_TABLES, ratingWrites } from "./ratings.js";
import { RUN_TABLES, runWrite } from "./run-list.js";
import { tracesToNote } from "./traces.js";

/** Every table with a `run` column. */
const TABLES_BY_RUN = ["labels", "traces", "retrievals", "ratings"];

/** What people read: lists, reports, and the audit's look-ups. No decision waits for it. Labels and persons are hashes. */
export class ReadModel extends Projection {
  constructor(dir: string, source: LogSource) {
    super(join(dir, "index.db"), RUN_TABLES + RATING_TABLES + AUDIT_TABLES, source);
  }

  project(commit: Commit): void {
    if (commit.chain !== ACCESS_CHAIN) return;
    for (const { type, data } of controlEventsOf(commit))
      if (type === "access.scrubbed") this.write(scrubbedWrite(data.through));
  }

  projectRun(commit: Commit, run: Run, events: RunEvent[]): void {
    for (const event of events) {
      if (event.type === "run.started") this.write(...labelWrites(run.id, run.request.labels));
      this.write(...ratingWrites(run, event, commit.seq));
    }
    this.noteRun(run, commit.seq);
  }

  /** Also of a run that cannot be folded, whose files must stay too. */
  noteTraces(commit: Commit): void {
    this.write(...traceWrites(commit.chain, tracesToNote(commit)));
  }

  projectStub(commit: Commit, stub: Stub): void {
    this.write(
      ["DELETE FROM runs WHERE id = ?", [commit.chain]],
      ...TABLES_BY_RUN.map((table): Sql => [`DELETE FROM ${table} WHERE run = ?`, [commit.chain]]),
      ...removalWrites(commit, stub),
    );
  }

  quarantine(runId: string, seq?: number): void {
    if (seq) this.write(["INSERT OR IGNORE INTO runs (seq, id) VALUES (?, ?)", [seq, runId]]);
    this.write(["UPDATE runs SET status = 'quarantined', in_review = 0 WHERE id = ?", [runId]]);
  }

  protected rowOf = runWrite;
}
