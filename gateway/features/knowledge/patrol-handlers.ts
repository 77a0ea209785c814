import type { PATROL_OPERATIONS } from "../../../contracts/api/patrol.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Handlers } from "../../operations/call.js";
import type { Patrol } from "./patrol/patrol.js";
import { demandKnowledge } from "./status.js";
export function patrolHandlers(patrol: Patrol, control: ControlLog): Handlers<typeof PATROL_OPERATIONS> {
  return {
    "patrol.last": async () => ({ report: (await patrol.lastReport()) ?? null }),
    async "patrol.run"({ since: given = Number.POSITIVE_INFINITY, wait }, { signal }) {
      demandKnowledge(control.team.manifest);
      const since = Math.min(given, Date.now());
      const report = await patrol.demand(since, signal, Date.now() + wait * 1000);
      return { since, report: report ?? null };
    },
  };
}
