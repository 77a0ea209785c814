import { randomUUID } from "node:crypto";
import type { LogEntry } from "../../bus/event-log.js";
import {
  type AuditEntry,
  isStub,
  STUB_EVENT,
  type Stub,
  type StubPayload,
  type Unsigned,
} from "../../contracts/audit.js";
import type { RunEvent } from "../../contracts/events.js";
import { type Signer, signedEvent } from "../../engine/audit/signing.js";
import { chainFault, EMPTY_CHAIN, unseal } from "../../engine/chain.js";
import { evolve } from "../../engine/runs/evolve.js";
import type { Run } from "../../engine/runs/run.js";
import { isSettled } from "../../engine/runs/timing.js";
import { endOf } from "../chains.js";
import type { Services } from "../services.js";

export function stubIn(entry: AuditEntry | undefined): Stub | undefined {
  const event = entry?.events[0];
  return event && isStub(event) ? (event.data as Stub) : undefined;
}

/** The run, if it has ended with nothing left to do and its chain holds. A stub must not cover up damage. */
export function settledRun(runId: string, entries: LogEntry[]): Run | undefined {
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

export function summaryOf({ start, end, startedAt }: Run, entries: LogEntry[]): Omit<Unsigned<Stub>, "reason" | "by"> {
  const { client, workflow, bodyHash } = start;
  return { client, workflow, status: end?.status ?? "", startedAt, bodyHash, seqs: entries.map(({ seq }) => seq) };
}

/** False when the run has gone on since `last`. Its subject is never empty, so its key can never start it again. */
export async function appendStub(
  { events }: Services,
  signer: Signer,
  last: LogEntry,
  data: Unsigned<Stub>,
  payload?: StubPayload,
): Promise<boolean> {
  const sealing = { chain: last.chain, head: endOf(last).head, at: Date.now(), salt: randomUUID };
  const stub = signedEvent({ type: STUB_EVENT, data, payload }, sealing, signer);
  return (await events.append(last.chain, [stub], last.seq)) !== undefined;
}
