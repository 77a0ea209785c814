import { Gauge, Registry } from "prom-client";
import type { Streams } from "../../../bus/connection/streams.js";
import { oldestUnacked, outcomeConsumer, outcomesInfo } from "../../../bus/queues/acked-outcomes.js";
import { firstStoredAt } from "../../../bus/queues/rewrite.js";
import { streams, subjects } from "../../../contracts/runtime/subjects.js";
import type { KeyedWorkflow, RoleView } from "../../../contracts/runtime/views.js";
import { natsNameOf } from "../../../engine/control.js";
import type { AddGauge, Sample } from "../../../telemetry/gauge.js";
import type { ControlLog } from "../../control/control-log.js";
import type { LogWatch } from "../../health/log-watch.js";
import type { Storage } from "../../health/storage.js";
import type { AgendaProjection } from "../../projections/agenda-projection.js";
import type { RunList } from "../../projections/run-list.js";
import type { Outbox } from "../../runtime/outbox.js";

export interface GaugeSources {
  outbox: Pick<Outbox, "lag">;
  bus: Streams;
  control: ControlLog;
  runs: RunList;
  agenda: Pick<AgendaProjection, "dormantRuns" | "firstDueAt">;
  storage: Storage;
  watch: LogWatch;
  roles(): Promise<RoleView[]>;
  keys(): KeyedWorkflow[];
  /** Hook: the gauges of other features. */
  addOthers(add: AddGauge): Promise<void>;
}

/** By subject, the age in seconds of the oldest message in a queue. */
async function oldestIn(bus: Streams, stream: string, filter: string): Promise<Map<string, number>> {
  const { state } = await bus.manager.streams.info(stream, { subjects_filter: filter });
  const ages = Object.keys(state.subjects ?? {}).map(async (subject): Promise<[string, number]> => {
    const { storedAt } = (await bus.first(stream, subject)) ?? {};
    return [subject, storedAt ? Math.max(0, Date.now() - storedAt) / 1000 : 0];
  });
  return new Map(await Promise.all(ages));
}

/** For each client, the age in seconds of the oldest outcome that it has not acked. */
async function unreadAges({ bus, control }: GaugeSources): Promise<Sample[]> {
  const info = await outcomesInfo(bus);
  const ages = [...control.state.clients.values()].map(async (record): Promise<Sample> => {
    const hasAny = info.state.subjects?.[subjects.outcome(record.name)];
    const consumer = hasAny && (await outcomeConsumer(bus, natsNameOf(record)));
    const oldest = consumer && (await oldestUnacked(bus, consumer));
    return [oldest ? Math.max(0, Date.now() - firstStoredAt(info, oldest)) / 1000 : 0, { client: record.name }];
  });
  return Promise.all(ages);
}

async function addQueues(sources: GaugeSources, add: AddGauge): Promise<void> {
  const [tasks, unread, views] = await Promise.all([
    oldestIn(sources.bus, streams.tasks, subjects.task(">")),
    unreadAges(sources),
    sources.roles(),
  ]);
  const roles = views.filter(({ state }) => state !== "caller");
  const byRole = (value: (role: (typeof roles)[number]) => number): Sample[] =>
    roles.map((role) => [value(role), { role: role.name }]);
  add("bureau_role_backlog", "Tasks waiting or in hand", ...byRole(({ backlog }) => backlog));
  add(
    "bureau_role_tasks",
    "The same, by what they wait for",
    ...roles.flatMap(({ name: role, tasks }) =>
      Object.entries(tasks).map(([state, count]): Sample => [count, { role, state }]),
    ),
  );
  add(
    "bureau_role_oldest_task_seconds",
    "The age of the oldest that is queued",
    ...byRole(({ name }) =>
      Math.max(
        0,
        ...[...tasks].flatMap(([subject, age]) => (`${subject}.`.startsWith(`${subjects.task(name)}.`) ? age : [])),
      ),
    ),
  );
  add(
    "bureau_role_calls_per_second_max",
    "The role's callsPerSecond, if it has one",
    ...roles.flatMap(({ name: role, callsPerSecond }): Sample[] =>
      callsPerSecond ? [[callsPerSecond, { role }]] : [],
    ),
  );
  add("bureau_role_workers", "Workers heard from lately", ...byRole(({ workers }) => workers));
  add("bureau_role_paused", "1 while the role is paused", ...byRole(({ paused }) => Number(paused !== undefined)));
  add(
    "bureau_breaker_open",
    "1 for each open breaker",
    ...roles.flatMap(({ breakers }) => breakers.map(({ skill }): Sample => [1, { skill }])),
  );
  add("bureau_dispatcher_lag", "Decisions whose tasks and outcomes have not gone out", [sources.outbox.lag]);
  add("bureau_client_oldest_outcome_seconds", "The age of the oldest outcome that the client has not acked", ...unread);
}

