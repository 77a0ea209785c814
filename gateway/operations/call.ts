import type { OPERATIONS, OperationName, Output, ParsedInput } from "../../contracts/api/operations.js";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import type { Permission, Role } from "../../contracts/team/role.js";
import type { ClientRecord } from "../../engine/control.js";
import { denial } from "../../engine/permissions/interceptor.js";
import { roleOf } from "../../engine/registry.js";
import type { ControlLog } from "../control/control-log.js";

/** Who asks, as the gateway knows them. Nothing here comes from the request's body. */
export interface Caller {
  name: string;
  role: string;
  grants: Role;
  address?: string;
}

export interface Call {
  caller: Caller;
  /** Aborts when the caller has gone, or the gateway stops. */
  signal: AbortSignal;
  /** The caller's W3C trace context. */
  traceparent?: string;
  /** The bytes that came with an upload. */
  upload(): Promise<Uint8Array>;
}

type Handler<Name extends OperationName> = (input: ParsedInput<Name>, call: Call) => Promise<Output<Name>>;

/** The code behind a set of declared operations. */
export type Handlers<Declared = typeof OPERATIONS> = { [Name in keyof Declared & OperationName]: Handler<Name> };

export function callerOf(control: ControlLog, client: ClientRecord | undefined, address?: string): Caller {
  const grants = client && !client.revoked ? roleOf(control.team.manifest, client.role) : undefined;
  if (client && grants) return { name: client.name, role: client.role, grants, address };
  throw codedError("UNAUTHENTICATED", "These credentials are unknown or revoked, or their role is gone.");
}

export function demand({ role, grants }: Caller, what: string, ...permissions: Permission[]): void {
  if (permissions.some((permission) => grants.may.includes(permission))) return;
  const message = `${what} needs ${permissions.join(" or ")}`;
  throw BureauError.from(denial(`roles.${role}.may`, message, { may: grants.may }));
}
