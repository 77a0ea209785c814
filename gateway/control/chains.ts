import { randomBytes } from "node:crypto";
import { type ChainHead, EMPTY_CHAIN, seal } from "../../audit/chain.js";
import type { Basis, Commit, StoredEvent } from "../../contracts/events/commit.js";
import type { PlainEvent } from "../../contracts/events/links.js";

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

const SALT_BYTES = 16;
const SALTS_PER_DRAW = 256;
let entropy = Buffer.alloc(0);
let used = 0;

/** Shorter than a UUID, and drawn many at a time. */
function salt(): string {
  if (used === entropy.length) [entropy, used] = [randomBytes(SALT_BYTES * SALTS_PER_DRAW), 0];
  used += SALT_BYTES;
  return entropy.toString("base64url", used - SALT_BYTES, used);
}

export function linkTo(
  chain: string,
  { head }: ChainEnd,
  events: readonly PlainEvent[],
  at: number,
  basis?: Basis,
): StoredEvent[] {
  return seal(events, { chain, head, at, basis, salt });
}
