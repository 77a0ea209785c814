import { outlastOutage } from "../bus/connection/outages.js";
import type { Run } from "../engine/run/run.js";
import type { GatewayFeatures } from "./assemble-features.js";
import type { Runtime } from "./assemble-runtime.js";
import { HeldRuns } from "./runtime/held-runs.js";
import { type Job, repeat } from "./runtime/jobs.js";
import { KeyTurns } from "./runtime/key-turns.js";
import { OutcomeTrimmer } from "./runtime/outcome-trimmer.js";
import { recoveryTicks } from "./runtime/recovery-ticks.js";
import { refillQueues } from "./runtime/refill-queues.js";
import { TaskRequests } from "./runtime/tasks/task-requests.js";
import { Timers, tickerOfNewRuns } from "./runtime/timers.js";
import { Withdrawals } from "./runtime/withdrawals.js";
import { serveClients } from "./transport/nats/client-api.js";
import { Intake } from "./transport/nats/intake.js";
import { serveWorkers } from "./transport/nats/worker-api.js";

/** Starts all the work that gateways share. Returns what ends it. */
async function start(runtime: Runtime, features: GatewayFeatures, isRestoring: boolean): Promise<() => Promise<void>> {
  const { events, control, definitions, store, handler, workforce, projections, dispatcher, outbox, log, closing } =
    runtime;
  const { agenda } = projections;
  const { operations, submissions, taskHooks } = features;
  const { nc } = events.streams;
  const tasks = new TaskRequests(
    handler,
    store,
    definitions,
    events,
    control,
    workforce,
    runtime.feeders,
    taskHooks,
    closing,
    runtime.peers.id,
  );
  const subscriptions = await Promise.all([
    outlastOutage(() => serveWorkers(nc, tasks, runtime.peers.id, log)),
    outlastOutage(() => serveClients({ ...runtime, nc, operations })),
  ]);
  const ender = new AbortController();
  const onTicked = (run: Run): void => projections.update(run);
  const timers = isRestoring ? undefined : new Timers({ ...runtime, agenda, onTicked });
  const held = isRestoring ? undefined : new HeldRuns({ ...runtime, agenda, onTicked });
  const turns = isRestoring ? undefined : new KeyTurns(agenda.keys, handler, log);
  const intake = new Intake({ ...runtime, submissions });
  const withdrawals = new Withdrawals({ ...runtime, bus: events.streams, agenda });
  const trimmer = new OutcomeTrimmer(events.streams, control);
  const jobs: Job[] = isRestoring
    ? [tickerOfNewRuns(agenda, handler)]
    : [
        () => intake.followClients(),
        () => trimmer.trim(),
        () => withdrawals.pass(ender.signal),
        () => runtime.unwanted.sweep(),
        async () => turns?.pass(),
        () => refillQueues(events.streams, control.team.manifest, agenda, dispatcher, log),
        recoveryTicks(control, agenda, handler, log),
        ...features.jobs(ender.signal),
      ];
  const repeating = repeat([...jobs, () => outbox.takeOver(ender.signal)], ender.signal, log);
  return async () => {
    ender.abort();
    for (const subscription of subscriptions) subscription.unsubscribe();
    await Promise.all([intake.stop(), timers?.stop(), held?.stop(), turns?.stop(), repeating]);
    await outbox.drain();
  };
}

/** A gateway that must not decide takes none of the shared work, so that the others get all of it. */
export class SharedWork {
  private end: (() => Promise<void>) | undefined;
  private faultCode: string | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly features: GatewayFeatures,
    private readonly isRestoring = false,
  ) {}

  async follow(): Promise<void> {
    const { watch, log } = this.runtime;
    const { fault } = watch;
    if (fault && fault.code !== this.faultCode) log.error({ code: fault.code }, fault.message);
    if (!fault && this.faultCode) log.info({ after: this.faultCode }, "The gateway decides again");
    this.faultCode = fault?.code;
    if (fault) await this.stop();
    else this.end ??= await start(this.runtime, this.features, this.isRestoring);
  }

  async stop(): Promise<void> {
    const { end } = this;
    this.end = undefined;
    await end?.();
  }
}
