import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../contracts/errors/errors.js";
import { type CommitBody, decodeCommit, encodeCommit } from "../../contracts/events/codec.js";
import type { Commit, StoredEvent } from "../../contracts/events/commit.js";
import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { orElse } from "../../contracts/values/functions.js";
import { MESSAGE_BYTES_MAX } from "../../contracts/values/limits.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { Blobs } from "../blobs/blobs.js";
import { whenAvailable } from "../connection/requester.js";
import type { StreamMessage, Streams } from "../connection/streams.js";
import { GroupWriter } from "./group-writer.js";

/** Has a say before each append, and hears how it went. */
export interface AppendWatch {
  /** Whether the log is known to be whole, and its leader to be the real one. `prove` waits for that, or throws. */
  isProved: boolean;
  prove(): Promise<void>;
  /** Whether the broker stores commits faster in groups. */
  readonly favoursGroups: boolean;
  /** Throws or rejects unless this process may decide and sign. */
  vouch(): Promise<void> | undefined;
  appended(commit: Commit): Promise<void> | undefined;
  failed(): void;
}

const APPEND_PATIENCE_MS = 10_000;
const FILE_KEY = '"$blob"';
const utf8 = new TextDecoder();

/** For reading a chain, or with ">" all. The broker would match `bureau.event.>` against each subject that it holds. */
export function filterOf(chain: string): string {
  return chain === ">" ? chain : subjects.event(chain);
}

export function chainOfSubject(subject: string): string {
  return subject.slice(subjects.event("").length);
}

/** A message as the stream itself has it, without fetching a large commit's file. Empty for one that cannot be read. */
export function bodyOf({ seq, subject, data }: StreamMessage): CommitBody {
  return orElse(() => decodeCommit(utf8.decode(data), seq, chainOfSubject(subject)), { events: [] });
}

export class EventLog {
  /** Hears of each commit that this process has appended. */
  onAppend: (commit: Commit) => void = () => {};
  private readonly groups: GroupWriter;

  constructor(
    readonly streams: Streams,
    readonly blobs: Blobs,
    private readonly watch?: AppendWatch,
  ) {
    this.groups = new GroupWriter(streams);
  }

  vouch(): Promise<void> | undefined {
    return this.watch?.vouch();
  }

  /**
   * Appends a commit if the chain still ends at `lastSeq`. Returns nothing when another commit came first.
   * `keep` has the commit before `onAppend` does.
   */
  async append(
    chain: string,
    events: StoredEvent[],
    lastSeq: number,
    keep?: (commit: Commit) => void,
  ): Promise<Commit | undefined> {
    const whole = encodeCommit({ events });
    const bytes = Buffer.byteLength(whole);
    const message = bytes > MESSAGE_BYTES_MAX ? await this.byReference(chain, Buffer.from(whole), events) : whole;
    const subject = subjects.event(chain);
    const giveUpAt = steadyNow() + APPEND_PATIENCE_MS;
    for (let isRepeat = false; ; isRepeat = true) {
      try {
        const vouching = this.vouch();
        if (vouching) await vouching;
        const published = await (this.watch?.favoursGroups
          ? this.groups.write({ subject, data: message, lastSeq })
          : this.streams.publish(subject, message, { lastSeq }));
        let commit: Commit | undefined;
        if ("seq" in published) {
          commit = { seq: published.seq, chain, events, bytes, mayNameFiles: whole.includes(FILE_KEY), isOwn: true };
        } else if (isRepeat) {
          // The write that timed out may be the very one that this repeat conflicts with.
          const [first] = await this.read(chain, lastSeq, { confirmed: true });
          if (first && first.events.at(-1)?.hash === events.at(-1)?.hash) commit = first;
        }
        if (!commit) return undefined;
        await this.watch?.appended(commit);
        keep?.(commit);
        this.onAppend(commit);
        return commit;
      } catch (error) {
        if (!hasCode(error, "BROKER_UNAVAILABLE")) throw error;
        this.watch?.failed();
        if (steadyNow() > giveUpAt) throw error;
        await sleep(100);
      }
    }
  }

  /** The stream keeps the hashes, so it verifies by itself, unless there are too many events even for that. */
  private async byReference(chain: string, whole: Uint8Array, events: StoredEvent[]): Promise<string> {
    // A commit that loses its race is named by no message, so an erasure finds it by its owner.
    const { $blob: blob } = await this.blobs.put(whole, `decision-${chain}`);
    const bare = encodeCommit({ blob, events: events.map((event) => ({ ...event, sealed: undefined })) });
    return Buffer.byteLength(bare) > MESSAGE_BYTES_MAX ? encodeCommit({ blob, events: [] }) : bare;
  }

  async decode({ seq, subject, data }: StreamMessage): Promise<Commit> {
    const text = utf8.decode(data);
    const chain = chainOfSubject(subject);
    const { events, blob } = decodeCommit(text, seq, chain);
    if (blob) return this.decode({ seq, subject, data: await this.blobs.get(blob) });
    return { seq, chain, events, bytes: data.length, mayNameFiles: text.includes(FILE_KEY) };
  }

  /** Up to `count` messages from a place on, and how far that has read. Removed messages leave their places empty. */
  async stretch(from: number, count: number): Promise<{ messages: StreamMessage[]; through: number }> {
    const { value: messages = [] } = await this.streams.after(streams.events, ">", from - 1, count).next();
    if (messages.length > 0) return { messages, through: messages.at(-1).seq };
    // A replica lags, or the log's last messages are gone. Its end is asked first, since it may grow meanwhile.
    const { state } = await whenAvailable(this.streams.manager.streams.info(streams.events));
    const first = await this.streams.first(streams.events, ">", from);
    if (first) return { messages: [first], through: first.seq };
    // In a cluster, the real leader may have named the end, and a deposed one found nothing. The next commit will tell.
    return { messages: [], through: this.streams.nc.info?.cluster ? from - 1 : state.last_seq };
  }

  async last(chain: string): Promise<Commit | undefined> {
    const message = await this.streams.last(streams.events, filterOf(chain));
    return message && this.decode(message);
  }

  /** The leader's word on where a chain ends. ">" asks about the whole stream. */
  async lastSeq(chain: string): Promise<number> {
    if (this.watch && !this.watch.isProved) await this.watch.prove();
    return (await this.streams.last(streams.events, filterOf(chain)))?.seq ?? 0;
  }

  /** A chain's commits after a sequence, or with ">" the whole stream's. */
  async *scan(chain: string, afterSeq: number): AsyncGenerator<Commit> {
    for await (const messages of this.streams.after(streams.events, filterOf(chain), afterSeq)) {
      for (const message of messages) yield await this.decode(message);
    }
  }

  /** When `confirmed`, it reads at least as far as the leader says that the chain goes. */
  async read(chain: string, afterSeq: number, { confirmed = false } = {}): Promise<Commit[]> {
    const commits: Commit[] = [];
    const reached = (): number => commits.at(-1)?.seq ?? afterSeq;
    for (let round = 0; ; round++) {
      if (confirmed && (await this.lastSeq(chain)) <= reached()) return commits;
      if (round > 1) await sleep(20);
      for await (const commit of this.scan(chain, reached())) commits.push(commit);
      if (!confirmed || (commits.length > 0 && this.streams.nc.info?.cluster === undefined)) return commits;
    }
  }
}
