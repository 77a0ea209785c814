import { auditOperations } from "../features/audit/audit-handlers.js";
import { chatOperations } from "../features/chat/chat-handlers.js";
import { healthOperations } from "../features/knowledge/answer-handlers.js";
import { documentOperations } from "../features/knowledge/document-handlers.js";
import { fileOperations } from "../features/runs/file-handlers.js";
import { reviewOperations } from "../features/runs/review-handlers.js";
import { runOperations } from "../features/runs/run-handlers.js";
import { clientOperations } from "../features/team/client-handlers.js";
import { consoleOperations } from "../features/team/console.js";
import { deploymentOperations } from "../features/team/deployment-handlers.js";
import { roleOperations } from "../features/team/role-handlers.js";
import type { Operation } from "./call.js";

export const OPERATIONS: Operation[] = [
  ...runOperations,
  ...chatOperations,
  ...reviewOperations,
  ...roleOperations,
  ...deploymentOperations,
  ...clientOperations,
  ...fileOperations,
  ...documentOperations,
  ...healthOperations,
  ...auditOperations,
  ...consoleOperations,
];
