import { BureauError } from "../../../contracts/errors/errors.js";
import { isWithinAny } from "../../../contracts/values/paths.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import { coveringEntry } from "../../../engine/registry.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Call } from "../../operations/call.js";
import { demandKnowledge } from "./status.js";

export function demandScope({ caller }: Call, mode: "read" | "write", path: string): void {
  const scope = caller.grants.knowledge[mode];
  if (isWithinAny(path, scope)) return;
  throw BureauError.from(denial(`roles.${caller.role}.knowledge.${mode}`, `${path} must be in scope`, { scope }));
}

/** The first of the workflows that the caller is granted. */
export function grantedOf(control: ControlLog, { caller }: Call, ...workflows: string[]): string {
  demandKnowledge(control.team.manifest);
  const { calls } = caller.grants;
  const granted = workflows.find((workflow) => coveringEntry(calls, workflow));
  if (granted) return granted;
  const message = `role ${caller.role} must be granted ${workflows.join(" or ")}`;
  throw BureauError.from(denial(`roles.${caller.role}.calls`, message, { calls }));
}
