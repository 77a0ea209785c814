import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Role } from "../../contracts/team/role.js";

/**
 * What holds a worker in, beside the guard in its own process:
 * - `namespaces`: Linux, which also holds the programs that it starts;
 * - `container`: whatever started it, as its operator says;
 * - `guard`: nothing.
 */
export type Isolation = "namespaces" | "container" | "guard";

/** Real paths. Of those that a file lies under, the longest decides. */
export interface HiddenPaths {
  hidden: string[];
  /** Each lies directly in a hidden folder. */
  kept: string[];
}

export interface Confinement extends HiddenPaths {
  isolation: Isolation;
  role: string;
  network: Role["network"];
}

/** Under which a thread finds its terms. */
export const TERMS_KEY = "bureau.confinement";

/** No `BureauError`, since from a `once` skill that would say that nothing had happened before it. */
export class Refusal extends Error {
  constructor(
    readonly code: "NETWORK_DENIED" | "FILE_DENIED" | "LEASE_LAPSED",
    message: string,
  ) {
    super(message);
  }
}

/** Libraries wrap it: `fetch` says only "fetch failed". */
export function refusalIn(error: unknown, levelsLeft = 8): Refusal | undefined {
  if (error instanceof Refusal) return error;
  return error instanceof Error && levelsLeft > 0 ? refusalIn(error.cause, levelsLeft - 1) : undefined;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Follows links as far as the path exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const full = resolve(path);
    return dirname(full) === full ? full : join(realPathOf(dirname(full)), basename(full));
  }
}
