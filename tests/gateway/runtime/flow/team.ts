import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { publish } from "../../../faults/team.js";
import { collectOutcomes, eventually, startSystem } from "../../../support/system.js";

export const range = (length: number) => Array.from({ length }, (_, at) => at);

/** A real system of two gateways, whose skills note each start in a file. */
export async function startFlowTeam(settings: object) {
  const system = await startSystem({ team: "tests/teams/flow", files: { "settings.json": JSON.stringify(settings) } });
  const second = await system.addGateway();
  const clients = { flood: await system.asClient("flood"), other: await system.asClient("other") };
  const outcomes = await Promise.all(Object.entries(clients).map(([name, nc]) => collectOutcomes(nc, name)));
  const ledger = join(system.dir, ".ledger");
  let submitted = 0;
  const role = async (name: string) =>
    (await system.http("GET", "/v1/roles")).body.roles.find((each) => each.name === name);
  return {
    ...system,
    second,
    role,
    startsOf: (tag: string) =>
      (existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n").slice(0, -1) : [])
        .map((line) => JSON.parse(line))
        .filter((line) => line.tag === tag),
    open: (gate: string) => writeFileSync(join(system.dir, `.${gate}`), ""),
    untilBacklog: (name: string, count: number) => eventually(async () => (await role(name)).backlog >= count),
    /** Over NATS. */
    async submit(client: string, count: number, workflow: string, input: object) {
      const keys = range(count).map(() => `key-${submitted++}`);
      await Promise.all(keys.map((key) => publish(clients[client], client, key, workflow, input)));
      return keys;
    },
    /** The statuses that the runs' clients were sent. */
    async endsOf(keys: string[]) {
      const statusOf = (key: string) => eventually(() => outcomes.flat().find((each) => each.key === key)?.status);
      return [...new Set(await Promise.all(keys.map(statusOf)))];
    },
  };
}
