import type { RunEvent } from "../contracts/events/run-events.js";

/** What an event does to the line of a key. A run's `place` is the position of the event that asked for it. */
export type KeyMove =
  | { move: "join"; place: number; key: string; max: number; workflow: string }
  | { move: "hold"; place: number }
  | { move: "leave"; place: number; key: string };

export function keyMovesOf(events: readonly RunEvent[]): KeyMove[] {
  return events.flatMap((event): KeyMove | [] => {
    if (event.type === "key.granted") return { move: "hold", place: event.data.place };
    if (event.type === "key.released") return { move: "leave", place: event.data.place, key: event.payload.key };
    if (event.type !== "key.requested") return [];
    const { place, max, workflow } = event.data;
    return { move: "join", place, key: event.payload.key, max, workflow };
  });
}

/**
 * Those of a key's line, in the log's order, that may hold it. Nobody joins ahead of another, so a place that is at
 * the front stays there, and a view that lags only makes it wait longer. After a deploy that changed `max`, the lowest
 * among them counts.
 */
export function frontOf<Place extends { max: number }>(line: Iterable<Place>): Place[] {
  const front: Place[] = [];
  let room = Number.POSITIVE_INFINITY;
  for (const place of line) {
    room = Math.min(room, place.max);
    if (front.length >= room) break;
    front.push(place);
  }
  return front;
}
