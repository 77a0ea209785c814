import type { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { Definitions } from "../../../control/definitions.js";
import type { AuditIndex } from "../../../projections/audit-index.js";
import type { Checkpointer } from "./checkpointer.js";

/** What exports, retention and erasure all work on. */
export interface AuditParts {
  events: EventLog;
  checkpointer: Checkpointer;
  index: AuditIndex;
  definitions: Definitions;
  catalog: CatalogStore;
}
