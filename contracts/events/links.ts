import { hash } from "node:crypto";
import { canonical } from "../values/canonical.js";
import { hashOf, sha256 } from "../values/json.js";
import type { Envelope, LinkedEvents, StoredEvent } from "./commit.js";

export interface PlainEvent {
  type: string;
  data: unknown;
  payload?: unknown;
}

const SALT_DIGITS = 32;
const SALTS_PER_HASH = 4;

export function eventHash({ chain, n, at, type, data, sealedHash, prev }: Omit<StoredEvent, "hash">): string {
  return hashOf(prev, chain, n, at, type, data, sealedHash ?? null);
}

/** A decision's events, as yet without hashes. */
export function unlinked(events: readonly PlainEvent[], { chain, n, at, salt, basis }: Envelope): StoredEvent[] {
  let salts = "";
  return events.map(({ type, data, payload }, position) => {
    const share = position % SALTS_PER_HASH;
    if (share === 0) salts = hash("sha512", `${salt} ${position}`, "hex");
    const ownSalt = salts.slice(share * SALT_DIGITS, (share + 1) * SALT_DIGITS);
    const ownBasis = position === 0 ? basis : undefined;
    const sealed = payload === undefined && !ownBasis ? undefined : { salt: ownSalt, payload, basis: ownBasis };
    return { chain, n: n + position, at, type, data, sealed, sealedHash: undefined, prev: "", hash: "" };
  });
}

/** Gives what `hashOf(sealed)` and `eventHash` do. It writes their texts out, since it knows which parts need no escapes. */
export function fillHashes(events: StoredEvent[], { chain, prev }: Envelope): void {
  const chainText = canonical(chain);
  let last = prev;
  for (const event of events) {
    const { n, at, type, data, sealed } = event;
    if (sealed) {
      const basis = sealed.basis ? `"basis":${canonical(sealed.basis)},` : "";
      const payload = sealed.payload === undefined ? "" : `"payload":${canonical(sealed.payload)},`;
      event.sealedHash = sha256(`[{${basis}${payload}"salt":"${sealed.salt}"}]`);
    }
    const sealedText = sealed ? `"${event.sealedHash}"` : "null";
    event.prev = last;
    event.hash = sha256(`["${last}",${chainText},${n},${at},${canonical(type)},${canonical(data)},${sealedText}]`);
    last = event.hash;
  }
}

/** A decision that was read back. Its hashes are worked out when one is first asked for, which only audits do. */
class Rehashing {
  private isDone = false;

  constructor(
    private readonly events: StoredEvent[],
    private readonly envelope: Envelope,
    private readonly lastHash: string,
  ) {}

  hashOf(event: StoredEvent, name: "sealedHash" | "prev" | "hash"): string | undefined {
    // The stored hash stands, so that a change to the decision shows against it.
    if (name === "hash" && event === this.events.at(-1)) return this.lastHash;
    if (!this.isDone) fillHashes(this.events, this.envelope);
    this.isDone = true;
    return event[name];
  }
}

class ReadEvent {
  /** Own and enumerable, so that a copy or the JSON of an event has them. */
  static readonly #hashes = (["sealedHash", "prev", "hash"] as const).map((name) => ({
    name,
    enumerable: true,
    get(this: ReadEvent): string | undefined {
      return this.#decision.hashOf(this.#event, name);
    },
  }));

  readonly #event: StoredEvent;
  readonly #decision: Rehashing;

  constructor(event: StoredEvent, decision: Rehashing) {
    this.#event = event;
    this.#decision = decision;
    const { chain, n, at, type, data, sealed } = event;
    Object.assign(this, { chain, n, at, type, data, sealed });
    for (const property of ReadEvent.#hashes) Object.defineProperty(this, property.name, property);
  }
}

/** The events of a stored decision, whose last had the hash `lastHash`. */
export function relinked(events: readonly PlainEvent[], envelope: Envelope, lastHash: string): LinkedEvents {
  const bare = unlinked(events, envelope);
  const decision = new Rehashing(bare, envelope, lastHash);
  const read: LinkedEvents = bare.map((event) => new ReadEvent(event, decision) as unknown as StoredEvent);
  read.envelope = envelope;
  return read;
}
