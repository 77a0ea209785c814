import { getOrInsert } from "../../contracts/values/collections.js";
import { frontOf, type KeyMove } from "../../engine/key-lines.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { KeyLines, Turn } from "../runtime/agenda.js";
import type { Projection } from "./projection.js";

export const KEY_TABLES = `
  CREATE TABLE IF NOT EXISTS places (
    run TEXT, place INTEGER, key TEXT NOT NULL, seq INTEGER NOT NULL, max INTEGER NOT NULL, workflow TEXT NOT NULL,
    waits INTEGER NOT NULL, PRIMARY KEY (run, place)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS places_in_line ON places (key, seq, place);
  CREATE INDEX IF NOT EXISTS places_waiting ON places (workflow, waits) WHERE waits = 1;
`;

const IN_LINE = "FROM places WHERE key = ?1 ORDER BY seq, place";
const HEAD_OF_LINE = `SELECT run, place, max, waits ${IN_LINE} LIMIT coalesce((SELECT max ${IN_LINE} LIMIT 1), 0)`;

/** The gateway whose commit brought a turn about gives it. The others step in after this long, in case it has died. */
const PATIENCE_MS = 500;
/** A rebuild meets every key that there ever was. */
const STIRRED_MAX = 1000;

interface Row {
  run: string;
  place: number;
  max: number;
  waits: number;
}

/** The agenda's lines of runs by key. A line is looked at only when it has changed, so waiting costs nothing. */
export class KeyLineTables implements KeyLines {
  onStirred: (() => void) | undefined;
  /** By run and place. */
  private readonly turns = new Map<string, Turn>();
  /** The lines that have changed, and when any turn that this brings is due. */
  private readonly stirred = new Map<string, number>();
  private readonly ownCommits = new WeakSet<KeyMove[]>();
  private isUsed: boolean;

  constructor(private readonly db: Pick<Projection, "select" | "write" | "ids">) {
    this.isUsed = db.select("SELECT 1 FROM places LIMIT 1").length > 0;
    for (const key of db.ids("SELECT DISTINCT key AS id FROM places WHERE waits = 1")) this.stir(key, 0);
  }

  /** Before they are folded in, for the moves of a commit that this gateway has made. */
  noteOwn(moves: KeyMove[]): void {
    this.ownCommits.add(moves);
  }

  project(run: string, seq: number, moves: KeyMove[]): void {
    this.isUsed = true;
    const dueAt = this.ownCommits.has(moves) ? 0 : steadyNow() + PATIENCE_MS;
    for (const move of moves) {
      const id = [run, move.place];
      this.turns.delete(id.join());
      if (move.move === "join") {
        const { key, max, workflow } = move;
        this.db.write(["REPLACE INTO places VALUES (?, ?, ?, ?, ?, ?, 1)", [...id, key, seq, max, workflow]]);
      } else if (move.move === "hold") this.db.write(["UPDATE places SET waits = 0 WHERE run = ? AND place = ?", id]);
      else this.db.write(["DELETE FROM places WHERE run = ? AND place = ?", id]);
      if (move.move !== "hold") this.stir(move.key, dueAt);
    }
  }

  /** For a run that is removed. Its last commits may have gone before this gateway read them. */
  forget(run: string): void {
    if (!this.isUsed) return;
    const held = this.db.select<{ place: number; key: string }>("SELECT place, key FROM places WHERE run = ?", [run]);
    const moves = held.map(({ place, key }): KeyMove => ({ move: "leave", place, key }));
    this.project(run, 0, moves);
  }

  hasTurn(run: string, place: number): boolean {
    this.findTurns();
    return this.turns.has([run, place].join());
  }

  openTurns(): Iterable<Turn> {
    this.findTurns();
    return this.turns.values();
  }

  holdersOf(key: string): string[] {
    return this.front(key).map(({ run }) => run);
  }

  waitingByWorkflow(): Map<string, number> {
    const sql = "SELECT workflow, count(*) AS runs FROM places WHERE waits = 1 GROUP BY workflow";
    return new Map(
      this.db.select<{ workflow: string; runs: number }>(sql).map(({ workflow, runs }) => [workflow, runs]),
    );
  }

  private stir(key: string, dueAt: number): void {
    this.stirred.set(key, Math.min(dueAt, this.stirred.get(key) ?? dueAt));
    if (this.stirred.size > STIRRED_MAX) this.findTurns();
    this.onStirred?.();
  }

  private front(key: string): Row[] {
    return frontOf(this.db.select<Row>(HEAD_OF_LINE, [key]));
  }

  private findTurns(): void {
    for (const [key, dueAt] of this.stirred) {
      for (const { run, place, waits } of this.front(key))
        if (waits) getOrInsert(this.turns, [run, place].join(), () => ({ run, dueAt }));
      this.stirred.delete(key);
    }
  }
}
