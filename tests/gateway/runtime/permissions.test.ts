import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectBus } from "../../../bus/connection/connect.js";
import { sha256 } from "../../../contracts/values/json.js";
import { eventually, startSystem, type TestSystem, writeFiles } from "../../support/system.js";

let system: TestSystem;
beforeAll(async () => {
  system = await startSystem({ team: "tests/teams/permissions" });
});
afterAll(() => system?.stop());

const helpdesk = { as: "helpdesk" };
const edit = (files) => system.reloadAfter(() => writeFiles(system.dir, files));
const read = (file) => readFile(join(system.dir, file), "utf8");

async function wholeStream() {
  const { streams } = await jetstreamManager(await system.asGateway());
  const { last_seq: length } = (await streams.info("EVENTS")).state;
  const messages = await Promise.all(Array.from({ length }, (_, at) => streams.getMessage("EVENTS", { seq: at + 1 })));
  return messages.map((message) => message?.string()).join("\n");
}

test("an amount that support may not read reaches no caller, later step, log or event", async () => {
  const everywhere = async (run) => {
    await eventually(() => system.log().includes(run.runId));
    return [JSON.stringify(run), system.log(), await wholeStream()].map((text) => text.includes("7319.42"));
  };
  const run = await system.run("enquiry", { userId: "u1" }, helpdesk);
  expect(run).toMatchObject({ status: "succeeded", withheld: ["orders.amount"] });
  expect(await everywhere(run)).toEqual([false, false, false]);
  const control = await system.run("enquiry", { userId: "u1" }, { as: "accounts" });
  await eventually(() => system.log().includes("7319.42"));
  expect(await everywhere(control)).toEqual([true, true, true]);
  expect((await system.http("GET", `/v1/runs/${control.runId}`, helpdesk)).status).toBe(404);
});

test("a new policy takes force without a restart, and a broken one leaves it in force", async () => {
  const { pids } = system.dev();
  const lookUp = (options = {}) => system.run("customers.get", { userId: "u1" }, { ...helpdesk, ...options });
  const refusal = { code: "PERMISSION_DENIED", details: { rule: "policies.office[0]", saw: { address: "127.0.0.1" } } };
  expect((await lookUp()).status).toBe("succeeded");

  await edit({ "policies/office.yaml": "skills: customers.get\nrequire:\n  - address: 10.0.0.0/8\n" });
  expect(await lookUp({ headers: { "x-forwarded-for": "10.0.0.1" } })).toMatchObject(refusal);
  expect((await lookUp({ body: { address: "10.0.0.1" } })).code).toBe("REQUEST_INVALID");

  await writeFiles(system.dir, {
    "policies/office.yaml": "skills: customers.get\nrequire:\n  - adress: 127.0.0.0/8\n",
  });
  await eventually(() => system.log().includes("policies/office.yaml:3"));
  expect(await lookUp()).toMatchObject(refusal);

  await system.reloadAfter(() => rm(join(system.dir, "policies/office.yaml")));
  expect((await lookUp()).status).toBe("succeeded");
  expect(system.dev().pids).toEqual(pids);
});

test("a revoked grant stops a run whose skill is at work", async () => {
  const runId = await system.start("slow-note", { file: "never" }, helpdesk);
  await system.until(runId, ({ steps }) => steps[0]?.status === "claimed");
  await edit({ "roles.yaml": (await read("roles.yaml")).replace("slow-note, ", "") });
  const run = await system.until(runId);
  expect(run).toMatchObject({ status: "failed", error: { details: { rule: "roles.support.calls" } } });
  expect(run.steps.map(({ target }) => target)).toEqual(["desk.gate@1.0.0"]);
});

test("a rotated or revoked token and NATS key stop working, and neither is ever stored", async () => {
  const manage = async (path, body?) => (await system.http("POST", `/v1/clients${path}`, { body })).body;
  const bearer = ({ token }) => ({ as: null, headers: { authorization: `Bearer ${token}` } });
  const overHttp = async (secrets) => (await system.http("GET", "/v1/runs", bearer(secrets))).status;
  const connect = ({ natsSeed: seed }) =>
    connectBus({ url: system.dev().natsUrl, seed, name: "test" }).catch(() => undefined);
  const works = (nc) =>
    nc.request("bureau.api.kiosk", '{"op":"runs.list"}').then(
      (reply) => reply.string().includes('"runs"'),
      () => false,
    );
  const expectShutOut = async (secrets, open) => {
    expect(await overHttp(secrets)).toBe(401);
    await eventually(async () => !(await works(open)));
    await open.close();
    await eventually(async () => {
      const nc = await connect(secrets);
      await nc?.close();
      return !nc;
    });
  };
  const expectLetIn = async (secrets) => {
    expect(await overHttp(secrets)).toBe(200);
    const nc = await eventually(() => connect(secrets));
    await eventually(() => works(nc));
    return nc;
  };

  const first = await manage("", { name: "kiosk", role: "admin" });
  const firstLine = await expectLetIn(first);
  const second = await manage("/kiosk/rotate");
  await expectShutOut(first, firstLine);
  const secondLine = await expectLetIn(second);

  const runId = await system.start("slow-note", { file: "never" }, bearer(second));
  await manage("/kiosk/revoke");
  await expectShutOut(second, secondLine);
  expect((await system.until(runId)).error.details.rule).toBe("clients.active");
  expect((await manage("", { name: "kiosk", role: "admin" })).code).toBe("CLIENT_EXISTS");

  const stored = (await wholeStream()) + system.log();
  expect(stored).toContain(sha256(second.token));
  for (const secret of [first, second].flatMap(({ token, natsSeed }) => [token, natsSeed]))
    expect(stored).not.toContain(secret);
});

test("managing clients needs its permission, and the refusal is on the record", async () => {
  const { status, body } = await system.http("POST", "/v1/clients/admin/rotate", helpdesk);
  expect([status, body.details.rule]).toEqual([403, "roles.support.may"]);
  expect(await wholeStream()).toContain('"operation":"clients.rotate"');
});

test("whom a client acts for is recorded as its claim, and can be searched", async () => {
  const { runId, onBehalfOf } = await system.run("desk.note", { about: 1 }, { body: { onBehalfOf: "李雷" } });
  const search = async () => (await system.http("GET", `/v1/runs?onBehalfOf=${encodeURI("李雷")}`)).body.runs;
  await eventually(async () => (await search()).length > 0);
  expect([onBehalfOf, await search()]).toMatchObject(["李雷", [{ runId, client: "admin" }]]);
});

test("a worker whose helper differs from the lock takes no tasks until it is locked again", async () => {
  const lock = async () => (await system.reloadAfter(() => system.cli("lock"))).json.changes;
  await lock();
  await edit({ "skills/prices.ts": "export const amountOf = (cents: number) => cents;\n" });
  await eventually(() => system.log().includes("skills.orders.history@1.0.0 changed (code)"));

  const runId = await system.start("orders.history", { userId: "u1" });
  expect((await system.run("desk.note", { about: 1 })).status).toBe("succeeded");
  const { consumers } = await jetstreamManager(await system.asGateway());
  const queue = await eventually(async () => {
    const info = await consumers.info("TASKS", "records");
    return info.num_pending > 0 && info;
  });
  expect(queue).toMatchObject({ num_pending: 1, num_waiting: 0, num_ack_pending: 0 });

  expect(await lock()).toEqual([{ section: "skills", name: "orders.history@1.0.0", kind: "changed", detail: "code" }]);
  expect((await system.until(runId)).output.orders[0].amount).toBe(731942);
});
