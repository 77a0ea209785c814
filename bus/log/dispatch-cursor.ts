import { randomUUID } from "node:crypto";
import { AckPolicy } from "@nats-io/jetstream";
import { z } from "zod";
import { buckets, streams } from "../../contracts/runtime/subjects.js";
import { unlessMissing } from "../connection/missing.js";
import { whenAvailable } from "../connection/requester.js";
import type { Streams } from "../connection/streams.js";

const SAVED = { stream: `KV_${buckets.gateways}`, subject: `$KV.${buckets.gateways}.dispatched` };
const Saved = z.object({ format: z.literal(1), through: z.int() });

/** Release 0.1.0 kept the cursor as the ack floor of this consumer of the log. */
const FIRST_DISPATCHER = "dispatcher";

async function savedCursor(bus: Streams): Promise<{ through: number; revision: number }> {
  const stored = await bus.last(SAVED.stream, SAVED.subject);
  if (!stored) return { through: 0, revision: 0 };
  return { through: Saved.parse(JSON.parse(Buffer.from(stored.data).toString())).through, revision: stored.seq };
}

function textOf(through: number): string {
  return JSON.stringify({ format: 1, through });
}

/** The place up to which every commit's tasks, outcomes and alerts have gone out. One that is too low only repeats some. */
export async function dispatchCursor(bus: Streams): Promise<number> {
  return (await savedCursor(bus)).through;
}

export async function saveDispatchCursor(bus: Streams, through: number): Promise<void> {
  await bus.publish(SAVED.subject, textOf(through), { id: randomUUID() });
}

/** Never moves it back, as a gateway that was cut off would. Returns where it then stands. */
export async function advanceDispatchCursor(bus: Streams, through: number): Promise<number> {
  for (;;) {
    const saved = await savedCursor(bus);
    if (saved.through >= through) return saved.through;
    if ("seq" in (await bus.publish(SAVED.subject, textOf(through), { lastSeq: saved.revision }))) return through;
  }
}

/** Moves back a cursor that lies beyond a log that has lost its end. Call it before any append. */
export async function openDispatchCursor(bus: Streams): Promise<number> {
  const saved = await dispatchCursor(bus);
  const { state } = await whenAvailable(bus.manager.streams.info(streams.events));
  if (saved > state.last_seq) await saveDispatchCursor(bus, state.last_seq);
  return Math.min(saved, state.last_seq);
}

/** Call it once the gateways of 0.1.0 have stopped. */
export async function inheritDispatchCursor(bus: Streams): Promise<void> {
  const { consumers } = bus.manager;
  const first = await whenAvailable(unlessMissing(consumers.info(streams.events, FIRST_DISPATCHER)));
  if (!first) return;
  await saveDispatchCursor(bus, first.ack_floor.stream_seq);
  await openDispatchCursor(bus);
  await whenAvailable(unlessMissing(consumers.delete(streams.events, FIRST_DISPATCHER)));
}

/**
 * Each gateway of 0.1.0 pulls from the shared consumer, and follows the log through one of its own. It has that one from
 * its start, and the broker keeps it for 30 s after a crash, a freeze or a cut.
 */
export async function earlierGateways(bus: Streams): Promise<"none" | "quiet" | "at work"> {
  const consumers = await whenAvailable(bus.manager.consumers.list(streams.events).next());
  const shared = consumers.find(({ name }) => name === FIRST_DISPATCHER);
  if (!shared) return "none";
  const isFollowed = consumers.some(({ config }) => config.mem_storage && config.ack_policy === AckPolicy.None);
  return isFollowed || shared.num_waiting > 0 ? "at work" : "quiet";
}
