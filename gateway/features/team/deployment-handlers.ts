import { z } from "zod";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { resolveSkill, type ServedSkill, skillsCalledBy, skillsOfTarget } from "../../../engine/registry.js";
import { ROOT } from "../../../engine/run/run.js";
import { operation } from "../../operations/call.js";
import { indexCaughtUp } from "../../projections/feed.js";

/** Each "role skill@version" that a run of this target may still be sent to, by its steps, calls or fallbacks. */
function reachOf(definition: Manifest, target: string): string[] {
  const reached = new Map<string, ServedSkill>();
  const add = (served: ServedSkill | undefined): unknown =>
    served && reached.set(`${served.role} ${served.skill.id}`, served);
  for (const served of skillsOfTarget(definition, target)) add(served);
  for (const { role, skill } of reached.values()) {
    for (const served of skillsCalledBy(definition, role)) add(served);
    if (skill.fallback) add(resolveSkill(definition, skill.fallback));
  }
  return [...reached.keys()];
}

export const deploymentOperations = [
  operation({
    name: "deployment.needs",
    route: "GET /v1/deployment/needs",
    summary: "Lists the skill versions that open runs may still need, which an upgrade must keep",
    needs: ["operate"],
    input: z.strictObject({}),
    async run(_input, { services }) {
      const { index, store, definitions } = services;
      await indexCaughtUp(services, 10_000);
      const reaches = new Map<string, string[]>();
      const counts = new Map<string, number>();
      for (const runId of index.openRuns()) {
        const { run } = store.cached(runId) ?? (await store.refresh(runId));
        const target = run?.steps.get(ROOT)?.target;
        if (!run || !target || run.open.size === 0) continue;
        const kind = `${run.start.definition} ${target}`;
        const reach = reaches.get(kind) ?? reachOf(await definitions.get(run.start.definition), target);
        reaches.set(kind, reach);
        for (const need of reach) counts.set(need, (counts.get(need) ?? 0) + 1);
      }
      return {
        needs: [...counts].map(([need, runs]) => ({ role: need.split(" ")[0], skill: need.split(" ")[1], runs })),
      };
    },
  }),
];
