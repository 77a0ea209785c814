import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream } from "@nats-io/jetstream";
import { headers } from "@nats-io/transport-node";
import { eventually, startSystem } from "../../support/system.js";

export async function startSpine() {
  const system = await startSystem({
    team: "tests/teams/spine",
    env: { WRITER_KEY: "w-secret", OTHER_KEY: "o-secret" },
  });
  const beginnings = (gate: string) => {
    const file = join(system.dir, `${gate}.began`);
    return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  };
  return {
    ...system,
    /** The id of each process that has begun to wait at the gate. */
    beginnings,
    reached: (gate: string) => eventually(() => beginnings(gate).length > 0),
    open: (gate: string) => writeFileSync(join(system.dir, gate), ""),
  };
}

export function publish(nc, client: string, body: unknown, named: Record<string, string> = {}) {
  const sent = headers();
  for (const [name, value] of Object.entries(named)) sent.set(name, value);
  const data = typeof body === "string" ? body : JSON.stringify(body);
  return jetstream(nc).publish(`bureau.submit.${client}`, data, { headers: sent, timeout: 30_000 });
}
