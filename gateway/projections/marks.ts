import { hashOf } from "../../contracts/values/json.js";
import type { Sql } from "./projection.js";
/** How a label or a person is stored and looked up. */
export function markOf(...words: string[]): string {
  return hashOf(...words).slice(0, 32);
}

export function personMark(person: string | undefined): string | undefined {
  return person === undefined ? undefined : markOf(person);
}

export function labelMarks(labels: Record<string, string>): string[] {
  return Object.entries(labels).map((pair) => markOf(...pair));
}

export function labelWrites(runId: string, marks: string[]): Sql[] {
  return marks.map((mark) => ["INSERT OR IGNORE INTO labels VALUES (?, ?)", [mark, runId]]);
}
