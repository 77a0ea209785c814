import { setTimeout as sleep } from "node:timers/promises";
import type { AlertQueue } from "../../../bus/queues/alert-queue.js";
import { messageOf } from "../../../contracts/errors/errors.js";
import type { Logger } from "../../../telemetry/log.js";
import type { Send } from "./channels.js";
import { addToDigest, type Digest } from "./digest.js";

interface AlertSenderOptions {
  queue: AlertQueue;
  send: Send;
  groupWindow: number;
  log: Logger;
}

const POLL_MS = 1_000;
/** A storm wakes the sender without pause. */
const ROUND_GAP_MS = 50;
const READ_MS = 5_000;
const SEND_TIMEOUT_MS = 20_000;
/** Outlasts a read and a send. If a gateway dies while it sends, another takes over after this long. */
const LEASE_MS = 35_000;
const RETRY_MIN_MS = 500;
const RETRY_MAX_MS = 60_000;
const STOP_GRACE_MS = 1_000;

/** Delivers one channel's alerts, at least once. Each channel has its own, so a dead one holds up no other. */
export class AlertSender {
  private readonly stopping = new AbortController();
  private woken = new AbortController();
  private sending = new AbortController();
  private running = Promise.resolve();
  /** What the broker last said of each waiting group, to save asking again in every round. */
  private notBefore = new Map<string, number>();

  constructor(private readonly options: AlertSenderOptions) {}

  start(): void {
    this.running = this.run();
  }

  wake(): void {
    this.woken.abort();
  }

  /** A send that is still going after a short grace is cut off, and left for the next gateway. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    const timer = setTimeout(() => this.sending.abort(new Error("the gateway is stopping")), STOP_GRACE_MS);
    await this.running;
    clearTimeout(timer);
  }

  private async run(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      this.woken = new AbortController();
      await this.round().catch((error: unknown) => {
        this.options.log.warn({ reason: messageOf(error) }, "Cannot reach the queue of alerts; trying again");
      });
      await pause(POLL_MS, this.woken.signal);
      await pause(ROUND_GAP_MS, this.stopping.signal);
    }
  }

  private async round(): Promise<void> {
    const groups = await this.options.queue.groups();
    this.notBefore = new Map(groups.map((group) => [group, this.notBefore.get(group) ?? 0]));
    for (const [group, notBefore] of this.notBefore) {
      if (this.stopping.signal.aborted) return;
      if (notBefore <= Date.now()) await this.visit(group);
    }
  }

  private async visit(group: string): Promise<void> {
    const { queue, groupWindow, log } = this.options;
    const schedule = await queue.schedule(group);
    if (schedule.notBefore > Date.now()) {
      // Not for longer than a window: this may be a lease, which its holder gives back early.
      this.notBefore.set(group, Math.min(schedule.notBefore, Date.now() + Math.min(groupWindow, LEASE_MS)));
      return;
    }
    const lease = await queue.reschedule(group, { ...schedule, notBefore: Date.now() + LEASE_MS });
    if (!lease) return;
    let waitMs: number;
    let failures = 0;
    try {
      waitMs = (await this.deliver(group)) ? groupWindow : 0;
    } catch (error) {
      failures = lease.failures + 1;
      waitMs = Math.min(RETRY_MIN_MS * 2 ** lease.failures, RETRY_MAX_MS);
      log.error({ reason: messageOf(error), failures, retryInMs: waitMs }, "An alert could not be delivered");
    }
    await queue.reschedule(group, { ...lease, failures, notBefore: Date.now() + waitMs });
    // With many groups waiting, do not hammer a channel that is down or over its rate limit.
    if (failures > 0) await pause(RETRY_MIN_MS, this.stopping.signal);
  }

  /** False when there was nothing to send, as when this server's copy of the stream lags. */
  private async deliver(group: string): Promise<boolean> {
    const { queue, send } = this.options;
    const sending = new AbortController();
    this.sending = sending;
    let digest: Digest | undefined;
    let lastSeq = 0;
    for await (const { alert, seq } of queue.read(group, Date.now() + READ_MS)) {
      digest = addToDigest(digest, alert);
      lastSeq = seq;
    }
    if (!digest || this.stopping.signal.aborted) return false;
    const timer = setTimeout(() => sending.abort(new Error(`no answer in ${SEND_TIMEOUT_MS} ms`)), SEND_TIMEOUT_MS);
    await send(digest, sending.signal).finally(() => clearTimeout(timer));
    await queue.remove(group, lastSeq);
    return true;
  }
}

function pause(millis: number, signal: AbortSignal): Promise<void> {
  return sleep(millis, undefined, { signal }).catch(() => {});
}