function addRuns({ runs, storage, keys }: GaugeSources, add: AddGauge): void {
  const waits = keys().map(({ workflow, waiting }): Sample => [waiting, { workflow }]);
  add("bureau_runs_waiting_for_key", "Runs that wait for their concurrency key", ...waits);
  add("bureau_reviews_waiting", "Runs that wait for a person", [runs.count("inReview")]);
  add("bureau_reviews_overdue", "Those that have waited past their escalation", [runs.count("overdue")]);
  add("bureau_dead_letters", "Dead letters that nobody has retried", [runs.count("deadLetters")]);
  add("bureau_webhook_undelivered", "Outcomes that were given up on, and not sent again", [runs.count("undelivered")]);
  add("bureau_runs_quarantined", "Runs that cannot be continued", [runs.count("quarantined")]);
  add("bureau_storage_used_bytes", "What one replica of the broker stores", [storage.usedBytes]);
  if (storage.limitBytes) add("bureau_storage_limit_bytes", "What it may store", [storage.limitBytes]);
}

function addWaits({ agenda }: GaugeSources, add: AddGauge): void {
  const counts = new Map<string, number>();
  for (const { target, runs } of agenda.dormantRuns()) counts.set(target, (counts.get(target) ?? 0) + runs);
  add(
    "bureau_runs_waiting",
    "Open runs that stand still, with no task out",
    ...[...counts].map(([workflow, runs]): Sample => [runs, { workflow }]),
  );
  add("bureau_timer_lag_seconds", "How long the most overdue timer has been due", [
    Math.max(0, Date.now() - (agenda.firstDueAt() ?? Infinity)) / 1000,
  ]);
}

function addHealth({ watch, storage, control }: GaugeSources, add: AddGauge): void {
  const { expected, down } = watch.servers;
  const { recovery } = control.state;
  add("bureau_broker_servers", "The servers that should hold the log", [expected]);
  add("bureau_broker_servers_down", "Those of them that are away", [down.length]);
  add("bureau_storage_failing", "1 while the broker cannot write", [
    Number(storage.failure !== undefined || watch.isRefusingWrites),
  ]);
  add("bureau_gateway_unfit", "1 while this gateway decides nothing, as /ready explains", [
    Number(Boolean(watch.fault)),
  ]);
  const truncations = recovery?.cause === "lost_tail" ? [[recovery.until / 1000] satisfies Sample] : [];
  add("bureau_log_truncated_timestamp_seconds", "When the log last lost its tail", ...truncations);
}

/** The state of the whole system, measured now. Every gateway gives the same, so take their maximum. */
export async function gaugesOf(sources: GaugeSources): Promise<string> {
  const registry = new Registry();
  const add: AddGauge = (name, help, ...samples) => {
    const labelNames = Object.keys(samples[0]?.[1] ?? {});
    const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
    if (samples.length === 0) gauge.remove({});
    for (const [value, labels = {}] of samples) gauge.set(labels, value);
  };
  addRuns(sources, add);
  addWaits(sources, add);
  addHealth(sources, add);
  // While the broker is away, the rest is still worth having.
  const parts = await Promise.allSettled([addQueues(sources, add), sources.addOthers(add)]);
  add("bureau_broker_up", "1 when the broker answered this scrape", [
    Number(parts.every(({ status }) => status === "fulfilled")),
  ]);
  return registry.metrics();
}
