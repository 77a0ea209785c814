import type { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { Raise } from "../../../../contracts/team/alerts.js";
import type { Logger } from "../../../../telemetry/log.js";
import type { AccessLog } from "../../../control/access-log.js";
import type { ControlLog } from "../../../control/control-log.js";
import type { SystemRuns } from "../../../runtime/system-runs.js";

/** What the patrol reads and mends with. */
export interface PatrolParts {
  catalog: CatalogStore;
  events: EventLog;
  control: ControlLog;
  access: AccessLog;
  systemRuns: SystemRuns;
  raise: Raise;
  log: Logger;
}
