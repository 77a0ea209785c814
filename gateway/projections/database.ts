import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Database from "libsql";
import { RATING_TABLES } from "./ratings.js";

/** Raise it with any change to the tables. The index is then rebuilt from the log. */
const FORMAT = 4;

// It holds nobody's text, since an erasure cannot reach a gateway that is stopped. Labels and persons are hashes.
const TABLES = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS progress (
    id INTEGER PRIMARY KEY, origin TEXT NOT NULL, cursor INTEGER NOT NULL, breakers TEXT NOT NULL, bookmark TEXT
  );
  CREATE TABLE IF NOT EXISTS runs (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, workflow TEXT, client TEXT, role TEXT, on_behalf_of TEXT,
    started_at INTEGER, status TEXT, code TEXT, wake_at INTEGER, reviewers TEXT, in_review INTEGER, holds TEXT,
    retried INTEGER, queue TEXT, queue_at INTEGER, overdue INTEGER
  );
  CREATE INDEX IF NOT EXISTS runs_by_client ON runs (client);
  CREATE INDEX IF NOT EXISTS runs_by_workflow ON runs (workflow);
  CREATE INDEX IF NOT EXISTS runs_by_status ON runs (status);
  CREATE INDEX IF NOT EXISTS runs_by_code ON runs (code) WHERE code IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_by_person ON runs (on_behalf_of) WHERE on_behalf_of IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_due ON runs (wake_at) WHERE wake_at IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_in_review ON runs (in_review) WHERE in_review = 1;
  CREATE INDEX IF NOT EXISTS runs_queueing ON runs (queue, queue_at) WHERE queue IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_held ON runs (holds) WHERE holds IS NOT NULL;
  CREATE TABLE IF NOT EXISTS labels (label TEXT, run TEXT, PRIMARY KEY (label, run)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, run TEXT NOT NULL, step TEXT NOT NULL, expires_at INTEGER);
  CREATE INDEX IF NOT EXISTS answers_expiring ON answers (expires_at) WHERE expires_at IS NOT NULL;
  ${RATING_TABLES}
  CREATE INDEX IF NOT EXISTS retrievals_by_run ON retrievals (run);
  CREATE INDEX IF NOT EXISTS answers_by_run ON answers (run);
  CREATE INDEX IF NOT EXISTS labels_by_run ON labels (run);
  CREATE TABLE IF NOT EXISTS traces (run TEXT, trace TEXT, PRIMARY KEY (run, trace)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS traces_by_name ON traces (trace);
  CREATE TABLE IF NOT EXISTS removed (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, client TEXT, started_at INTEGER, sweep_at INTEGER,
    archive TEXT, erased_at INTEGER
  );
  CREATE INDEX IF NOT EXISTS removed_unscrubbed ON removed (erased_at) WHERE erased_at IS NOT NULL;
  CREATE INDEX IF NOT EXISTS removed_unswept ON removed (sweep_at) WHERE sweep_at IS NOT NULL;
`;

export interface Progress {
  cursor: number;
  breakers: string;
  /** The last decision that it could read, by which it proves which log it belongs to. */
  bookmark: string | null;
}

type Opened = { db: Database.Database } & Progress;

function resume(file: string, origin: string): Opened | undefined {
  const db = new Database(file);
  try {
    db.exec(TABLES);
    db.prepare("INSERT OR IGNORE INTO progress VALUES (1, ?, 0, '[]', NULL)").run([`${FORMAT} ${origin}`]);
    const saved = db.prepare("SELECT * FROM progress").get([]) as Progress & { origin: string };
    if (saved.origin === `${FORMAT} ${origin}`) return { db, ...saved };
  } catch {
    // A damaged index is worth no more than a missing one.
  }
  db.close();
  return undefined;
}

export function removeIndex(file: string): void {
  for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
}

/** Opens the index where it left off, or empty if it is damaged or belongs to another log or format. */
export function openIndex(file: string, origin: string): Opened {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const resumed = resume(file, origin);
  if (resumed) return resumed;
  removeIndex(file);
  const fresh = resume(file, origin);
  if (!fresh) throw new Error(`The index cannot be written at ${file}.`);
  return fresh;
}
