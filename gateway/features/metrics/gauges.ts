import { Gauge, Registry } from "prom-client";
import { consumers, streams, subjects } from "../../../contracts/runtime/subjects.js";
import { dayIn } from "../../../engine/clock.js";
import { standingOf } from "../../../knowledge/catalog/standing.js";
import { resolveValidity } from "../../../knowledge/catalog/validity.js";
import type { Services } from "../../services.js";
import { roleViews } from "../team/role-handlers.js";

type Sample = [value: number, labels?: Record<string, string>];
type Add = (name: string, help: string, ...samples: Sample[]) => void;

/** By subject, the age in seconds of the oldest message in a queue. */
async function oldestIn({ streams: bus }: Services, stream: string, filter: string): Promise<Map<string, number>> {
  const { state } = await bus.manager.streams.info(stream, { subjects_filter: filter });
  const ages = Object.keys(state.subjects ?? {}).map(async (subject): Promise<[string, number]> => {
    const { storedAt } = (await bus.first(stream, subject)) ?? {};
    return [subject, storedAt ? Math.max(0, Date.now() - storedAt) / 1000 : 0];
  });
  return new Map(await Promise.all(ages));
}

async function addQueues(services: Services, add: Add): Promise<void> {
  const [tasks, outcomes, dispatcher] = await Promise.all([
    oldestIn(services, streams.tasks, subjects.task("*")),
    oldestIn(services, streams.outcomes, subjects.outcome("*")),
    services.streams.manager.consumers.info(streams.events, consumers.dispatcher),
    services.workforce.measure(),
  ]);
  const roles = roleViews(services).filter(({ state }) => state !== "caller");
  const byRole = (value: (role: (typeof roles)[number]) => number): Sample[] =>
    roles.map((role) => [value(role), { role: role.name }]);
  add("bureau_role_backlog", "Tasks waiting or in hand", ...byRole(({ backlog }) => backlog));
  add(
    "bureau_role_oldest_task_seconds",
    "The age of the oldest of those",
    ...byRole(({ name }) => tasks.get(subjects.task(name)) ?? 0),
  );
  add("bureau_role_workers", "Workers heard from lately", ...byRole(({ workers }) => workers));
  add("bureau_role_paused", "1 while the role is paused", ...byRole(({ paused }) => Number(paused !== undefined)));
  add(
    "bureau_breaker_open",
    "1 for each open breaker",
    ...roles.flatMap(({ breakers }) => breakers.map(({ skill }): Sample => [1, { skill }])),
  );
  add("bureau_dispatcher_lag", "Decisions whose tasks and outcomes have not gone out", [
    dispatcher.num_pending + dispatcher.num_ack_pending,
  ]);
  const clients = [...services.control.state.clients.keys()];
  const unread = clients.map((client): Sample => [outcomes.get(subjects.outcome(client)) ?? 0, { client }]);
  add("bureau_client_oldest_outcome_seconds", "The age of the oldest outcome that the client has not acked", ...unread);
}

function addRuns({ index, storage }: Services, add: Add): void {
  const count = (where: string): Sample => [
    index.select<{ n: number }>(`SELECT count(*) AS n FROM runs WHERE ${where}`, [])[0]?.n ?? 0,
  ];
  add("bureau_reviews_waiting", "Runs that wait for a person", count("in_review = 1"));
  add("bureau_reviews_overdue", "Those that have waited past their escalation", count("in_review = 1 AND overdue = 1"));
  add("bureau_dead_letters", "Dead letters that nobody has retried", count("code = 'DEAD_LETTER' AND retried = 0"));
  add("bureau_runs_quarantined", "Runs that cannot be continued", count("status = 'quarantined'"));
  add("bureau_storage_used_bytes", "What one replica of the broker stores", [storage.usedBytes]);
  if (storage.limitBytes) add("bureau_storage_limit_bytes", "What it may store", [storage.limitBytes]);
}

async function addKnowledge({ catalog, control, site }: Services, add: Add): Promise<void> {
  await catalog.refresh();
  const kept = catalog.live();
  const today = dayIn(site.fixedTime ?? Date.now(), control.team.manifest.settings.timeZone);
  const active = resolveValidity(kept).filter(({ entry }) => entry.state === "active");
  const chunksOf = (documents: typeof active): number => documents.reduce((sum, { entry }) => sum + entry.chunks, 0);
  const stale = active.filter((document) => standingOf(document, today) === "stale");
  add("kb_chunk_count", "Searchable chunks", [chunksOf(active)]);
  add("kb_stale_chunk_ratio", "The share of them in stale documents", [chunksOf(stale) / (chunksOf(active) || 1)]);
  add("kb_index_size_bytes", "Text, keywords and vectors in the index", [
    kept.reduce((sum, entry) => sum + (entry.indexBytes ?? 0), 0),
  ]);
}

function addHealth({ watch, storage, control }: Services, add: Add): void {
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
export async function gaugesOf(services: Services): Promise<string> {
  const registry = new Registry();
  const add: Add = (name, help, ...samples) => {
    const labelNames = Object.keys(samples[0]?.[1] ?? {});
    const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
    if (samples.length === 0) gauge.remove({});
    for (const [value, labels = {}] of samples) gauge.set(labels, value);
  };
  addRuns(services, add);
  addHealth(services, add);
  // While the broker is away, the rest is still worth having.
  const parts = await Promise.allSettled([addQueues(services, add), addKnowledge(services, add)]);
  add("bureau_broker_up", "1 when the broker answered this scrape", [
    Number(parts.every(({ status }) => status === "fulfilled")),
  ]);
  return registry.metrics();
}
