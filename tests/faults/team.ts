import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream } from "@nats-io/jetstream";
import { headers, type NatsConnection } from "@nats-io/transport-node";
import { eventually, startSystem } from "../support/system.js";

interface LedgerLine {
  tag: string;
  did: "start" | "abort" | "end";
  pid: number;
  at: number;
  key: string;
}

export type Team = Awaited<ReturnType<typeof startTeam>>;

/** A real system whose skills write what they do to a file, and can be held at gates. */
export async function startTeam(settings: object, env = {}, more = {}) {
  const files = { "settings.json": JSON.stringify(settings), ...more };
  const system = await startSystem({ team: "tests/teams/durability", files, env });
  const ledger = (): LedgerLine[] => {
    const file = join(system.dir, ".ledger");
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  };
  const noted = (tag: string, did = "start") => ledger().filter((line) => line.tag === tag && line.did === did);
  return {
    ...system,
    ledger,
    noted,
    awaitNote: (tag: string, did = "start") => eventually(() => noted(tag, did)[0]),
    open: (gate: string) => writeFileSync(join(system.dir, `.${gate}`), ""),
    decide: (reviewId: string, body: object, url?: string) =>
      system.http("POST", `/v1/reviews/${reviewId}`, { as: "reviewer", body, url }),
    role: async (name: string, url?: string) =>
      (await system.http("GET", "/v1/roles", { url })).body.roles.find((role) => role.name === name),
  };
}

export function publish(nc: NatsConnection, client: string, key: string, workflow: string, input: object = {}) {
  const sent = headers();
  sent.set("Idempotency-Key", key);
  const options = { headers: sent, timeout: 60_000 };
  return jetstream(nc).publish(`bureau.submit.${client}`, JSON.stringify({ workflow, input }), options);
}
