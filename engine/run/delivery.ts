import type { RunEvent } from "../../contracts/events/run-events.js";
import type { DeliveryView } from "../../contracts/runtime/views.js";
import type { Delivery, Run } from "./run.js";

type WebhookEvent = Extract<RunEvent, { type: `webhook.${string}` }>;

/** By then, each try that may be on its way has ended. */
export function triesEndAt(delivery: Delivery | undefined): number {
  const { claim, dueAt = 0, strayUntil = 0 } = delivery ?? {};
  return Math.max(claim === undefined ? 0 : dueAt, strayUntil);
}

/** The run's delivery as an event leaves it. `run.n` is the event's own position. */
export function deliveryAfter(run: Run, event: WebhookEvent, at: number): Delivery | undefined {
  const { delivery } = run;
  const strayUntil = triesEndAt(delivery) || undefined;
  if (event.type === "webhook.queued")
    return { seq: event.data.seq, status: "pending", queuedAt: at, attempts: 0, dueAt: at, strayUntil };
  if (!delivery) return undefined;
  const settled = { ...delivery, claim: undefined, dueAt: undefined };
  switch (event.type) {
    case "webhook.attempted":
      return { ...delivery, attempts: delivery.attempts + 1, claim: run.n, dueAt: event.data.leaseUntil };
    case "webhook.failed":
      return { ...settled, dueAt: event.data.retryAt, reason: event.data.reason };
    case "webhook.delivered":
      // The run may have had news while this was on its way.
      if (event.data.seq !== delivery.seq) return delivery;
      return { ...settled, status: "delivered", endedAt: at, reason: undefined };
    case "webhook.abandoned":
      return { ...settled, status: "abandoned", endedAt: at, reason: event.data.reason };
    case "webhook.dropped":
      return { ...settled, status: "dropped", endedAt: at, reason: event.data.reason, strayUntil };
  }
}

/** The same for every try at one outcome. It has no dot, which parts the fields that a signature covers. */
export function deliveryIdOf(run: Run, { seq }: Delivery): string {
  return `msg_${run.id}_${seq}`;
}

export function deliveryView(run: Run): DeliveryView | undefined {
  if (!run.delivery) return undefined;
  const { status, attempts, reason, dueAt, claim, endedAt } = run.delivery;
  const shown = (time?: number): string | undefined => (time === undefined ? undefined : new Date(time).toISOString());
  const nextAttemptAt = claim === undefined ? shown(dueAt) : undefined;
  return { id: deliveryIdOf(run, run.delivery), status, attempts, reason, nextAttemptAt, endedAt: shown(endedAt) };
}
