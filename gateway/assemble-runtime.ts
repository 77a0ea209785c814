import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Blobs } from "../bus/blobs/blobs.js";
import type { Streams } from "../bus/connection/streams.js";
import { openDispatchCursor } from "../bus/log/dispatch-cursor.js";
import { EventLog } from "../bus/log/event-log.js";
import { messageOf } from "../contracts/errors/errors.js";
import { CONTROL_CHAIN } from "../contracts/events/commit.js";
import type { Raise } from "../contracts/team/alerts.js";
import { traceOf } from "../telemetry/faults.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import { ControlLog } from "./control/control-log.js";
import { Definitions } from "./control/definitions.js";
import { Peers } from "./control/peers.js";
import { Workforce } from "./control/workforce.js";
import { BookmarkFile } from "./health/bookmarks.js";
import type { LogWatch } from "./health/log-watch.js";
import { Storage, type StorageFacts } from "./health/storage.js";
import { AgendaProjection } from "./projections/agenda-projection.js";
import type { LogSource } from "./projections/projection.js";
import { Projections } from "./projections/projections.js";
import { ReadModel } from "./projections/read-model.js";
import { recall } from "./projections/recall.js";
import { Admission } from "./runtime/admission.js";
import { Dispatcher } from "./runtime/dispatcher.js";
import { explain } from "./runtime/explain.js";
import { Feeders } from "./runtime/flow/feeders.js";
import { Outbox } from "./runtime/outbox.js";
import type { World } from "./runtime/questions.js";
import { type DecisionListener, RunHandler } from "./runtime/run-handler.js";
import { RunStore } from "./runtime/run-store.js";
import { UnwantedTasks } from "./runtime/unwanted-tasks.js";

export interface RuntimeOptions extends Pick<World, "site" | "policyFunctions" | "fetchFacts"> {
  /** Holds the projections, which can be thrown away. */
  dataDir: string;
  storage: StorageFacts;
  onDecision: DecisionListener;
  raise: Raise;
  log: Logger;
  tracer: Tracer;
  /** Aborts when the gateway begins to stop, so that long waits return. */
  closing: AbortSignal;
}

/** Only the files beside this one see it whole. Each part declares what it uses. */
export interface Runtime extends Pick<RuntimeOptions, "site" | "raise" | "log" | "tracer" | "closing"> {
  /** Tells this log from any other. */
  origin: string;
  events: EventLog;
  watch: LogWatch;
  storage: Storage;
  control: ControlLog;
  definitions: Definitions;
  workforce: Workforce;
  peers: Peers;
  projections: Projections;
  store: RunStore;
  handler: RunHandler;
  feeders: Feeders;
  dispatcher: Dispatcher;
  outbox: Outbox;
  admission: Admission;
  unwanted: UnwantedTasks;
}

/** Waits until a team is deployed, and returns the hash that tells this log from any other. */
async function originOf(events: EventLog, log: Logger): Promise<string> {
  for (let attempt = 0; ; attempt++) {
    const first = await events
      .scan(CONTROL_CHAIN, 0)
      .next()
      .catch(() => undefined);
    if (first?.value) return first.value.events[0].hash;
    if (attempt % 40 === 4) log.warn("Waiting for a team to be deployed with `bureau apply`");
    await sleep(250);
  }
}

/** Builds what loads, decides and appends. It knows no feature. */
export async function assembleRuntime(streams: Streams, options: RuntimeOptions): Promise<Runtime> {
  const { dataDir, raise, log, closing } = options;
  const blobs = await Blobs.open(streams.nc);
  const definitions = new Definitions(blobs);
  const unwatched = new EventLog(streams, blobs);
  const origin = await originOf(unwatched, log);
  const dispatched = await openDispatchCursor(streams);
  const lastSeq = async (): Promise<number> => {
    const seq = await unwatched.lastSeq(">");
    // So that the feed goes for it.
    watch.noteEnd(seq);
    return seq;
  };
  const source: LogSource = { origin, lastSeq, closing };
  const { projections, watch } = await recall(
    { bus: streams, log: unwatched, control: new ControlLog(unwatched, definitions) },
    new BookmarkFile(join(dataDir, "furthest.json"), origin),
    () => new Projections(new AgendaProjection(dataDir, source, definitions, raise), new ReadModel(dataDir, source)),
  );
  const events = new EventLog(streams, blobs, watch);
  const control = new ControlLog(events, definitions);
  const store = new RunStore(events, (runId, cause) => {
    projections.quarantine(runId);
    log.error({ run: runId, reason: messageOf(cause), ...traceOf(cause) }, "A run is quarantined");
  });
  const workforce = new Workforce(streams);
  const world: World = { ...options, control, workforce, agenda: projections.agenda };
  const unwanted = new UnwantedTasks(streams, workforce);
  const handler = new RunHandler(events, store, definitions, world, (decision, facts) => {
    unwanted.note(decision);
    options.onDecision(decision, facts);
  });
  const peers = new Peers();
  const feeders = new Feeders({
    bus: streams,
    control,
    store,
    peers,
    closing,
    onError: (error) => explain(log, error),
  });
  const dispatcher = new Dispatcher(events, store, definitions, handler, control, feeders, options.tracer, peers.id);
  const outbox = new Outbox(events, watch, (commit) => dispatcher.dispatch(commit), log, dispatched);
  const storage = new Storage(streams, options.storage);
  const admission = new Admission(control, workforce, handler, storage);
  return {
    ...options,
    peers,
    origin,
    events,
    watch,
    storage,
    control,
    definitions,
    workforce,
    projections,
    store,
    handler,
    feeders,
    dispatcher,
    outbox,
    admission,
    unwanted,
  };
}
