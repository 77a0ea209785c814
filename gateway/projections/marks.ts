import { hashOf } from "../../contracts/values/json.js";
import type { Sql } from "./projection.js";
/** How a label or a person is stored and looked up. */
export function markOf(...words: string[]): string {
  return hashOf(...words).slice(0, 32);
}

export function personMark(person: string | undefined): string | undefined {
  return person === undefined ? undefined : markOf(person);
}

export function labelWrites(runId: string, labels: Record<string, string>): Sql[] {
  return Object.entries(labels).map((pair) => ["INSERT OR IGNORE INTO labels VALUES (?, ?)", [markOf(...pair), runId]]);
}
