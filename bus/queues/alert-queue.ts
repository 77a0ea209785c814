import {
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstream,
  jetstreamManager,
} from "@nats-io/jetstream";
import { type KV, Kvm } from "@nats-io/kv";
import type { NatsConnection } from "@nats-io/transport-node";
import { z } from "zod";
import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { Alert, alertBuckets } from "../../contracts/team/alerts.js";
import { sha256 } from "../../contracts/values/json.js";
import { CONFLICTS } from "../connection/api-codes.js";
import { readBatch } from "../connection/read-batch.js";

/** When a group may next be sent. One field serves as a sender's lease, the group window and the wait for a retry. */
const SendSchedule = z.object({ format: z.literal(1), notBefore: z.number(), failures: z.number() });
type SendSchedule = Omit<z.infer<typeof SendSchedule>, "format"> & { revision: number };

const MARK = JSON.stringify({ format: 1 });
const PAGE = 1_000;

/**
 * One channel's undelivered alerts. Each group (a kind and a cause) has a subject, which is purged once it is sent.
 * No gateway holds anything that another could not take over.
 */
export class AlertQueue {
  private constructor(
    private readonly channel: string,
    private readonly js: JetStreamClient,
    private readonly jsm: JetStreamManager,
    private readonly recent: KV,
    private readonly forever: KV,
  ) {}

  static async open(nc: NatsConnection, channel: string): Promise<AlertQueue> {
    const kvm = new Kvm(nc);
    const jsm = await jetstreamManager(nc, { checkAPI: false });
    const [recent, forever] = await Promise.all([kvm.open(alertBuckets.recent), kvm.open(alertBuckets.forever)]);
    return new AlertQueue(channel, jetstream(nc), jsm, recent, forever);
  }

  async add(alert: Alert): Promise<void> {
    const group = `${subjects.alert(this.channel)}.${hash(`${alert.kind}:${alert.cause}`)}`;
    const [marks, key] =
      alert.kind === "document_expired"
        ? [this.forever, group]
        : [this.recent, `raised.${this.channel}.${hash(alert.id)}`];
    if (await marks.get(key)) return;
    // Store before marking, so that a crash between the two loses nothing. The message id covers a race.
    await this.js.publish(group, JSON.stringify(alert), { msgID: key });
    await marks.put(key, MARK);
  }

  async groups(): Promise<string[]> {
    const { state } = await this.jsm.streams.info(streams.alerts, {
      subjects_filter: `${subjects.alert(this.channel)}.*`,
    });
    return Object.keys(state.subjects ?? {});
  }

  async schedule(group: string): Promise<SendSchedule> {
    const entry = await this.recent.get(group);
    const stored = entry?.operation === "PUT" ? SendSchedule.parse(entry.json()) : { notBefore: 0, failures: 0 };
    return { ...stored, revision: entry?.revision ?? 0 };
  }

  /** Undefined when another gateway has changed the schedule since `revision`. */
  async reschedule(group: string, { notBefore, failures, revision }: SendSchedule): Promise<SendSchedule | undefined> {
    try {
      const value = JSON.stringify({ format: 1, notBefore, failures });
      return { notBefore, failures, revision: await this.recent.put(group, value, { previousSeq: revision }) };
    } catch (error) {
      if (error instanceof JetStreamApiError && CONFLICTS.includes(error.code)) return undefined;
      throw error;
    }
  }

  /** The group's alerts, oldest first, until they run out or the deadline passes. */
  async *read(group: string, deadline: number): AsyncGenerator<{ alert: Alert; seq: number }> {
    let next = 1;
    do {
      const page = await readBatch(this.jsm, streams.alerts, { seq: next, next_by_subj: group, batch: PAGE });
      for (const message of page) {
        yield { alert: Alert.parse(message.json()), seq: message.seq };
        next = message.seq + 1;
      }
      if (page.length < PAGE) return;
    } while (Date.now() < deadline);
  }

  async remove(group: string, throughSeq: number): Promise<void> {
    await this.jsm.streams.purge(streams.alerts, { filter: group, seq: throughSeq + 1 });
  }
}

function hash(text: string): string {
  return sha256(text).slice(0, 32);
}
