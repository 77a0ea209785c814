import type { RunEvent } from "../contracts/events/run-events.js";
import { getOrInsert } from "../contracts/values/collections.js";
import { frontOf, keyMovesOf } from "../engine/key-lines.js";

/** The lines of all keys, for an engine that has no projections. */
export class MemoryKeyLines {
  /** In the order in which they joined. */
  private readonly places = new Map<string, { run: string; key: string; max: number; isHeld?: boolean }>();

  note(run: string, events: readonly RunEvent[]): void {
    for (const move of keyMovesOf(events)) {
      const id = `${run} ${move.place}`;
      if (move.move === "join") this.places.set(id, { run, key: move.key, max: move.max });
      else if (move.move === "leave") this.places.delete(id);
      else Object.assign(this.places.get(id) ?? {}, { isHeld: true });
    }
  }

  hasTurn(run: string, place: number): boolean {
    const own = this.places.get(`${run} ${place}`);
    return own !== undefined && frontOf([...this.places.values()].filter(({ key }) => key === own.key)).includes(own);
  }

  /** A run whose turn has come, and that has not taken it. */
  next(): string | undefined {
    const lines = new Map<string, Array<{ run: string; max: number; isHeld?: boolean }>>();
    for (const place of this.places.values()) getOrInsert(lines, place.key, () => []).push(place);
    return [...lines.values()].flatMap((line) => frontOf(line)).find(({ isHeld }) => !isHeld)?.run;
  }
}
