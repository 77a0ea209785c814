import { unseal } from "../../audit/chain.js";
import type { Published } from "../../bus/connection/streams.js";
import { Puller, type Settlement } from "../../bus/queues/puller.js";
import { ACCESS_CHAIN, CONTROL_CHAIN, type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import { consumers, streams, subjects } from "../../contracts/runtime/subjects.js";
import type { Outcome } from "../../contracts/runtime/views.js";
import type { Task } from "../../contracts/runtime/work.js";
import type { Alert } from "../../contracts/team/alerts.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { MESSAGE_BYTES_MAX } from "../../contracts/values/limits.js";
import { activeProfile } from "../../engine/control.js";
import { alertsOf } from "../../engine/run/alerts.js";
import { callsForOutcome, tasksOf } from "../../engine/run/effects.js";
import type { Run } from "../../engine/run/run.js";
import { outcomeOf } from "../../engine/run/views.js";
import { messagingAttributes } from "../../telemetry/tracing.js";
import { runEventsOf } from "../control/chains.js";
import type { Services } from "../services.js";
import { successorOf } from "./retries.js";

const SLOTS = 256;

/** The message whole, or its smaller form when that would not fit. */
function fitting<T>(whole: T, smaller: () => T): string {
  const text = JSON.stringify(whole);
  return Buffer.byteLength(text) <= MESSAGE_BYTES_MAX ? text : JSON.stringify(smaller());
}

/** Publishes inside the run's trace, if it has one. */
function send(
  { streams: bus, tracer }: Services,
  run: Run,
  subject: string,
  id: string,
  make: (traceparent?: string) => string,
): Promise<Published> {
  const parent = run.request.traceparent;
  if (!parent) return bus.publish(subject, make(), { id });
  const attributes = { ...messagingAttributes("send", subject), "bureau.run.id": run.id };
  return tracer.within({ name: `send ${subject}`, kind: "producer", parent, attributes }, ({ traceparent }) =>
    bus.publish(subject, make(traceparent), { id }),
  );
}

export async function sendTask(services: Services, run: Run, task: Task): Promise<void> {
  const { step, attempt, role, token } = task;
  if (await services.patrol.holdsBack(run, task)) {
    await services.handler.execute(run.id, { type: "defer", data: { step, attempt, reason: "patrol" } });
    return;
  }
  const make = (traceparent?: string): string => {
    task.traceparent = traceparent;
    return fitting(task, () => ({ ...task, input: undefined }));
  };
  if ("seq" in (await send(services, run, subjects.task(role), `${run.id}.${token}`, make))) return;
  await services.handler.execute(run.id, { type: "defer", data: { step, attempt, reason: "queue_full" } });
}

function abridged({ output, error, waitingFor, ...outcome }: Outcome): Outcome {
  return {
    ...outcome,
    outputOmitted: output !== undefined || undefined,
    error: error && { ...error, message: error.message.slice(0, 2000), details: undefined },
    waitingFor: waitingFor?.slice(0, 100),
    effectsThatStay: outcome.effectsThatStay?.map((effect) => ({ ...effect, steps: effect.steps.slice(0, 100) })),
  };
}

async function sendOutcome(services: Services, run: Run, definition: Manifest, seq: number): Promise<void> {
  const { control, handler } = services;
  const { client: name, role } = run.start;
  const viewer = { name, role: activeProfile(control.state, name)?.role ?? role };
  const outcome = outcomeOf({ run, definition, team: control.team.manifest, viewer });
  const message = fitting(outcome, () => abridged(outcome));
  if ("seq" in (await send(services, run, subjects.outcome(name), `${run.id}.${seq}`, () => message))) return;
  await handler.execute(run.id, { type: "defer-outcome", data: {} });
}

async function dispatchRun(services: Services, entry: Commit): Promise<void> {
  const { run } = await services.store.including(entry);
  if (!run) return;
  const definition = await services.definitions.get(run.start.definition);
  const events = runEventsOf(entry);
  if (events.some((event) => event.type === "attempt.failed" && event.data.code === "LOW_CONFIDENCE"))
    services.patrol.want("doubt", entry.events[0]?.at ?? 0);
  const alerts = events.flatMap((event, position) =>
    alertsOf(run, event).map((notice) => {
      const { n, at } = entry.events[position] ?? { n: 0, at: 0 };
      // An expired document raises one alert, however many searches find it.
      const id = notice.kind === "document_expired" ? notice.cause : `${run.id}.${n}`;
      return services.raise({ format: 1, id, at, runId: run.id, ...notice });
    }),
  );
  await Promise.all([
    ...tasksOf(run, definition, events).map((task) => sendTask(services, run, task)),
    callsForOutcome(run, events) && sendOutcome(services, run, definition, entry.seq),
    events.some(({ type }) => type === "run.retried") && successorOf(services, run),
    ...alerts,
  ]);
}

/** For an event that belongs to no run. */
function alertOf(stored: Commit["events"][number]): Alert | undefined {
  const { type, data } = unseal(stored) as ControlEvent;
  if (type === "access.refused") {
    const message = `Rule ${data.rule} refused ${data.operation} to client ${data.client}.`;
    return {
      format: 1,
      id: `access.${stored.n}`,
      at: stored.at,
      kind: "denied",
      cause: `denied:${data.rule}`,
      message,
    };
  }
  if (type !== "log.recovered" || data.cause !== "lost_tail") return undefined;
  const message = `The broker lost the end of the log, and with it ${data.vanished.length} or more whole runs. Every \`once\` step of an open run waits for a person. Repeat any recent revocation, cancel or erasure.`;
  return { format: 1, id: `log.${data.until}`, at: data.until, kind: "log_truncated", cause: "log", message };
}

/** The log is the outbox: each decision's tasks, outcomes and alerts go out, and only then is it acked. */
export function startDispatcher(services: Services): Puller {
  return new Puller({
    nc: services.streams.nc,
    stream: streams.events,
    consumer: consumers.dispatcher,
    slots: SLOTS,
    keepAliveMs: 2000,
    async handle({ seq, message: { subject, data } }): Promise<Settlement> {
      let runId: string | undefined;
      try {
        const entry = await services.events.decodeFresh({ seq, subject, data });
        runId = isRunChain(entry.chain) ? entry.chain : undefined;
        if (runId) await dispatchRun(services, entry);
        if (entry.chain === ACCESS_CHAIN || entry.chain === CONTROL_CHAIN)
          for (const alert of entry.events.flatMap((stored) => alertOf(stored) ?? [])) await services.raise(alert);
        return "ack";
      } catch (error) {
        const { code, retryable } = services.explain(error, runId);
        // During an upgrade, a newer gateway can read it.
        if (code === "FORMAT_UNKNOWN") return "leave";
        return retryable ? "retry" : "ack";
      }
    },
  });
}
