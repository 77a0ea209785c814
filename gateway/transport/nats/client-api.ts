import type { Subscription } from "@nats-io/transport-node";
import { z } from "zod";
import { serve } from "../../../bus/connection/serve.js";
import { parseOrRefuse } from "../../../contracts/errors/errors.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import { Parts } from "../../../contracts/runtime/work.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { clientWithKey } from "../../../engine/control.js";
import { roleOf } from "../../../engine/registry.js";
import { type Caller, callerOf, type Operation, perform } from "../../operations/call.js";
import { OPERATIONS } from "../../operations/operations.js";
import type { Services } from "../../services.js";

const byName = new Map(OPERATIONS.map((operation) => [operation.name, operation]));
const Request = z.looseObject({ op: z.enum([...byName.keys()]) });

/** Whether this key may read the log. */
export async function admitsAuditor({ control }: Services, natsName: string): Promise<boolean> {
  await control.confirm();
  const role = clientWithKey(control.state, natsName)?.role ?? "";
  return roleOf(control.team.manifest, role)?.may.includes("audit") ?? false;
}

/** Every operation, on `bureau.api.<client>`, as `{op, …input}`. */
export function serveClients(services: Services): Promise<Subscription> {
  const authenticate = async (sender: string): Promise<Caller> => {
    await services.control.confirm();
    return callerOf(services, clientWithKey(services.control.state, sender));
  };
  return serve({
    nc: services.streams.nc,
    subject: subjects.api("*"),
    explain: services.explain,
    async admitPart(sender) {
      await authenticate(sender);
      services.storage.check();
    },
    async handle({ sender, body, joinParts }) {
      const caller = await authenticate(sender);
      const { op, ...input } = parseOrRefuse(Request, body, "REQUEST_INVALID", "The request");
      const upload = (): Promise<Uint8Array> =>
        joinParts(parseOrRefuse(Parts, input.parts, "REQUEST_INVALID", "`parts`"), LIMITS.fileBytes);
      const operation = byName.get(op) as Operation;
      const result = await perform(operation, input, {
        caller,
        services,
        signal: services.closing,
        upload,
      });
      // The key may have been retired during a long wait.
      if ("wait" in operation.input.shape) await authenticate(sender);
      return result instanceof Uint8Array ? { data: Buffer.from(result).toString("base64") } : result;
    },
  });
}
