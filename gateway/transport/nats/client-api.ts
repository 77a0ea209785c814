import type { NatsConnection } from "@nats-io/transport-node";
import { z } from "zod";
import { type Service, serve } from "../../../bus/connection/serve.js";
import { OPERATION_LIST, OPERATIONS } from "../../../contracts/api/operations.js";
import { parseOrRefuse } from "../../../contracts/errors/errors.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import { Parts } from "../../../contracts/runtime/work.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { clientWithKey } from "../../../engine/control.js";
import { roleOf } from "../../../engine/registry.js";
import type { Logger } from "../../../telemetry/log.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Storage } from "../../health/storage.js";
import { type Caller, callerOf } from "../../operations/call.js";
import type { Operations } from "../../operations/operations.js";
import { explain } from "../../runtime/explain.js";

const Request = z.looseObject({ op: z.enum(OPERATION_LIST.map(({ name }) => name)) });

/** Whether this key may read the log. */
export async function admitsAuditor(control: ControlLog, natsName: string): Promise<boolean> {
  await control.confirm();
  const role = clientWithKey(control.state, natsName)?.role ?? "";
  return roleOf(control.team.manifest, role)?.may.includes("audit") ?? false;
}

interface ClientApiParts {
  nc: NatsConnection;
  operations: Operations;
  control: ControlLog;
  storage: Storage;
  log: Logger;
  closing: AbortSignal;
}

/** Every operation, on `bureau.api.<client>`, as `{op, …input}`. */
export function serveClients(parts: ClientApiParts): Promise<Service> {
  const { nc, operations, control, storage, log, closing } = parts;
  const authenticate = async (sender: string): Promise<Caller> => {
    await control.confirm().catch(storage.blame);
    return callerOf(control, clientWithKey(control.state, sender));
  };
  return serve({
    nc,
    subject: subjects.api("*"),
    explain: (error) => explain(log, error),
    async admitPart(sender) {
      await authenticate(sender);
      storage.check();
    },
    async handle({ sender, body, joinParts }) {
      const caller = await authenticate(sender);
      const { op, ...input } = parseOrRefuse(Request, body, "REQUEST_INVALID", "The request");
      const upload = (): Promise<Uint8Array> =>
        joinParts(parseOrRefuse(Parts, input.parts, "REQUEST_INVALID", "`parts`"), LIMITS.fileBytes);
      const result = await operations.perform(op, input, { caller, signal: closing, upload });
      // The key may have been retired during a long wait.
      if ("wait" in OPERATIONS[op].input.shape) await authenticate(sender);
      return result instanceof Uint8Array ? { data: Buffer.from(result).toString("base64") } : result;
    },
  });
}
