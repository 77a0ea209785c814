import { setTimeout as sleep } from "node:timers/promises";
import type { NatsConnection } from "@nats-io/transport-node";
import { Blobs } from "../bus/blobs/blobs.js";
import { CatalogStore } from "../bus/blobs/catalog-store.js";
import { Streams } from "../bus/connection/streams.js";
import { EventLog } from "../bus/log/event-log.js";
import { type Failure, failure, isBureauError, messageOf, toFailure } from "../contracts/errors/errors.js";
import { CONTROL_CHAIN } from "../contracts/events/commit.js";
import type { Alert } from "../contracts/team/alerts.js";
import type { Site } from "../contracts/team/policy.js";
import { traceOf } from "../telemetry/faults.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import { AccessLog } from "./control/access-log.js";
import { ControlLog } from "./control/control-log.js";
import { Definitions } from "./control/definitions.js";
import { Workforce } from "./control/workforce.js";
import { Checkpointer } from "./features/audit/record/checkpointer.js";
import type { HeldKeys } from "./features/audit/record/held-keys.js";
import { Patrol } from "./features/knowledge/patrol/patrol.js";
import { Counters } from "./features/metrics/counters.js";
import { recall } from "./health/recovery.js";
import { Storage, type StorageFacts } from "./health/storage.js";
import type { RunIndex } from "./projections/run-list.js";
import { Admission } from "./runtime/admission.js";
import type { World } from "./runtime/questions.js";
import { RunHandler } from "./runtime/run-handler.js";
import { isQuarantine, RunStore } from "./runtime/run-store.js";
import type { Services } from "./services.js";

export interface Assembly {
  nc: NatsConnection;
  dataDir: string;
  teamDir?: string;
  site: Site;
  storage: StorageFacts;
  signers: HeldKeys;
  log: Logger;
  tracer: Tracer;
  closing: AbortSignal;
  raise(alert: Alert): Promise<void>;
}

function explainer(log: Logger, index: RunIndex): Services["explain"] {
  return (error: unknown, runId?: string): Failure => {
    if (isQuarantine(error)) {
      index.quarantine(String(error.details?.runId));
      log.error(
        { run: error.details?.runId, reason: messageOf(error.cause), ...traceOf(error.cause) },
        "A run is quarantined",
      );
    }
    if (isBureauError(error)) return toFailure(error);
    log.error({ run: runId, reason: messageOf(error), ...traceOf(error) }, "Unexpected error");
    return failure("INTERNAL", "The gateway met an unexpected error, which its log describes.", { retryable: true });
  };
}

/** Waits until a team is deployed, and returns the hash that tells this log from any other. */
async function originOf(events: EventLog, { log }: Assembly): Promise<string> {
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

export async function assemble(assembly: Assembly): Promise<Services> {
  const { nc, dataDir, site, log, closing, raise } = assembly;
  const streams = await Streams.open(nc);
  const blobs = await Blobs.open(nc);
  const definitions = new Definitions(blobs);
  const unwatched = new EventLog(streams, blobs);
  const origin = await originOf(unwatched, assembly);
  const record = { bus: streams, log: unwatched, control: new ControlLog(unwatched, definitions) };
  const { index, watch } = await recall(record, dataDir, origin);
  const events = new EventLog(streams, blobs, watch);
  const control = new ControlLog(events, definitions);
  const world: World = { control, index, catalog: new CatalogStore(streams), site, policyFunctions: new Map() };
  const store = new RunStore(events);
  const counters = new Counters();
  const storage = new Storage(streams, assembly.storage);
  const handler = new RunHandler(events, store, definitions, world, counters);
  const workforce = new Workforce(streams);
  const parts = {
    ...world,
    ...{ streams, blobs, events, definitions, store, handler, workforce, log, closing, raise },
    access: new AccessLog(events),
    admission: new Admission(control, workforce, handler, storage),
    storage,
    watch,
    counters,
    tracer: assembly.tracer,
    checkpointer: new Checkpointer({ streams, events }, origin, assembly.signers),
    explain: explainer(log, index),
  };
  return { ...parts, patrol: new Patrol(parts, assembly.teamDir) };
}
