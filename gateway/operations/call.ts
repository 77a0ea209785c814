import type { z } from "zod";
import { BureauError, codedError, isBureauError, parseOrRefuse } from "../../contracts/errors/errors.js";
import type { Permission, Role } from "../../contracts/team/role.js";
import type { ClientRecord } from "../../engine/control.js";
import { denial } from "../../engine/permissions/interceptor.js";
import { roleOf } from "../../engine/registry.js";
import type { Services } from "../services.js";

/** Who asks, as the gateway knows them. Nothing here comes from the request's body. */
export interface Caller {
  name: string;
  role: string;
  grants: Role;
  address?: string;
}

export interface Call {
  caller: Caller;
  services: Services;
  /** Aborts when the caller has gone, or the gateway stops. */
  signal: AbortSignal;
  /** The caller's W3C trace context. */
  traceparent?: string;
  /** The bytes that came with an upload. */
  upload(): Promise<Uint8Array>;
}

/** Something that a client may ask. HTTP and NATS both serve it, with the same checks. */
export interface Operation<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  route: `${"GET" | "POST" | "PUT" | "DELETE"} /v1/${string}`;
  summary: string;
  input: Input;
  /** For the API descriptions. */
  output?: z.ZodType;
  /** The caller's role needs one of these. */
  needs?: Permission[];
  takesFile?: boolean;
  /** May return bytes, for a download. */
  run(input: z.output<Input>, call: Call): Promise<object>;
}

export function operation<Input extends z.ZodObject>(definition: Operation<Input>): Operation {
  return definition;
}

export function callerOf({ control }: Services, client: ClientRecord | undefined, address?: string): Caller {
  const grants = client && !client.revoked ? roleOf(control.team.manifest, client.role) : undefined;
  if (client && grants) return { name: client.name, role: client.role, grants, address };
  throw codedError("UNAUTHENTICATED", "These credentials are unknown or revoked, or their role is gone.");
}

export function demand({ role, grants }: Caller, what: string, ...permissions: Permission[]): void {
  if (permissions.some((permission) => grants.may.includes(permission))) return;
  const message = `${what} needs ${permissions.join(" or ")}`;
  throw BureauError.from(denial(`roles.${role}.may`, message, { may: grants.may }));
}

export async function perform({ name, needs, input, run }: Operation, given: unknown, call: Call): Promise<object> {
  const { caller, services } = call;
  try {
    if (needs) demand(caller, name, ...needs);
    return await run(parseOrRefuse(input, given, "REQUEST_INVALID", "The request"), call);
  } catch (error) {
    // A refused submission is on the record already, as a run.
    if (isBureauError(error) && error.code === "PERMISSION_DENIED" && !error.details?.runId) {
      services.admission.checkRate(caller.name);
      const data = { client: caller.name, operation: name, rule: String(error.details?.rule) };
      services.counters.countDenial(data.rule);
      await services.access.record({ type: "access.refused", data });
    }
    throw error;
  }
}
