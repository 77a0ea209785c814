import { randomUUID } from "node:crypto";
import type { Streams } from "../../../../bus/connection/streams.js";
import { isFiller, storedMessages } from "../../../../bus/queues/rewrite.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import { CHAT_BUCKET, type ChatRecord } from "../../../../contracts/team/chat.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { hashOf } from "../../../../contracts/values/json.js";
import { markOf } from "../../../projections/marks.js";
import { type LabelPairs, requestIn, sessionOf } from "./copies.js";

const STREAM = `KV_${CHAT_BUCKET}`;
const PREFIX = `$KV.${CHAT_BUCKET}.`;
const ENDED = `${PREFIX}ended.`;

/** The sessions as they were when an erasure began. */
export class Chats {
  /** By a session's mark, a turn's id, or a record's own key: the keys of the records that belong with it. */
  private readonly related = new Map<string, string[]>();
  /** The marks of the sessions that carry the labels. */
  readonly labelled = new Set<string>();

  /** Records of 0.1.0 that neither a label nor a run leads to. They may be anyone's, and nothing rests on them. */
  readonly ownerless = new Set<string>();

  private constructor(
    private readonly streams: Streams,
    private readonly wanted: string[],
  ) {}

  static async read(streams: Streams, erased: LabelPairs): Promise<Chats> {
    const wanted = erased.map((pair) => markOf(...pair));
    const chats = new Chats(streams, wanted);
    const recentTurns = new Set<string>();
    for await (const message of storedMessages(streams, STREAM)) {
      if (isFiller(message.header, message.data) || message.data.length === 0) continue;
      const key = message.subject.slice(PREFIX.length);
      const { chat, labels = [], recent = [], memory, move } = message.json<ChatRecord>();
      if (!chat && (memory ? !memory.topic : move && "say" in move)) chats.ownerless.add(key);
      const turns = recent.map(({ turnId }) => `key.${turnId}`);
      const names = [key, ...turns, ...(chat ? [chat] : [])];
      for (const name of names) getOrInsert(chats.related, name, () => []).push(...names);
      if (chat && wanted.every((mark) => mark === chat || labels.includes(mark))) chats.labelled.add(chat);
      for (const turn of turns) recentTurns.add(turn);
    }
    // These share the fate of their session.
    for (const turn of recentTurns) chats.ownerless.delete(turn);
    return chats;
  }

  /** Each labelled session leaves its marks behind, since nothing else leads to those of its runs that lack the labels. */
  async end(): Promise<void> {
    for (const chat of this.labelled) {
      const marks = JSON.stringify({ format: 1, chat, labels: this.wanted });
      await this.streams.publish(ENDED + chat, marks, { id: randomUUID() });
    }
    await this.forget([...this.labelled, ...this.ownerless]);
  }

  /** For when none of the session's runs is left. */
  async dropMarks(chat: string): Promise<void> {
    await this.streams.manager.streams.purge(STREAM, { filter: ENDED + chat });
  }

  /** Ends the session that started this run, so that no follow-up repeats its words. */
  forgetSessionOf(commits: Commit[]): Promise<void> {
    const request = requestIn(commits);
    if (!request.key?.startsWith("chat:")) return Promise.resolve();
    const { client } = (commits[0]?.events[0]?.data ?? {}) as { client?: string };
    const session = sessionOf(request);
    const names = session ? [markOf("chat", session), `session.${hashOf([client, request.onBehalfOf], session)}`] : [];
    return this.forget([...names, `key.${request.key.slice("chat:".length)}`]);
  }

  private async forget(names: Iterable<string>): Promise<void> {
    const reached = new Set(names);
    for (const name of reached) {
      for (const other of this.related.get(name) ?? []) reached.add(other);
      this.related.delete(name);
      if (/^(key|session)\.[0-9a-f]+$/.test(name))
        await this.streams.manager.streams.purge(STREAM, { filter: PREFIX + name });
    }
  }
}
