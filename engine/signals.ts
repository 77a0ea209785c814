import type { Manifest } from "../contracts/team/manifest.js";
import type { Role } from "../contracts/team/role.js";
import { own } from "../contracts/values/json.js";
import type { JsonSchema } from "../contracts/values/primitives.js";
import { memoize } from "./memo.js";
import { refersTo, roleOf, servedVersions, splitReference } from "./registry.js";

export interface DeclaredSignal {
  name: string;
  /** The workflow or skill that waits for it. */
  owner: string;
  payload?: JsonSchema;
}

function declaredUnder(manifest: Manifest, target: string, intoCalls: boolean): DeclaredSignal[] {
  const declared: DeclaredSignal[] = [];
  const workflows = Object.keys(manifest.workflows);
  const targets = new Set([target]);
  for (const owner of targets) {
    for (const { waitFor, workflow, skill, compensate } of Object.values(own(manifest.workflows, owner)?.steps ?? {})) {
      if (waitFor) declared.push({ name: waitFor.signal, owner, payload: waitFor.payload });
      for (const inner of [workflow, skill, compensate?.skill]) if (inner) targets.add(inner);
    }
    for (const { skill, role } of servedVersions(manifest, owner)) {
      for (const [name, payload] of Object.entries(skill.signals ?? {}))
        declared.push({ name, owner: skill.name, payload });
      for (const reference of intoCalls ? (roleOf(manifest, role)?.calls ?? []) : [])
        for (const called of [reference, ...workflows.filter((name) => refersTo(reference, name))]) targets.add(called);
    }
  }
  return declared;
}

/** The signals that a run of a workflow or skill is known to take, also in what its skills may call. */
export const signalsOf = memoize((manifest: Manifest, target): DeclaredSignal[] =>
  declaredUnder(manifest, target, true),
);

/** Code may wait for a signal that it has not declared. Where any is declared, another name is taken for a slip. */
export const namesItsSignals = memoize(
  (manifest: Manifest, target): boolean => declaredUnder(manifest, target, false).length > 0,
);

export function splitSignalGrant(grant: string): { owner: string; name: string } {
  const [name = "", owner = "*"] = grant.split("/").reverse();
  return { owner, name };
}

/** Of the role's grants for a signal, the workflows and skills that they name. */
export function ownersGranted(role: Role | undefined, signal: string): string[] {
  const grants = (role?.signals ?? []).map(splitSignalGrant);
  return grants.flatMap(({ owner, name }) => (name === "*" || name === signal ? owner : []));
}

/** A grant names what the run runs, or else everything within it that takes the signal. */
export function maySignal(role: Role | undefined, definition: Manifest, target: string, signal: string): boolean {
  const granted = ownersGranted(role, signal);
  const isGranted = (name: string): boolean => granted.some((owner) => refersTo(owner, splitReference(name).name));
  const takers = signalsOf(definition, target).filter(({ name }) => name === signal);
  return isGranted(target) || (takers.length > 0 && takers.every(({ owner }) => isGranted(owner)));
}
