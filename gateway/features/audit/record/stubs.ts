import { randomUUID } from "node:crypto";
import { chainFault, EMPTY_CHAIN, unseal } from "../../../../audit/chain.js";
import { type Signer, signedEvent } from "../../../../audit/signer.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import type { RunEvent } from "../../../../contracts/events/run-events.js";
import {
  isStub,
  STUB_EVENT,
  type Stub,
  type StubPayload,
  type Unsigned,
} from "../../../../contracts/events/signed-events.js";
import { isSettled } from "../../../../engine/run/due-times.js";
import { evolve } from "../../../../engine/run/evolve.js";
import type { Run } from "../../../../engine/run/run.js";
import { endOf } from "../../../control/chains.js";

export function stubIn(entry: Commit | undefined): Stub | undefined {
  const event = entry?.events[0];
  return event && isStub(event) ? (event.data as Stub) : undefined;
}

/** The run, if it has ended with nothing left to do and its chain holds. A stub must not cover up damage. */
export function settledRun(runId: string, entries: Commit[]): Run | undefined {
  const events = entries.flatMap((entry) => entry.events);
  if (events.some((event, at) => isStub(event) || chainFault(event, events[at - 1] ?? EMPTY_CHAIN))) return undefined;
  try {
    const run = evolve(
      runId,
      undefined,
      events.map((event) => ({ event: unseal(event) as RunEvent, at: event.at })),
    );
    return run && isSettled(run) ? run : undefined;
  } catch {
    // It is quarantined, so nobody knows whether it is open.
    return undefined;
  }
}

export function summaryOf({ start, end, startedAt }: Run, entries: Commit[]): Omit<Unsigned<Stub>, "reason" | "by"> {
  const { client, workflow, bodyHash } = start;
  return { client, workflow, status: end?.status ?? "", startedAt, bodyHash, seqs: entries.map(({ seq }) => seq) };
}

/** False when the run has gone on since `last`. Its subject is never empty, so its key can never start it again. */
export async function appendStub(
  events: EventLog,
  signer: Signer,
  last: Commit,
  data: Unsigned<Stub>,
  payload?: StubPayload,
): Promise<boolean> {
  const sealing = { chain: last.chain, head: endOf(last).head, at: Date.now(), salt: randomUUID };
  const stub = signedEvent({ type: STUB_EVENT, data, payload }, sealing, signer);
  return (await events.append(last.chain, [stub], last.seq)) !== undefined;
}
