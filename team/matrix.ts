import type { Manifest } from "../contracts/team/manifest.js";
import type { Role } from "../contracts/team/role.js";
import { coveringEntry } from "../engine/registry.js";

export interface MatrixRow extends Pick<Role, "knowledge" | "data" | "rows" | "may" | "sees" | "limits" | "network"> {
  role: string;
  clients: string[];
  /** Skills as "name@version" and workflows by name, with ranges and wildcards spelled out. */
  serves: string[];
  calls: string[];
}

export function matrixOf({ roles, skills, workflows, clients }: Manifest): MatrixRow[] {
  return Object.entries(roles).map(([role, { serves, calls, knowledge, data, rows, may, sees, limits, network }]) => ({
    role,
    clients: Object.keys(clients).filter((name) => clients[name]?.role === role),
    serves: Object.keys(skills).filter((id) => coveringEntry(serves, id)),
    calls: [...Object.keys(skills), ...Object.keys(workflows)].filter((target) => coveringEntry(calls, target)),
    knowledge,
    data,
    rows,
    may,
    sees,
    limits,
    network,
  }));
}
