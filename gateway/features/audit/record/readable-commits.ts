import { setTimeout as sleep } from "node:timers/promises";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import { isBureauError } from "../../../../contracts/errors/errors.js";
import { CONTROL_CHAIN, type Commit, type StoredEvent } from "../../../../contracts/events/commit.js";
import { streams as names, subjects } from "../../../../contracts/runtime/subjects.js";

/** A chain's messages after a place, or with ">" the whole stream's, at least as far as the leader says that it goes. */
export async function* messagesOf(events: EventLog, chain: string, after: number): AsyncGenerator<StreamMessage> {
  for (let reached = after, goal = await events.lastSeq(chain); reached < goal; ) {
    for await (const batch of events.streams.after(names.events, subjects.event(chain), reached)) {
      for (const message of batch) {
        reached = message.seq;
        yield message;
      }
      if (reached >= goal) return;
    }
    // A replica lags, or the last message has just been deleted.
    await sleep(20);
    goal = Math.min(goal, await events.lastSeq(chain));
  }
}

/** Several chains' messages in the stream's order. */
export async function* merged(sources: Array<AsyncGenerator<StreamMessage>>): AsyncGenerator<StreamMessage> {
  const heads = new Map<AsyncGenerator<StreamMessage>, StreamMessage>();
  const advance = async (source: AsyncGenerator<StreamMessage>): Promise<void> => {
    const { value } = await source.next();
    if (value) heads.set(source, value);
    else heads.delete(source);
  };
  for (const source of sources) await advance(source);
  while (heads.size > 0) {
    const [source, message] = [...heads].reduce((least, each) => (each[1].seq < least[1].seq ? each : least));
    yield message;
    await advance(source);
  }
}

function isWellFormed({ chain, n, at, type, prev, hash }: StoredEvent): boolean {
  const isTimed = Number.isInteger(at) && !Number.isNaN(new Date(at).getTime());
  return isTimed && Number.isSafeInteger(n) && [chain, type, prev, hash].every((text) => typeof text === "string");
}

export function isSignable({ events }: Commit): boolean {
  return events.length > 0 && events.every(isWellFormed);
}

/** Nothing for a damaged message. It then shows as a gap, and stops neither a checkpoint nor an export. */
export async function readable(events: EventLog, message: StreamMessage): Promise<Commit | undefined> {
  try {
    const entry = await events.decode(message);
    return isSignable(entry) ? entry : undefined;
  } catch (error) {
    if (isBureauError(error) && error.retryable) throw error;
    return undefined;
  }
}

export async function* entriesOf(log: EventLog, chain: string, after = 0): AsyncGenerator<Commit> {
  for await (const message of messagesOf(log, chain, after)) {
    const entry = await readable(log, message);
    if (entry) yield entry;
  }
}

export async function chainOf(log: EventLog, chain: string): Promise<Commit[]> {
  const entries: Commit[] = [];
  for await (const entry of entriesOf(log, chain)) entries.push(entry);
  return entries;
}

/** Empty for what is not JSON. */
export function parsed<T>({ data }: { data: Uint8Array }): Partial<T> {
  try {
    return JSON.parse(new TextDecoder().decode(data)) ?? {};
  } catch {
    return {};
  }
}

/** The hash of every team that has been in force. */
export async function deployedTeams(events: EventLog): Promise<Set<string>> {
  const hashes = new Set<string>();
  for await (const commit of entriesOf(events, CONTROL_CHAIN)) {
    for (const { type, data } of commit.events)
      if (type === "team.deployed") hashes.add((data as { hash: string }).hash);
  }
  return hashes;
}
