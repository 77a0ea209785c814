import { join } from "node:path";
import type { ClientSecrets } from "../../contracts/api/clients.js";

/** What a running `bureau dev` says of itself, in `dev.json`. */
export interface DevFile {
  format: 1;
  url: string;
  natsUrl: string;
  /** The launcher's own. */
  pid: number;
  clients: Record<string, ClientSecrets>;
  /** For workers in other languages. */
  roles: Record<string, { natsSeed: string }>;
  /** "broker", "gateway", and "worker-" with each role's name. */
  pids: Record<string, number>;
}

export function devFileIn(dataDir: string): string {
  return join(dataDir, "dev.json");
}

/** It exists until a restore has loaded every stream and put their work in doubt. */
export function restoringFileIn(dataDir: string): string {
  return join(dataDir, "restoring");
}

export function keysIn(dataDir: string): string {
  return join(dataDir, "keys");
}
