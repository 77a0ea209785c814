import { setTimeout as sleep } from "node:timers/promises";
import type { StoredMsg } from "@nats-io/jetstream";
import { unlessMissing } from "../../../../bus/connection/missing.js";
import { SPENT } from "../../../../bus/connection/serve.js";
import { flushesBatchesWhole } from "../../../../bus/connection/servers.js";
import type { Streams } from "../../../../bus/connection/streams.js";
import { rewriteOutcomes } from "../../../../bus/queues/acked-outcomes.js";
import {
  demandEveryServer,
  dropUnkept,
  FILLER,
  holdsWithin,
  type Rewrite,
  rewrite,
  storedMessages,
  turnOverRaftLog,
} from "../../../../bus/queues/rewrite.js";
import { codedError, messageOf } from "../../../../contracts/errors/errors.js";
import { buckets, streams, subjects } from "../../../../contracts/runtime/subjects.js";
import type { Submission } from "../../../../contracts/runtime/submission.js";
import type { Task } from "../../../../contracts/runtime/work.js";
import { CHAT_BUCKET } from "../../../../contracts/team/chat.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { orElse } from "../../../../contracts/values/functions.js";
import { natsNameOf } from "../../../../engine/control.js";
import type { ControlLog } from "../../../control/control-log.js";
import { mayHaveLostGateway } from "../../../health/silent-gateways.js";
import type { RunHandler } from "../../../runtime/run-handler.js";
import type { AuditParts } from "../record/audit-parts.js";
import type { LabelPairs } from "./copies.js";

const DRAIN_MS = 20_000;
/** A server that has a write applies it within a heartbeat, and then cuts its log. It does not say when it has. */
const RAFT_CUT_MS = 2000;
/** The broker gives up a batch 10 s after its last message. */
const STAGED_MS = 10_500;

function bucket(name: string, keeps: Rewrite["keeps"] = () => true): Rewrite {
  return { stream: `KV_${name}`, fillerSubject: `$KV.${name}.${FILLER}`, keeps };
}

/** A worker sends its parts again by itself. A client's are spared until it has used them. */
async function transit({ manager }: Streams): Promise<Rewrite> {
  const ofClients = `$KV.${buckets.transit}.${subjects.api("*")}.*`;
  const { state } = await manager.streams.info(`KV_${buckets.transit}`, { subjects_filter: `${ofClients}.${SPENT}` });
  const ofWorkers = `$KV.${buckets.transit}.${subjects.work("")}`;
  return bucket(
    buckets.transit,
    ({ subject }) => !subject.startsWith(ofWorkers) && !state.subjects?.[subject.replace(/[^.]+$/, SPENT)],
  );
}

/** Empty for what is not JSON. */
function bodyIn<T>(message: StoredMsg): Partial<T> {
  return orElse(() => message.json<T | null>(), null) ?? {};
}

/** What reaches the copies of erased runs in the broker's queues and buckets. */
export interface ScrubberParts extends Pick<AuditParts, "events" | "index"> {
  control: ControlLog;
  handler: RunHandler;
}

/** How many submissions with the labels have yet to become runs. */
export async function waitingSubmissions(bus: Streams, labels: LabelPairs): Promise<number> {
  let count = 0;
  for await (const { config, state } of bus.manager.streams.list()) {
    if (!config.name.startsWith(streams.submissions("")) || state.messages === 0) continue;
    for await (const message of storedMessages(bus, config.name, ">", state.last_seq)) {
      const carried = bodyIn<Submission>(message).labels;
      if (labels.every(([name, value]) => carried?.[name] === value)) count++;
    }
  }
  return count;
}

