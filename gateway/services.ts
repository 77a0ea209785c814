import type { Blobs } from "../bus/blobs/blobs.js";
import type { Streams } from "../bus/connection/streams.js";
import type { EventLog } from "../bus/log/event-log.js";
import type { Failure } from "../contracts/errors/errors.js";
import type { Alert } from "../contracts/team/alerts.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import type { AccessLog } from "./control/access-log.js";
import type { Definitions } from "./control/definitions.js";
import type { Workforce } from "./control/workforce.js";
import type { Checkpointer } from "./features/audit/record/checkpointer.js";
import type { Patrol } from "./features/knowledge/patrol/patrol.js";
import type { Counters } from "./features/metrics/counters.js";
import type { LogWatch } from "./health/log-watch.js";
import type { Storage } from "./health/storage.js";
import type { Admission } from "./runtime/admission.js";
import type { World } from "./runtime/questions.js";
import type { RunHandler } from "./runtime/run-handler.js";
import type { RunStore } from "./runtime/run-store.js";

/** The parts of one gateway, which its doors share. */
export interface Services extends World {
  streams: Streams;
  events: EventLog;
  blobs: Blobs;
  definitions: Definitions;
  access: AccessLog;
  checkpointer: Checkpointer;
  store: RunStore;
  handler: RunHandler;
  workforce: Workforce;
  admission: Admission;
  patrol: Patrol;
  storage: Storage;
  watch: LogWatch;
  counters: Counters;
  tracer: Tracer;
  log: Logger;
  /** Aborts when the gateway begins to stop, so that long waits return. */
  closing: AbortSignal;
  raise(alert: Alert): Promise<void>;
  /** Logs what is unexpected, and says what a caller may know of it. */
  explain(error: unknown, runId?: string): Failure;
}
