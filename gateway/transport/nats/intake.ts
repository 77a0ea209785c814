import { setTimeout as sleep } from "node:timers/promises";
import { KeyedMutex } from "../../../bus/connection/keyed-mutex.js";
import { senderOf } from "../../../bus/connection/serve.js";
import type { EventLog } from "../../../bus/log/event-log.js";
import { handQueuesTo, rankIntake } from "../../../bus/provision/client-queues.js";
import { flushesEachWrite } from "../../../bus/provision/stream-settings.js";
import { BulkAcks } from "../../../bus/queues/bulk-acks.js";
import { type Delivery, Puller, type Settlement } from "../../../bus/queues/puller.js";
import { isFiller } from "../../../bus/queues/rewrite.js";
import { failure, hasCode, isBureauError, parseOrRefuse, toFailure } from "../../../contracts/errors/errors.js";
import { consumers, streams } from "../../../contracts/runtime/subjects.js";
import { IdempotencyKey, Labels, Submission } from "../../../contracts/runtime/submission.js";
import { isRecord, parseMessage } from "../../../contracts/values/json.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { clientWithKey, natsNameOf } from "../../../engine/control.js";
import { runIdOf } from "../../../engine/run/run.js";
import type { Logger } from "../../../telemetry/log.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Peers } from "../../control/peers.js";
import type { LogWatch } from "../../health/log-watch.js";
import type { Storage } from "../../health/storage.js";
import type { Admission } from "../../runtime/admission.js";
import { explain } from "../../runtime/explain.js";
import type { Sender, Submissions } from "../../runtime/submissions.js";

const SLOTS = 128;
const KEY_RETIRED = failure("UNAUTHENTICATED", "The NATS key that sent this has since been rotated or revoked.");

/** NATS keeps a header's letter case as the sender wrote it. */
function headerOf({ message: { headers } }: Delivery, wanted: string): string | undefined {
  const name = headers?.keys().find((key) => key.toLowerCase() === wanted);
  return name && headers?.get(name);
}

function keyOf(delivery: Delivery): string {
  // The time tells apart two messages with one sequence, should the stream ever be made anew.
  return (
    headerOf(delivery, "idempotency-key") || headerOf(delivery, "nats-msg-id") || `${delivery.seq}@${delivery.storedAt}`
  );
}

interface IntakeParts {
  submissions: Submissions;
  admission: Admission;
  storage: Storage;
  control: ControlLog;
  peers: Peers;
  watch: Pick<LogWatch, "favoursGroups">;
  events: EventLog;
  log: Logger;
  closing: AbortSignal;
}

/** Takes what clients publish, each from a stream of its own, so that none can hold up another. */
export class Intake {
  private readonly pullers = new Map<string, { puller: Puller; acks: BulkAcks }>();
  /** By client, the NATS name that this gateway last handed its queues to. */
  private readonly holders = new Map<string, string>();
  private readonly ranked = new Set<string>();
  private readonly waitingForRoom = new KeyedMutex();

  constructor(private readonly parts: IntakeParts) {}

  /** Also finishes a rotation or revocation whose gateway died before it had handed the queues over. */
  async followClients(): Promise<void> {
    const { control, events } = this.parts;
    this.pullFromAll();
    for (const client of control.state.clients.values()) {
      if (this.rank() > 0 && !this.ranked.has(client.name)) {
        await rankIntake(events.streams.manager, client.name);
        this.ranked.add(client.name);
      }
      const natsName = natsNameOf(client);
      if (natsName === (this.holders.get(client.name) ?? client.name)) continue;
      await handQueuesTo(events.streams, natsName);
      this.holders.set(client.name, natsName);
    }
  }

  /** Where commits go in groups, one gateway's large groups cost less than several small ones. So the oldest is filled first. */
  private rank(): number {
    return this.parts.watch.favoursGroups ? this.parts.peers.seniors : 0;
  }

  private pullFromAll(): void {
    for (const client of this.parts.control.state.clients.keys()) {
      if (this.pullers.has(client)) continue;
      const { events, control } = this.parts;
      const stream = streams.submissions(client);
      const acks = new BulkAcks(events.streams, stream, () => flushesEachWrite(control.team.manifest.settings.broker));
      const puller = new Puller({
        nc: events.streams.nc,
        stream,
        consumer: consumers.intake,
        slots: SLOTS,
        rank: () => this.rank(),
        keepAliveMs: 2000,
        handle: acks.around((delivery) =>
          this.take(client, delivery).catch((error: unknown) =>
            hasCode(explain(this.parts.log, error), "RUN_QUARANTINED") ? "ack" : "retry",
          ),
        ),
      });
      this.pullers.set(client, { puller, acks });
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.pullers.values()].map(({ puller, acks }) => puller.drain().then(() => acks.stop())));
  }

  /** The broker has already accepted the message, so a high rate or a full disk makes it wait rather than fail. */
  private async waitForRoom(client: string): Promise<void> {
    const { admission, storage, closing } = this.parts;
    while (storage.isNearlyFull && !closing.aborted) await sleep(500);
    for (let waitMs = admission.spend(client); waitMs > 0 && !closing.aborted; waitMs = admission.spend(client)) {
      await sleep(Math.min(waitMs, 500));
    }
  }

  private async take(client: string, delivery: Delivery): Promise<Settlement> {
    const { parts } = this;
    if (isFiller(delivery.message.headers, delivery.message.data)) return "ack";
    await this.waitingForRoom.run(client, () => this.waitForRoom(client));
    if (parts.closing.aborted) return "retry";
    const key = keyOf(delivery);
    const sender: Sender = {
      client,
      key: key.slice(0, LIMITS.keyLength),
      submissionSeq: delivery.seq,
      acceptedAt: Math.floor(Number(delivery.storedAt) / 1e6),
      traceparent: headerOf(delivery, "traceparent"),
    };
    let body: unknown;
    let submission: Submission;
    try {
      body = parseMessage(delivery.message.data);
      submission = parseOrRefuse(Submission, body, "REQUEST_INVALID", "The submission");
      parseOrRefuse(IdempotencyKey, key, "REQUEST_INVALID", "The idempotency key");
    } catch (error) {
      if (!isBureauError(error)) throw error;
      const labels = Labels.safeParse(isRecord(body) && body.labels).data ?? {};
      await parts.submissions.recordRefusal(
        { ...sender, traceparent: undefined },
        { workflow: "", input: null, labels },
        toFailure(error),
      );
      return "ack";
    }
    await parts.control.confirm();
    if (clientWithKey(parts.control.state, senderOf(delivery.message)))
      await parts.submissions.submit(sender, submission);
    else await this.refuseRetiredKey(sender, submission);
    return "ack";
  }

  /** What a retired key left waiting is refused on the record, so its client hears of it and can send it again. */
  private async refuseRetiredKey(sender: Sender, submission: Submission): Promise<void> {
    const started = await this.parts.events.lastSeq(runIdOf(sender.client, sender.key));
    // A run that has its key answers for it: this is a redelivery or a repeat.
    if (started === 0) await this.parts.submissions.recordRefusal(sender, submission, KEY_RETIRED);
  }
}
