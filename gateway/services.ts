import type { Blobs } from "../bus/blobs.js";
import type { EventLog } from "../bus/event-log.js";
import type { Streams } from "../bus/streams.js";
import type { Alert } from "../contracts/alerts.js";
import type { Failure } from "../contracts/errors.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import type { AccessLog } from "./access-log.js";
import type { Admission } from "./admission.js";
import type { Notary } from "./audit/notary.js";
import type { Definitions } from "./definitions.js";
import type { LogWatch } from "./health/log-watch.js";
import type { Patrol } from "./knowledge/patrol.js";
import type { Counters } from "./metrics/counters.js";
import type { RunHandler } from "./runs/handler.js";
import type { World } from "./runs/questions.js";
import type { RunStore } from "./runs/store.js";
import type { Storage } from "./storage.js";
import type { Workforce } from "./workforce.js";

/** The parts of one gateway, which its doors share. */
export interface Services extends World {
  streams: Streams;
  events: EventLog;
  blobs: Blobs;
  definitions: Definitions;
  access: AccessLog;
  notary: Notary;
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
