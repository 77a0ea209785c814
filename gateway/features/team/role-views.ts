import type { KeyedWorkflow, RoleView } from "../../../contracts/runtime/views.js";
import { servedVersions } from "../../../engine/registry.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Workforce } from "../../control/workforce.js";
import type { Agenda } from "../../runtime/agenda.js";

export interface RoleParts {
  control: ControlLog;
  workforce: Workforce;
  agenda: Pick<Agenda, "breakers" | "keys" | "tasksSetAside">;
}

/** Those of the team in force, and any other for which runs still wait. */
export function keyedWorkflows({ control, agenda }: RoleParts): KeyedWorkflow[] {
  const waiting = agenda.keys.waitingByWorkflow();
  const keyed = Object.entries(control.team.manifest.workflows).flatMap(([name, each]) =>
    each.concurrency ? name : [],
  );
  return [...new Set([...keyed, ...waiting.keys()])].map((workflow) => ({
    workflow,
    waiting: waiting.get(workflow) ?? 0,
  }));
}

export async function roleViews({ control, workforce, agenda }: RoleParts): Promise<RoleView[]> {
  await workforce.measure();
  const setAside = agenda.tasksSetAside();
  const { manifest } = control.team;
  return Object.entries(manifest.roles).map(([name, { description, serves, calls, callsPerSecond }]) => {
    const workers = workforce.workersOf(name).length;
    const paused = control.state.paused.get(name);
    const open = servedVersions(manifest, "*").flatMap(({ role, skill }) => {
      const openUntil = role === name ? agenda.breakers.get(skill.id)?.openUntil : undefined;
      return openUntil === undefined ? [] : { skill: skill.id, openUntil: new Date(openUntil).toISOString() };
    });
    const serving = workers > 0 ? "working" : "no_workers";
    const state = paused ? "paused" : serves.length > 0 ? serving : "caller";
    const tasks = { queued: workforce.backlogOf(name), paused: 0, breaker: 0, no_room: 0, retry: 0, version: 0 };
    for (const [role, why, count] of setAside) if (role === name) tasks[why] += count;
    return {
      name,
      description,
      state,
      workers,
      backlog: Object.values(tasks).reduce((sum, count) => sum + count),
      tasks,
      callsPerSecond,
      paused,
      breakers: open,
      serves,
      calls,
    };
  });
}
