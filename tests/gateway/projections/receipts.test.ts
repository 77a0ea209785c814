import { join } from "node:path";
import Database from "libsql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTeam } from "../../faults/team.js";
import { eventually } from "../../support/system.js";

let team;

beforeAll(async () => {
  team = await startTeam({});
});
afterAll(() => team?.stop());

function tablesIn(dir) {
  const read = (file, tables) => {
    const db = new Database(join(dir, "gateway", file));
    const rows = tables.map((table) => [table, db.prepare(`SELECT * FROM ${table} ORDER BY 1, 2`).raw().all([])]);
    db.close();
    return rows;
  };
  return Object.fromEntries([
    ...read("index.db", ["runs", "labels", "traces", "ratings"]),
    ...read("agenda.db", ["pending", "breakers", "answers"]),
  ]);
}

test("a gateway that hears receipts ends with the tables of one that reads the log, and hears no text", async () => {
  const [heard, read] = [".heard", ".read"].map((name) => join(team.dir, name));
  const listener = await team.addGateway({}, heard);
  const said = [];
  (await team.asGateway()).subscribe("bureau.receipts.>", { callback: (_, message) => said.push(message.string()) });
  const body = { labels: { customer: "private-label" }, onBehalfOf: "private-person" };
  const file = (await team.http("POST", "/v1/files", { body: "private-file" })).body;
  const urls = [team.dev().url, listener.url];
  const runs = await Promise.all(
    Array.from({ length: 60 }, (_, at) =>
      team.run(["read", "write", "cached"][at % 3], { tag: `private-${at}`, value: file }, { body, url: urls[at % 2] }),
    ),
  );
  expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(["succeeded"]));
  await team.http("POST", `/v1/runs/${runs[0].runId}/feedback`, { body: { rating: 2, comment: "private-comment" } });
  await team.run("one-lookup", { tag: "stuck", ms: 5000 });
  await team.start("unstaffed", { tag: "private-open" });
  await team.run("half a \ud800 and a \u0000");

  const reader = await team.addGateway({}, read);
  const lists = await Promise.all(
    [...urls, reader.url].map(async (url) => (await team.http("GET", "/v1/runs?limit=100", { url })).body.runs),
  );
  expect(lists[0]).toHaveLength(63);
  expect(lists.slice(1)).toEqual([lists[0], lists[0]]);
  await Promise.all([listener.stop(), reader.stop()]);
  const tables = tablesIn(heard);
  expect(tables).toEqual(tablesIn(read));
  for (const [name, rows] of Object.entries(tables)) expect(rows, name).not.toEqual([]);
  expect(said.join()).toContain(runs[0].runId);
  expect(said.join()).not.toContain("private");
});

test("a caller who waits at one gateway hears of a run that another ends, whether that one lives or not", async () => {
  const other = await team.addGateway();
  for (const dies of [false, true]) {
    const runId = await team.start("unstaffed", { tag: "awaited" });
    const waiting = team.http("GET", `/v1/runs/${runId}?wait=200`);
    await eventually(async () => (await team.http("GET", `/v1/runs/${runId}`)).status === 200);
    await team.http("POST", `/v1/runs/${runId}/cancel`, { url: other.url });
    if (dies) process.kill(other.pid, "SIGKILL");
    expect((await waiting).body.status).toBe("cancelled");
  }
});
