import { z } from "zod";
import { codedError } from "../../../contracts/errors/errors.js";
import { RoleView } from "../../../contracts/runtime/views.js";
import { Name } from "../../../contracts/values/primitives.js";
import { refersTo, roleOf, servedVersions } from "../../../engine/registry.js";
import { operation } from "../../operations/call.js";
import type { Services } from "../../services.js";

export function roleViews({ control, workforce, index }: Services): RoleView[] {
  const { manifest } = control.team;
  return Object.entries(manifest.roles).map(([name, { description, serves, calls }]) => {
    const workers = workforce.workersOf(name).length;
    const paused = control.state.paused.get(name);
    const breakers = servedVersions(manifest, "*").flatMap(({ role, skill }) => {
      const openUntil = role === name ? index.breakers.get(skill.id)?.openUntil : undefined;
      return openUntil === undefined ? [] : { skill: skill.id, openUntil: new Date(openUntil).toISOString() };
    });
    const staffing = workers > 0 ? "working" : "no_workers";
    const state = paused ? "paused" : serves.length > 0 ? staffing : "caller";
    return { name, description, state, workers, backlog: workforce.backlogOf(name), paused, breakers, serves, calls };
  });
}

function checkServing({ control }: Services, role: string): void {
  if (roleOf(control.team.manifest, role)?.serves.length) return;
  throw codedError("ROLE_NOT_FOUND", `No role called ${role} serves a skill.`);
}

export const roleOperations = [
  operation({
    name: "roles.list",
    output: z.object({ roles: z.array(RoleView) }),
    route: "GET /v1/roles",
    summary: "Shows each role's workers, backlog, state and open breakers",
    needs: ["operate", "audit"],
    input: z.strictObject({}),
    async run(_input, { services }) {
      await services.workforce.measure();
      return { roles: roleViews(services) };
    },
  }),
  operation({
    name: "roles.pause",
    route: "POST /v1/roles/:role/pause",
    summary: "Holds a role's new tasks. Those under way finish",
    needs: ["operate"],
    input: z.strictObject({ role: Name, reason: z.string().max(2000).optional() }),
    async run({ role, reason }, { services, caller }) {
      checkServing(services, role);
      await services.control.changeEverywhere(({ paused }) =>
        paused.get(role)?.by === caller.name
          ? []
          : [{ type: "role.paused", data: { by: caller.name, role }, payload: { reason } }],
      );
      return { role, paused: true };
    },
  }),
  operation({
    name: "roles.resume",
    route: "POST /v1/roles/:role/resume",
    summary: "Lets a paused role's tasks go on",
    needs: ["operate"],
    input: z.strictObject({ role: Name }),
    async run({ role }, { services, caller }) {
      checkServing(services, role);
      await services.control.change(({ paused }) =>
        paused.has(role) ? [{ type: "role.resumed", data: { by: caller.name, role } }] : [],
      );
      return { role, paused: false };
    },
  }),
  operation({
    name: "breakers.reset",
    route: "POST /v1/breakers/:skill/reset",
    summary: "Puts a skill back into routing",
    needs: ["operate"],
    input: z.strictObject({ skill: z.string().max(200) }),
    async run({ skill: reference }, { services, caller }) {
      const known = new Set([...Object.keys(services.control.team.manifest.skills), ...services.index.breakers.keys()]);
      const skills = [...known].filter((id) => refersTo(reference, id));
      if (skills.length === 0) throw codedError("SKILL_NOT_FOUND", `No skill is called ${JSON.stringify(reference)}.`);
      await services.control.change(() =>
        skills.map((skill) => ({ type: "breaker.reset", data: { by: caller.name, skill } })),
      );
      return { reset: skills };
    },
  }),
];
