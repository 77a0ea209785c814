import { Decline, DeclineReason } from "../../contracts/knowledge/answer.js";
import { isRecord } from "../../contracts/values/json.js";
import { questionKey } from "../../contracts/values/text.js";
import { markOf } from "./marks.js";
import type { Sql } from "./projection.js";

/** A question is a hash, so that it is counted here and read from one run alone. A run declines each once. */
export const DECLINE_TABLES = `
  CREATE TABLE IF NOT EXISTS declines (
    run TEXT NOT NULL, question TEXT NOT NULL, reason TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (run, question)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS declines_by_time ON declines (at, reason);`;

export type DeclineNote = [mark: string, reason: DeclineReason, at: number];

export interface DeclineRow {
  mark: string;
  reason: DeclineReason;
  count: number;
  run: string;
  at: number;
}

type MarkedDecline = Omit<Decline, "question"> & { mark: string; question?: string };

/** By its shape, since a team's own skill may pass an answer on, or have it from a cache. */
export function declinesIn(runId: string, output: unknown): MarkedDecline[] | undefined {
  if (!isRecord(output) || typeof output.found !== "boolean" || !Array.isArray(output.citations)) return undefined;
  // An answer that lists no declines was declined as a whole, and only its step's input has the question.
  const listed = Array.isArray(output.declined) ? output.declined : output.found || !output.asOf ? [] : [output];
  const declines = listed.filter(isRecord).map(({ question, reason, closest }) => ({
    ...(typeof question === "string" ? { question, mark: markOf(questionKey(question)) } : { mark: markOf(runId) }),
    reason: DeclineReason.catch("no_match").parse(reason),
    closest: Decline.shape.closest.catch([]).parse(closest),
  }));
  return declines.length > 0 ? declines : undefined;
}

export function declineNotesOf(runId: string, output: unknown, at: number): DeclineNote[] | undefined {
  return declinesIn(runId, output)?.map(({ mark, reason }) => [mark, reason, at]);
}

export function declineWrite(runId: string, note: DeclineNote): Sql {
  return ["INSERT OR IGNORE INTO declines VALUES (?, ?, ?, ?)", [runId, ...note]];
}
