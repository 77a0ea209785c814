import type { ErrorCode } from "../../contracts/errors/catalogue.js";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { memoize } from "../../engine/memo.js";
import { skillsOfTarget } from "../../engine/registry.js";
import type { ControlLog } from "../control/control-log.js";
import type { Workforce } from "../control/workforce.js";
import type { Storage } from "../health/storage.js";
import type { RunHandler } from "./run-handler.js";

/** Past this many runs with a message under way, a gateway takes no new ones. */
const LOAD_MAX = 5000;

const rolesOfTarget = memoize((team: Manifest, target): string[] => [
  ...new Set(skillsOfTarget(team, target).map(({ role }) => role)),
]);

function tooMany(code: ErrorCode, message: string, waitMs: number): BureauError {
  return codedError(code, message, { details: { retryAfter: Math.ceil(waitMs / 1000) } });
}

/** Decides whether there is room for a new run. Results and cancels never pass through here. */
export class Admission {
  private readonly allowances = new Map<string, { left: number; at: number }>();

  constructor(
    private readonly control: ControlLog,
    private readonly workforce: Workforce,
    private readonly handler: RunHandler,
    private readonly storage: Storage,
  ) {}

  /** Spends one of the client's runs, or says how many milliseconds remain until it has one. A second's worth may come at once. */
  spend(client: string): number {
    const rate = this.control.roleOfClient(client)?.rateLimit ?? "none";
    if (rate === "none") return 0;
    const now = performance.now();
    const burst = Math.max(rate, 1);
    const before = this.allowances.get(client) ?? { left: burst, at: now };
    const left = Math.min(burst, before.left + ((now - before.at) * rate) / 1000);
    this.allowances.set(client, { left: left >= 1 ? left - 1 : left, at: now });
    return left >= 1 ? 0 : ((1 - left) * 1000) / rate;
  }

  checkRate(client: string): void {
    const waitMs = this.spend(client);
    if (waitMs > 0) throw tooMany("RATE_LIMITED", `Client ${client} is over its role's rateLimit.`, waitMs);
  }

  check(client: string, target: string): void {
    this.checkRoom(client, target);
    this.checkRate(client);
  }

  /** A client meets only its own backlog. */
  checkRoom(client: string, target: string): void {
    const { manifest } = this.control.team;
    this.storage.check();
    if (this.handler.load > LOAD_MAX) throw tooMany("OVERLOADED", "The gateway is too busy for new runs.", 1000);
    const full = rolesOfTarget(manifest, target).find(
      (role) => this.workforce.inLanes(role, client) >= manifest.settings.broker.queuedTasksMax,
    );
    if (full) throw tooMany("QUEUE_FULL", `Client ${client} has too many tasks waiting for role ${full}.`, 5000);
  }
}
