import { randomUUID } from "node:crypto";
import type { z } from "zod";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import { PATROL_CLIENT } from "../../contracts/knowledge/patrol.js";
import type { SkillContract } from "../../contracts/skills/contract.js";
import { activeProfile } from "../../engine/control.js";
import { ROOT, type Run, runIdOf, stepOf } from "../../engine/run/run.js";
import { waitingFor } from "../../engine/run/waits.js";
import type { Services } from "../services.js";

/** A gateway's parts, as the patrol that is one of them sees the rest. */
export type Parts = Omit<Services, "patrol">;

const LOOK_MS = 5000;
/** Long enough for a worker to be started. */
const UNSTAFFED_MS = 60_000;

export interface Patience {
  signal: AbortSignal;
  waitMs: number;
}

interface Sender {
  client: string;
  address?: string;
  key?: string;
  labels?: Record<string, string>;
}

/** Starts a run whose input names stored files. The interceptor checks it like any other. */
export async function startRun(
  { handler, control }: Parts,
  { client, address, key = randomUUID(), labels = {} }: Sender,
  workflow: string,
  input: unknown,
): Promise<Run> {
  const attributes = activeProfile(control.state, client)?.attributes ?? {};
  const payload = { key, input, labels, attributes, address, seed: randomUUID() };
  return (await handler.execute(runIdOf(client, key), { type: "submit", data: { workflow, client }, payload })).run;
}

/** Waits for the run, but not for a role that is paused, out of routing, or long without workers. */
async function outcomeOf({ store, workforce }: Parts, started: Run, { signal, waitMs }: Patience): Promise<Run> {
  const giveUpAt = Date.now() + waitMs;
  const isOver = (run: Run): boolean => run.end !== undefined || run.standing > 0;
  for (let run = started, staffedAt = Date.now(); ; ) {
    run = await store.until(run, isOver, Math.min(LOOK_MS, giveUpAt - Date.now()), signal);
    if (waitingFor(run).every(({ role }) => !role || workforce.workersOf(role).length > 0)) staffedAt = Date.now();
    if (isOver(run) || signal.aborted || Date.now() >= Math.min(giveUpAt, staffedAt + UNSTAFFED_MS)) return run;
  }
}

/** Has workers do something for the gateway itself, on the record. What takes too long is cancelled. */
export async function errand(
  parts: Parts,
  target: string,
  input: unknown,
  patience: Patience,
  sender: Sender = { client: PATROL_CLIENT },
): Promise<unknown> {
  const started = await startRun(parts, sender, target, input);
  const run = await outcomeOf(parts, started, patience);
  if (run.end?.status === "succeeded") return stepOf(run, ROOT).answer?.output;
  if (run.stop) throw BureauError.from(run.stop.error);
  const waits = waitingFor(run).map(({ message }) => message);
  // It may have finished this moment, which the next check will show.
  await parts.handler.execute(run.id, { type: "cancel", data: { by: sender.client } }).catch(() => {});
  throw codedError("WORKERS_UNAVAILABLE", `${target} could not be done now. ${waits.join(" ")}`, {
    retryable: true,
  });
}

export function callSkill<Contract extends SkillContract>(
  parts: Parts,
  { name, version }: Contract,
  input: z.input<Contract["input"]>,
  patience: Patience,
  sender?: Sender,
): Promise<z.output<Contract["output"]>> {
  return errand(parts, `${name}@^${version}`, input, patience, sender) as Promise<z.output<Contract["output"]>>;
}
