import { setTimeout as sleep } from "node:timers/promises";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import { type EventLog, filterOf } from "../../../../bus/log/event-log.js";
import { isBureauError } from "../../../../contracts/errors/errors.js";
import { controlEventsOf } from "../../../../contracts/events/codec.js";
import { CONTROL_CHAIN, type Commit, type StoredEvent } from "../../../../contracts/events/commit.js";
import { streams as names } from "../../../../contracts/runtime/subjects.js";

/** A chain's messages after a place, or with ">" the whole stream's, at least as far as the leader says that it goes. */
export async function* messagesOf(events: EventLog, chain: string, after: number): AsyncGenerator<StreamMessage> {
  for (let reached = after, goal = await events.lastSeq(chain); reached < goal; ) {
    for await (const batch of events.streams.after(names.events, filterOf(chain), reached)) {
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

/** Nothing for a damaged message. It then shows as a gap, and stops neither a checkpoint nor an export. */
export async function readable(events: EventLog, message: StreamMessage): Promise<Commit | undefined> {
  try {
    return await events.decode(message);
  } catch (error) {
    if (isBureauError(error) && error.retryable) throw error;
    return undefined;
  }
}

export async function* commitsOf(log: EventLog, chain: string, after = 0): AsyncGenerator<Commit> {
  for await (const message of messagesOf(log, chain, after)) {
    const commit = await readable(log, message);
    if (commit) yield commit;
  }
}

export async function chainOf(log: EventLog, chain: string): Promise<Commit[]> {
  const commits: Commit[] = [];
  for await (const commit of commitsOf(log, chain)) commits.push(commit);
  return commits;
}

export function eventsIn(commits: Commit[]): StoredEvent[] {
  return commits.flatMap(({ events }) => events);
}

/** The hash of every team that has been in force. */
export async function deployedTeams(events: EventLog): Promise<Set<string>> {
  const changes = (await chainOf(events, CONTROL_CHAIN)).flatMap(controlEventsOf);
  return new Set(changes.flatMap(({ type, data }) => (type === "team.deployed" ? data.hash : [])));
}
