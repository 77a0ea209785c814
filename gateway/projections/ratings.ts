import type { RunEvent } from "../../contracts/events/run-events.js";
import type { SearchOutput } from "../../contracts/knowledge/search.js";
import type { Run } from "../../engine/run/run.js";
import { type Counts, NO_COUNTS } from "../../knowledge/health/quality.js";
import type { DeclineRow } from "./declines.js";
import { joined, type Projection, type Sql } from "./projection.js";
import { type Visibility, visibleTo } from "./visibility.js";

/** Ids and numbers only. Questions and answers are read from their runs, as each viewer may see them. */
export const RATING_TABLES = `
  CREATE TABLE IF NOT EXISTS retrievals (
    place INTEGER PRIMARY KEY, run TEXT NOT NULL UNIQUE, at INTEGER, is_answer INTEGER, chunks TEXT,
    compared INTEGER, agreed INTEGER
  );
  CREATE INDEX IF NOT EXISTS retrievals_by_time ON retrievals (at);
  CREATE TABLE IF NOT EXISTS ratings (run TEXT PRIMARY KEY, rating INTEGER, marks TEXT NOT NULL);`;

/** A report waits this long for the feed. */
const LAG_MS = 2000;
const LOW_RATING = 2;

/** A mark counts only for a chunk that the run found. */
const MARKS = "FROM json_each(marks) AS mark WHERE mark.key IN (SELECT value FROM json_each(chunks))";
const FIRST_MARK = "(SELECT value FROM json_each(marks) WHERE key = json_extract(chunks, '$[0]'))";

const SUMS: Record<keyof Counts, string> = {
  // A bare search is no answer that waits for a rating, but it counts once it has one.
  answers: "is_answer OR marks IS NOT NULL",
  unrated: "is_answer AND marks IS NULL",
  ratings: "rating IS NOT NULL",
  ratingSum: "rating",
  lowRated: `rating <= ${LOW_RATING}`,
  marked: `(SELECT count(*) ${MARKS})`,
  relevant: `(SELECT sum(mark.value) ${MARKS})`,
  firstMarked: `${FIRST_MARK} IS NOT NULL`,
  firstRelevant: FIRST_MARK,
  compared: "compared",
  agreed: "agreed",
};
const COLUMNS = Object.entries(SUMS).map(([name, term]) => `total(${term}) AS ${name}`);

export type Period = [fromMs: number, untilMs: number];

export function isSearch({ target, status }: { target?: string; status: string }): boolean {
  return status === "succeeded" && (target?.startsWith("knowledge.search@") ?? false);
}

/** A row of `retrievals` after its place and run, or of `ratings` after its run. */
export type RatingNote = { retrieval: unknown[] } | { rating: number | null; marks: string };

function retrievalOf(run: Run): RatingNote | undefined {
  const steps = [...run.steps.values()].filter(isSearch);
  // A model may search again while an answer is only being explained.
  const isExplaining = (): boolean =>
    [...run.steps.values()].some(({ target }) => target?.startsWith("answer.explain@"));
  if (steps.length === 0 || isExplaining()) return undefined;
  const searches = steps.map((step) => (step.answer?.output ?? {}) as Partial<SearchOutput>);
  const chunks = new Set(searches.flatMap(({ results = [] }) => results.map(({ chunkId }) => chunkId)));
  const compared = searches.flatMap(({ firstHits }) => (firstHits?.dense && firstHits.bm25 ? firstHits : []));
  const agreed = compared.filter(({ bm25, dense }) => bm25 === dense);
  const isAnswer = steps.some(({ origin }) => origin !== "root");
  return { retrieval: [run.end?.at, Number(isAnswer), JSON.stringify([...chunks]), compared.length, agreed.length] };
}

export function ratingNoteOf(run: Run, event: RunEvent): RatingNote | undefined {
  if (event.type === "run.succeeded") return retrievalOf(run);
  if (event.type !== "run.rated") return undefined;
  const marks = event.payload.relevant ?? {};
  if (event.data.rating === undefined && Object.keys(marks).length === 0) return undefined;
  return { rating: event.data.rating ?? null, marks: JSON.stringify(marks) };
}

/** The latest word counts, for the rating and for each chunk. Earlier ones stay on the record. */
export function ratingWrite(runId: string, seq: number, note: RatingNote): Sql {
  if ("retrieval" in note)
    return ["REPLACE INTO retrievals VALUES (?, ?, ?, ?, ?, ?, ?)", [seq, runId, ...note.retrieval]];
  const sql = `INSERT INTO ratings VALUES (?, ?, ?) ON CONFLICT (run) DO UPDATE
    SET rating = coalesce(excluded.rating, rating), marks = json_patch(marks, excluded.marks)`;
  return [sql, [runId, note.rating, note.marks]];
}

/** The FROM and WHERE of a query about the retrievals that a viewer may see, with their ratings. */
function retrievalsWhere(visibility: Visibility, ...conditions: Sql[]): Sql {
  const [where, values] = joined([...conditions, ...visibleTo(visibility)], "AND");
  const from = "retrievals CROSS JOIN runs ON runs.id = retrievals.run LEFT JOIN ratings USING (run)";
  return [`FROM ${from} WHERE ${where}`, values];
}

/** Searches and their ratings, as reports count them. */
export class Ratings {
  constructor(private readonly db: Pick<Projection, "select" | "caughtUp">) {}

  caughtUp(): Promise<boolean> {
    return this.db.caughtUp(LAG_MS);
  }

  /** Newest first. */
  unrated(visibility: Visibility, before: number, limit: number): Array<{ run: string; place: number }> {
    const [from, values] = retrievalsWhere(visibility, [`${SUMS.unrated} AND place < ?`, [before]]);
    return this.db.select(`SELECT run, place ${from} ORDER BY place DESC LIMIT ?`, [...values, limit]);
  }

  /** Newest first. */
  lowRated(visibility: Visibility, period: Period): Array<{ run: string; rating: number }> {
    const [from, values] = retrievalsWhere(visibility, [`at >= ? AND at < ? AND ${SUMS.lowRated}`, period]);
    return this.db.select(`SELECT run, rating ${from} ORDER BY at DESC`, values);
  }

  /** Each declined question once for each reason, with its latest run. The commonest come first. */
  declined(visibility: Visibility, period: Period): DeclineRow[] {
    const [where, values] = joined([["at >= ? AND at < ?", period], ...visibleTo(visibility)], "AND");
    return this.db.select(
      `SELECT question AS mark, declines.reason, count(*) AS count, run, max(at) AS at
       FROM declines CROSS JOIN runs ON runs.id = declines.run WHERE ${where}
       GROUP BY question, declines.reason ORDER BY count DESC, at DESC`,
      values,
    );
  }

  counts(visibility: Visibility, period: Period): Counts {
    const [from, values] = retrievalsWhere(visibility, ["at >= ? AND at < ?", period]);
    return { ...NO_COUNTS, ...this.db.select<Counts>(`SELECT ${COLUMNS.join()} ${from}`, values)[0] };
  }
}
