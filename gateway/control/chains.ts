import { randomUUID } from "node:crypto";
import { type ChainHead, EMPTY_CHAIN, type PlainEvent, seal } from "../../audit/chain.js";
import type { Basis, Commit, StoredEvent } from "../../contracts/events/commit.js";

/** Where a chain ends: its last event, and that event's message in the stream. */
export interface ChainEnd {
  head: ChainHead;
  seq: number;
}

export const NO_CHAIN: ChainEnd = { head: EMPTY_CHAIN, seq: 0 };

export function endOf({ seq, events }: Commit): ChainEnd {
  const { n, hash } = events.at(-1) ?? EMPTY_CHAIN;
  return { head: { n, hash }, seq };
}

export function linkTo(
  chain: string,
  { head }: ChainEnd,
  events: readonly PlainEvent[],
  at: number,
  basis?: Basis,
): StoredEvent[] {
  return seal(events, { chain, head, at, basis, salt: randomUUID });
}
