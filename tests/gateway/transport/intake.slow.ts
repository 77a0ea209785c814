import { jetstream } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Task } from "../../../contracts/runtime/work.js";
import { publish, startTeam, type Team } from "../../faults/team.js";
import { eventually } from "../../support/system.js";

let team: Team;
beforeAll(async () => {
  team = await startTeam({});
});
afterAll(() => team?.stop());

test("on a lone broker the oldest gateway takes the submissions, and the next oldest once that one is killed", async () => {
  const [client, worker] = await Promise.all([team.asClient("admin"), team.asRole("vacant")]);
  const queue = await jetstream(worker).consumers.get("TASKS", "vacant");
  const seen = new Set<string>();
  /** Starts some runs, and lists the gateways that sent out their tasks. */
  const gatewaysOf = async (count: number, start: (tag: string) => Promise<unknown>) => {
    const gateways = new Set<string | undefined>();
    for (let sent = 0; sent < count; sent++) {
      await start(`run-${seen.size}`);
      const message = await eventually(() => queue.next({ expires: 1000 }));
      await message.ackAck();
      seen.add(message.json<Task>().runId);
      gateways.add(message.json<Task>().gateway);
    }
    return [...gateways];
  };
  const takers = () => gatewaysOf(20, (tag) => publish(client, "admin", tag, "unstaffed", { tag }));
  const takesAll = async (gateway?: string) => {
    // A pull keeps its rank until it expires, and a dead gateway counts for some seconds.
    await eventually(async () => (await takers()).join() === gateway);
    expect(await takers()).toEqual([gateway]);
  };

  const [older] = await takers();
  const { url } = await team.addGateway();
  const [younger] = await gatewaysOf(1, (tag) => team.start("unstaffed", { tag }, { url }));
  expect(younger).not.toBe(older);
  await takesAll(older);

  await team.kill("gateway");
  await team.until([...seen][0] ?? "", () => true);
  await takesAll(younger);
});