/** Destroys what the broker still has on disk of messages that are gone. Returns why, where it could not. */
export async function scrubBroker(parts: ScrubberParts, clients: string[], hasCatalog: boolean): Promise<string[]> {
  const bus = parts.events.streams;
  const failures = new Map<string, Set<string>>();
  const attempt = (stream: string, work: () => Promise<void>): Promise<unknown> =>
    work().catch((error: unknown) => getOrInsert(failures, messageOf(error), () => new Set()).add(stream));
  const unstaged = attempt(streams.events, () => outlastHalfSentBatches(bus));
  const plans = [
    ...clients.map((client) => submissionsOf(parts, client)),
    ...queues(parts),
    bucket(CHAT_BUCKET),
    await transit(bus),
    ...(hasCatalog ? [bucket(buckets.catalog)] : []),
  ];
  const replicated: string[] = [];
  // The log's and the files' messages were overwritten one by one.
  for (const stream of [...plans.map((plan) => plan.stream), streams.events, `OBJ_${buckets.blobs}`]) {
    await attempt(stream, async () => {
      const info = await unlessMissing(bus.manager.streams.info(stream));
      const plan = plans.find((each) => each.stream === stream);
      // First, or an erased run's task might move from its lane to beyond what is rewritten.
      if (info && plan && stream === streams.tasks) await dropUnkept(bus, plan, info.state.last_seq);
      if (info && plan) await (stream === streams.outcomes ? rewriteOutcomes : rewrite)(bus, plan);
      if (info && info.config.num_replicas > 1 && info.state.last_seq > 0) replicated.push(stream);
    });
  }
  const checkServers = (): Promise<unknown> =>
    Promise.all(replicated.map((stream) => attempt(stream, () => demandEveryServer(bus, stream))));
  // A leader does not cut its log while another server catches up from it.
  await checkServers();
  if (replicated.length > 0 && failures.size === 0) {
    for (const stream of replicated) await attempt(stream, () => turnOverRaftLog(bus, stream));
    await checkServers();
    await sleep(RAFT_CUT_MS);
  }
  await unstaged;
  return [...failures].map(([reason, names]) => `${[...names].join(", ")} may still hold the data: ${reason}.`);
}

/** A lone broker stages a batch on disk until it is whole, which one from a gateway that failed may never be. */
async function outlastHalfSentBatches({ nc, manager }: Streams): Promise<void> {
  const takesBatches = flushesBatchesWhole(nc, await manager.streams.info(streams.events));
  if (takesBatches && (await mayHaveLostGateway(nc, STAGED_MS))) await sleep(STAGED_MS);
}

function submissionsOf({ events, control }: ScrubberParts, client: string): Rewrite {
  const { manager } = events.streams;
  const known = control.state.clients.get(client);
  const stream = streams.submissions(client);
  const drain = async (through: number): Promise<void> => {
    const isDrained = async (): Promise<boolean> => (await manager.streams.info(stream)).state.first_seq > through;
    if (!(await holdsWithin(DRAIN_MS, isDrained)))
      throw codedError("QUEUE_BUSY", "submissions are still waiting in it");
  };
  return { stream, fillerSubject: subjects.submit(known ? natsNameOf(known) : client), drain };
}

function queues({ index, handler }: ScrubberParts): Rewrite[] {
  const keeps = (message: StoredMsg): boolean => !index.isBeingErased(bodyIn<Task>(message).runId);
  const deferTask = (message: StoredMsg): Promise<unknown> => {
    const { runId, step, attempt } = message.json<Task>();
    return handler.execute(runId, { type: "defer", data: { step, attempt, reason: "queue_full" } });
  };
  const deferOutcome = (message: StoredMsg): Promise<unknown> =>
    handler.execute(message.json<{ runId: string }>().runId, { type: "defer-outcome", data: {} });
  return [
    { stream: streams.tasks, fillerSubject: subjects.task(FILLER), keeps, defer: deferTask },
    { stream: streams.outcomes, fillerSubject: subjects.outcome(FILLER), keeps, defer: deferOutcome },
    { stream: streams.alerts, fillerSubject: subjects.alert(FILLER), keeps },
  ];
}
