import { setTimeout as sleep } from "node:timers/promises";
import { isBureauError } from "../contracts/errors/errors.js";
import { auditChores } from "./features/audit/audit-jobs.js";
import { Rereader } from "./features/knowledge/rereader.js";
import { startDispatcher } from "./runtime/dispatcher.js";
import { doubterOfOpenRuns } from "./runtime/recovery-ticks.js";
import { refillTaskQueues } from "./runtime/refill-queues.js";
import { Scheduler, tickerOfNewRuns } from "./runtime/scheduler.js";
import { serveWorkers } from "./runtime/tasks/task-requests.js";
import type { Services } from "./services.js";
import { serveClients } from "./transport/nats/client-api.js";
import { Intake } from "./transport/nats/intake.js";

export interface ShiftOptions {
  archiveDir?: string;
  /** Takes no queued submission, and moves on only the runs that it starts itself. */
  isRestoring?: boolean;
}

const UPKEEP_MS = 300;
/** What the client library throws while a cluster elects a leader. */
const OUTAGES = /^(Timeout|Request|NoResponders|JetStream)/;

/** Repeats a chore until the signal. While the broker is away, each try fails and the next one comes. */
export async function keepUp({ explain }: Services, until: AbortSignal, chore: () => unknown): Promise<void> {
  while (!until.aborted) {
    await (async () => chore())().catch((error: unknown) => until.aborted || explain(error));
    await sleep(UPKEEP_MS, undefined, { signal: until }).catch(() => {});
  }
}

export async function outlastOutage<T>(step: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      const mayPass = isBureauError(error) ? error.retryable : error instanceof Error && OUTAGES.test(error.name);
      if (!mayPass) throw error;
      await sleep(UPKEEP_MS);
    }
  }
}

/** Starts all the work that gateways share. Returns what ends it. */
async function startShift(services: Services, options: ShiftOptions): Promise<() => Promise<void>> {
  const doors = await Promise.all([serveWorkers, serveClients].map((serve) => outlastOutage(() => serve(services))));
  const ender = new AbortController();
  const dispatcher = startDispatcher(services);
  const scheduler = options.isRestoring ? undefined : new Scheduler(services);
  const intake = new Intake(services);
  const rereader = new Rereader(services, ender.signal);
  const duties = options.isRestoring
    ? [tickerOfNewRuns(services)]
    : [
        () => intake.followClients(),
        () => refillTaskQueues(services),
        () => services.patrol.keepWatch(),
        () => rereader.keepUp(),
        doubterOfOpenRuns(services),
        ...auditChores(services, options.archiveDir),
      ];
  const chores = duties.map((duty) => keepUp(services, ender.signal, duty));
  return async () => {
    ender.abort();
    for (const door of doors) door.unsubscribe();
    await Promise.all([intake.stop(), scheduler?.stop(), ...chores]);
    await dispatcher.drain();
  };
}

/** A gateway that must not decide takes none of the shared work, so that the others get all of it. */
export class Shifts {
  private end: (() => Promise<void>) | undefined;
  private faultCode: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly options: ShiftOptions,
  ) {}

  async follow(): Promise<void> {
    const { watch, log } = this.services;
    const { fault } = watch;
    if (fault && fault.code !== this.faultCode) log.error({ code: fault.code }, fault.message);
    if (!fault && this.faultCode) log.info({ after: this.faultCode }, "The gateway decides again");
    this.faultCode = fault?.code;
    if (fault) await this.stop();
    else this.end ??= await startShift(this.services, this.options);
  }

  async stop(): Promise<void> {
    const { end } = this;
    this.end = undefined;
    await end?.();
  }
}
