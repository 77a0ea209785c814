import type { RoleView } from "../../../contracts/runtime/views.js";
import { servedVersions } from "../../../engine/registry.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Workforce } from "../../control/workforce.js";
import type { Agenda } from "../../runtime/agenda.js";
export async function roleViews(
  control: ControlLog,
  workforce: Workforce,
  breakers: Agenda["breakers"],
): Promise<RoleView[]> {
  await workforce.measure();
  const { manifest } = control.team;
  return Object.entries(manifest.roles).map(([name, { description, serves, calls }]) => {
    const workers = workforce.workersOf(name).length;
    const paused = control.state.paused.get(name);
    const open = servedVersions(manifest, "*").flatMap(({ role, skill }) => {
      const openUntil = role === name ? breakers.get(skill.id)?.openUntil : undefined;
      return openUntil === undefined ? [] : { skill: skill.id, openUntil: new Date(openUntil).toISOString() };
    });
    const serving = workers > 0 ? "working" : "no_workers";
    const state = paused ? "paused" : serves.length > 0 ? serving : "caller";
    return {
      name,
      description,
      state,
      workers,
      backlog: workforce.backlogOf(name),
      paused,
      breakers: open,
      serves,
      calls,
    };
  });
}
