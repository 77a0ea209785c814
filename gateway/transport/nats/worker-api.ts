import type { NatsConnection, Subscription } from "@nats-io/transport-node";
import { serve } from "../../../bus/connection/serve.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import type { Logger } from "../../../telemetry/log.js";
import { explain } from "../../runtime/explain.js";
import type { TaskRequests } from "../../runtime/tasks/task-requests.js";

/** What workers ask, on `bureau.work.<role>`. */
export function serveWorkers(nc: NatsConnection, requests: TaskRequests, log: Logger): Promise<Subscription> {
  return serve({
    nc,
    subject: subjects.work("*"),
    explain: (error) => explain(log, error),
    handle: async (incoming) => requests.handle(incoming),
  });
}
