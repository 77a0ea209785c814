import type { RunEvent } from "../../contracts/events/run-events.js";
import type { SearchOutput } from "../../contracts/knowledge/search.js";
import type { Run } from "../../engine/run/run.js";
import type { Write } from "./run-list.js";

/** Ids and numbers only. Questions and answers are read from their runs, as each viewer may see them. */
export const RATING_TABLES = `
  CREATE TABLE IF NOT EXISTS retrievals (
    place INTEGER PRIMARY KEY, run TEXT NOT NULL UNIQUE, at INTEGER, is_answer INTEGER, chunks TEXT,
    compared INTEGER, agreed INTEGER
  );
  CREATE INDEX IF NOT EXISTS retrievals_by_time ON retrievals (at);
  CREATE TABLE IF NOT EXISTS ratings (run TEXT PRIMARY KEY, rating INTEGER, marks TEXT NOT NULL);
  CREATE TRIGGER IF NOT EXISTS ratings_follow_runs AFTER DELETE ON runs BEGIN
    DELETE FROM retrievals WHERE run = old.id;
    DELETE FROM ratings WHERE run = old.id;
  END;`;

export function isSearch({ target, status }: { target?: string; status: string }): boolean {
  return status === "succeeded" && (target?.startsWith("knowledge.search@") ?? false);
}

function retrievalWrites(run: Run, seq: number): Write[] {
  const steps = [...run.steps.values()].filter(isSearch);
  if (steps.length === 0) return [];
  const searches = steps.map((step) => (step.answer?.output ?? {}) as Partial<SearchOutput>);
  const chunks = new Set(searches.flatMap(({ results = [] }) => results.map(({ chunkId }) => chunkId)));
  const compared = searches.flatMap(({ firstHits }) => (firstHits?.dense && firstHits.bm25 ? firstHits : []));
  const agreed = compared.filter(({ bm25, dense }) => bm25 === dense);
  const isAnswer = steps.some(({ origin }) => origin !== "root");
  const row = [seq, run.id, run.end?.at, Number(isAnswer), JSON.stringify([...chunks]), compared.length, agreed.length];
  return [["REPLACE INTO retrievals VALUES (?, ?, ?, ?, ?, ?, ?)", row]];
}

/** The latest word counts, for the rating and for each chunk. Earlier ones stay on the record. */
export function ratingWrites(run: Run, event: RunEvent, seq: number): Write[] {
  if (event.type === "run.succeeded") return retrievalWrites(run, seq);
  if (event.type !== "run.rated") return [];
  const marks = event.payload.relevant ?? {};
  if (event.data.rating === undefined && Object.keys(marks).length === 0) return [];
  const sql = `INSERT INTO ratings VALUES (?, ?, ?) ON CONFLICT (run) DO UPDATE
    SET rating = coalesce(excluded.rating, rating), marks = json_patch(marks, excluded.marks)`;
  return [[sql, [run.id, event.data.rating ?? null, JSON.stringify(marks)]]];
}
