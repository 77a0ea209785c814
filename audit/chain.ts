import type { Basis, LinkedEvents, StoredEvent } from "../contracts/events/commit.js";
import { eventHash, fillHashes, type PlainEvent, unlinked } from "../contracts/events/links.js";
import { hashOf } from "../contracts/values/json.js";

/** The last event of a chain. */
export interface ChainHead {
  n: number;
  hash: string;
}

export const EMPTY_CHAIN: ChainHead = { n: 0, hash: "" };

export interface Sealing {
  chain: string;
  head: ChainHead;
  at: number;
  basis?: Basis;
  /** A fresh random text on each call, so that a redacted payload cannot be guessed from its hash. */
  salt(): string;
}

/** Links one decision's events onto a chain. */
export function seal(events: readonly PlainEvent[], { chain, head, at, basis, salt }: Sealing): LinkedEvents {
  const envelope = { chain, n: head.n + 1, at, prev: head.hash, salt: salt(), basis };
  const linked: LinkedEvents = unlinked(events, envelope);
  fillHashes(linked, envelope);
  linked.envelope = envelope;
  return linked;
}

export function redact({ sealed: _sealed, ...event }: StoredEvent): StoredEvent {
  return event;
}

/** Why an event cannot follow `head`, if it cannot. A redacted event is checked as far as its hashes go. */
export function chainFault(event: StoredEvent, head: ChainHead): string | undefined {
  if (event.sealed && hashOf(event.sealed) !== event.sealedHash) return "its payload was changed";
  if (eventHash(event) !== event.hash) return "it was changed";
  if (event.n !== head.n + 1) return `event ${head.n + 1} should stand here`;
  if (event.prev !== head.hash) return "it does not follow from the event before it";
  return undefined;
}
