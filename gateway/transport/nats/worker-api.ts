import type { NatsConnection } from "@nats-io/transport-node";
import { type Service, serve } from "../../../bus/connection/serve.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import type { Logger } from "../../../telemetry/log.js";
import { explain } from "../../runtime/explain.js";
import type { TaskRequests } from "../../runtime/tasks/task-requests.js";

/** What workers ask, on `bureau.work.<role>`, or of this gateway alone on `bureau.work.<role>.<gateway>`. */
export function serveWorkers(
  nc: NatsConnection,
  requests: TaskRequests,
  gatewayId: string,
  log: Logger,
): Promise<Service> {
  return serve({
    nc,
    subject: subjects.work("*"),
    gatewayId,
    explain: (error) => explain(log, error),
    handle: async (incoming) => requests.handle(incoming),
  });
}
