import type { StreamInfo } from "@nats-io/jetstream";
import { unlessMissing } from "../../bus/connection/missing.js";
import { whenAvailable } from "../../bus/connection/requester.js";
import type { Streams } from "../../bus/connection/streams.js";
import { isOpen, OUTCOME_ACK_WAIT_MS, reviveOutcomes, routeOutcomes } from "../../bus/provision/outcome-queues.js";
import {
  bringBack,
  keepsAcked,
  outcomeConsumer,
  outcomesInfo,
  removeAcked,
  trimToFloor,
} from "../../bus/queues/acked-outcomes.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import { natsNameOf } from "../../engine/control.js";
import type { ControlLog } from "../control/control-log.js";

const ROUND_MS = 1000;
/** A client's outcomes are trimmed when this many have come, or after the ack wait. */
const BATCH = 1000;

/** What was last seen of a client's consumer. */
interface Look {
  at: number;
  /** How many outcomes were left in the stream. */
  left: number;
  floor: number;
  /** When the floor was first seen there, and how far the consumer had delivered by then. */
  stuck: { since: number; through: number };
}

/** Removes acked outcomes where the broker does not. Every gateway does, and the first leaves nothing for the others. */
export class OutcomeTrimmer {
  private readonly looks = new Map<string, Look>();
  private lastRoundAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly bus: Streams,
    private readonly control: Pick<ControlLog, "state" | "team" | "refresh">,
    private readonly now = (): number => performance.now(),
  ) {}

  async trim(): Promise<void> {
    if (this.now() - this.lastRoundAt < ROUND_MS) return;
    this.lastRoundAt = this.now();
    await whenAvailable(this.round());
  }

  private async round(): Promise<void> {
    const { bus, control } = this;
    const info = await unlessMissing(outcomesInfo(bus));
    if (!info || !isOpen(info)) return reviveOutcomes(bus, control.team.manifest.settings.broker);
    const cap = info.config.max_msgs_per_subject;
    for (const client of control.state.clients.keys()) {
      if (info.state.subjects?.[subjects.outcomeAside(client)]) await bringBack(bus, info, client);
      const stored = info.state.subjects?.[subjects.outcome(client)] ?? 0;
      const last = this.looks.get(client);
      if (last) last.left = Math.min(last.left, stored);
      const isDue = !last || stored - last.left >= BATCH || this.now() - last.at >= OUTCOME_ACK_WAIT_MS;
      if (stored > 0 && (isDue || (keepsAcked(info) && stored > cap - BATCH))) await this.look(info, client, stored);
    }
  }

  private natsNameOf(client: string): string {
    const record = this.control.state.clients.get(client);
    return record ? natsNameOf(record) : client;
  }

  private async look(info: StreamInfo, client: string, stored: number): Promise<void> {
    const { bus } = this;
    const consumer = await outcomeConsumer(bus, this.natsNameOf(client));
    if (!consumer) {
      // Its stream was replaced, or its key, which this gateway may not have heard yet.
      await this.control.refresh();
      return routeOutcomes(bus, this.natsNameOf(client));
    }
    const [at, floor, last] = [this.now(), consumer.ack_floor.stream_seq, this.looks.get(client)];
    const isStuck = last?.floor === floor && last.stuck.through > floor;
    const stuck = isStuck ? last.stuck : { since: at, through: consumer.delivered.stream_seq };
    const unread = consumer.num_pending + consumer.num_ack_pending;
    const acked = stored - unread;
    if (keepsAcked(info) && floor >= info.state.first_seq && !isStuck) await trimToFloor(bus, consumer);
    if (keepsAcked(info) && isStuck && acked > 0) {
      // A client that is there and has had nothing sent again says that it is still working on it.
      const isForgotten = consumer.num_redelivered > 0 || !consumer.push_bound;
      const isOverdue = isForgotten && at - stuck.since >= OUTCOME_ACK_WAIT_MS;
      const isCrowding = acked >= info.config.max_msgs_per_subject / 2;
      if (isOverdue || isCrowding) await removeAcked(bus, consumer.name, stuck.through);
    }
    this.looks.set(client, { at, left: isStuck ? stored : unread, floor, stuck });
  }
}
