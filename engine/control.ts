import type { ClientCredentials, ControlEvent } from "../contracts/events/control-events.js";
import type { Doubt } from "../contracts/events/run-events.js";
import type { DeployedSchedule } from "../contracts/events/schedule-events.js";
import { PATROL_CLIENT, PATROL_ROLE } from "../contracts/knowledge/patrol.js";
import { SYNC_CLIENT, SYNC_ROLE } from "../contracts/knowledge/sync.js";
import { clientOfNatsName } from "../contracts/runtime/subjects.js";
import { CHAT_CLIENT, CHAT_ROLE } from "../contracts/team/chat.js";
import type { ClientProfile } from "../contracts/team/role.js";
import type { Questions } from "./facts.js";

export interface ClientRecord extends ClientProfile, ClientCredentials {
  name: string;
  /** Listed in the team's own files, which then decide its role and attributes. */
  declared: boolean;
  revoked: boolean;
  /** Revoked only because the team in force lacks it, so a team that declares it brings it back. */
  withdrawn?: boolean;
}

/** What the control chain says now. */
export interface ControlState {
  /** The hash of the manifest in force. */
  team?: string;
  schedules: Record<string, DeployedSchedule>;
  clients: Map<string, ClientRecord>;
  paused: Map<string, { by: string; reason?: string }>;
  /** By skill, the task that last got to probe its breaker. */
  probes: Map<string, { task: string; at: number }>;
  /** The last time that the log was restored or cut. */
  recovery?: Doubt;
  /** Runs of which a cut left nothing. */
  vanished: Set<string>;
  /** The format that an earlier release's log was last moved to. */
  upgradedTo?: number;
}

export function emptyControl(): ControlState {
  return { schedules: {}, clients: new Map(), paused: new Map(), probes: new Map(), vanished: new Set() };
}

export function applyControl(state: ControlState, event: ControlEvent, at: number): void {
  const changeClient = (name: string, change: Partial<ClientRecord>): void => {
    const client = state.clients.get(name);
    if (client) state.clients.set(name, { ...client, ...change });
  };
  switch (event.type) {
    case "team.deployed":
      state.team = event.data.hash;
      state.schedules = event.data.schedules ?? {};
      break;
    case "client.added":
    case "client.changed": {
      const { by: _by, ...client } = event.data;
      state.clients.set(client.name, { ...client, ...event.payload, revoked: false });
      break;
    }
    case "client.rotated": {
      const { name, tokenHash, natsKey, natsName } = event.data;
      changeClient(name, { tokenHash, natsKey, natsName, revoked: false, withdrawn: undefined });
      break;
    }
    case "client.revoked":
      changeClient(event.data.name, { revoked: true, withdrawn: event.data.withdrawn });
      break;
    case "log.recovered": {
      const { vanished, ...recovery } = event.data;
      state.recovery = recovery;
      for (const runId of vanished) state.vanished.add(runId);
      break;
    }
    case "log.upgraded":
      state.upgradedTo = event.data.format;
      break;
    case "role.paused":
      state.paused.set(event.data.role, { by: event.data.by, reason: event.payload.reason });
      break;
    case "role.resumed":
      state.paused.delete(event.data.role);
      break;
    case "breaker.probed":
      state.probes.set(event.data.skill, { task: event.data.task, at });
      break;
    default:
  }
}

export function doubtOf(
  state: ControlState,
  ...[runId, acceptedAt, answered]: Parameters<Questions["doubt"]>
): Doubt | null {
  const { recovery, vanished } = state;
  if (!recovery || recovery.until <= answered) return null;
  return acceptedAt <= recovery.until || vanished.has(runId) ? recovery : null;
}

/** The name that the client's key has in subjects. A revoked client's is one that no key has. */
export function natsNameOf({ name, natsName, revoked }: ClientRecord): string {
  return revoked ? `${name}=revoked` : (natsName ?? name);
}

/** The client whose key in force has this NATS name. */
export function clientWithKey({ clients }: ControlState, natsName: string): ClientRecord | undefined {
  const client = clients.get(clientOfNatsName(natsName));
  return client && !client.revoked && natsNameOf(client) === natsName ? client : undefined;
}

/** For the clients that no team declares, and that have no token. */
export function builtinProfile(name: string): ClientProfile | null {
  if (name === CHAT_CLIENT) return { role: CHAT_ROLE, attributes: {} };
  if (name === PATROL_CLIENT) return { role: PATROL_ROLE, attributes: {} };
  return name === SYNC_CLIENT ? { role: SYNC_ROLE, attributes: {} } : null;
}

export function activeProfile(state: ControlState, name: string): ClientProfile | null {
  const client = state.clients.get(name);
  return (
    builtinProfile(name) ?? (client && !client.revoked ? { role: client.role, attributes: client.attributes } : null)
  );
}
