import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { exported } from "../audit/records.js";
import { newSecret, startReceiver } from "../gateway/features/webhooks/receiver.js";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { collectOutcomes, eventually, startSystem } from "../support/system.js";
import { publish } from "./team.js";

const TEAM = `import { defineSkill, defineTeam, z } from "bureau";
const webhook = (name, more) => ({ urlEnv: name + "_HOOK", secretEnv: "SECRET", timeout: "2s", ...more });
export default defineTeam({
  name: "hooks",
  knowledge: false,
  skills: [defineSkill({
    name: "person", version: "1.0.0", description: "Looks a person up", effect: "none", input: z.object({}),
    output: z.object({ name: z.string(), salary: z.number().optional().meta({ data: "people.salary" }) }),
    run: () => ({ name: "Li", salary: 9 }),
  })],
  workflows: { yearly: { schedule: { cron: "0 0 29 2 *", as: "portal" }, steps: { person: { skill: "person" } } } },
  roles: { clerk: { serves: ["person"], data: { read: ["people.*"] } }, upstream: { calls: ["*"], rateLimit: "none" } },
  clients: {
    portal: { role: "upstream", webhook: webhook("PORTAL") },
    leaver: { role: "upstream", webhook: webhook("PORTAL") },
    unsigned: { role: "upstream", webhook: webhook("PORTAL", { secretEnv: "LATE_SECRET", giveUpAfter: "1s" }) },
    brief: { role: "upstream", webhook: webhook("OTHER", { giveUpAfter: "2s" }) },
    patient: { role: "upstream", webhook: webhook("OTHER", { timeout: "1m" }) },
    dead: { role: "upstream", webhook: webhook("OTHER") },
  },
});`;

const SECRET = newSecret();
const accept = (response) => response.writeHead(204).end();
const refuse = (response) => response.writeHead(500).end();
let system;
let portal;
let other;

beforeAll(async () => {
  [portal, other] = await Promise.all([startReceiver(), startReceiver()]);
  const env = { SECRET, PORTAL_HOOK: `${portal.url}?token=hunter2`, OTHER_HOOK: other.url };
  system = await startSystem({ files: { "bureau.config.ts": TEAM }, env });
});
beforeEach(() => {
  portal.answer = other.answer = accept;
});
afterAll(async () => {
  await system?.stop();
  portal.stop();
  other.stop();
});

const start = (as = "portal", options = {}) => system.start("person", {}, { as, ...options });
const startMany = (count, as, urlOf = () => undefined) =>
  Promise.all(Array.from({ length: count }, (_, at) => start(as, { url: urlOf(at) })));
const reaches = (runId, status) => system.until(runId, ({ webhook }) => webhook?.status === status);
const metrics = async () => (await system.http("GET", "/metrics")).body;

test("the body is the outcome that NATS gives, in the client's scope, and signed", async () => {
  const nc = await system.asClient("portal");
  const outcomes = await collectOutcomes(nc, "portal");
  await publish(nc, "portal", "over-nats", "person");
  const outcome = await eventually(() => outcomes[0]);
  const { webhook } = await reaches(outcome.runId, "delivered");
  const [request, ...more] = portal.of(outcome.runId);
  expect([request.verify(SECRET), request.id, request.url, more]).toEqual([
    outcome,
    webhook.id,
    "/outcomes?token=hunter2",
    [],
  ]);
  expect(outcome.output).toEqual({ name: "Li" });

  const named = await system.run("person", {}, { as: "portal", body: { webhook: other.url } });
  expect(named.code).toBe("REQUEST_INVALID");
  const added = await system.http("POST", "/v1/clients", {
    body: { name: "x", role: "upstream", webhook: { url: other.url } },
  });
  expect(added.status).toBe(400);
});

test("a run that a schedule starts is reported too", async () => {
  await system.cli("schedules", "trigger", "yearly");
  const { outcome } = await eventually(() => portal.requests.find(({ outcome }) => outcome.labels.schedule));
  expect(outcome).toMatchObject({ status: "succeeded", labels: { schedule: "yearly" } });
});

test("a failed try is repeated under the same id, no sooner than the receiver asks", async () => {
  portal.answer = (response) => {
    portal.answer = accept;
    response.writeHead(503, { "retry-after": "3" }).end();
  };
  const runId = await start();
  await reaches(runId, "delivered");
  const [first, second] = portal.of(runId);
  expect(second.id).toBe(first.id);
  expect(second.at - first.at).toBeGreaterThanOrEqual(3000);
  const recorded = (await system.events(runId)).map(({ type }) => type).slice(-5);
  expect(recorded).toEqual(
    ["queued", "attempted", "failed", "attempted", "delivered"].map((each) => `webhook.${each}`),
  );
});

test("giving up raises an alert, and the client or an operator can send again", async () => {
  other.answer = refuse;
  const [mine, theirs] = await startMany(2, "brief");
  for (const runId of [mine, theirs]) await reaches(runId, "abandoned");
  await eventually(() => system.log().includes("dead_letter:webhook:brief"));
  expect(await metrics()).toMatch(/^bureau_webhook_undelivered 2$/m);
  other.answer = accept;
  expect((await system.http("POST", `/v1/runs/${mine}/resend`, { as: "portal" })).status).toBe(404);
  await system.http("POST", `/v1/runs/${mine}/resend`, { as: "brief" });
  await reaches(mine, "delivered");
  expect((await system.cli("runs", "resend", "--all", "--undelivered")).json.results).toMatchObject([{ id: theirs }]);
  await reaches(theirs, "delivered");
  expect(new Set(other.of(theirs).map(({ id }) => id)).size).toBe(1);
});

test.skipIf(!CHROMIUM)("the console shows a delivery that was given up on, and sends it again", async () => {
  other.answer = (response) => response.writeHead(410).end();
  const runId = await start("brief");
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: "en-US" });
  await page.goto(`${system.dev().url}/runs/${runId}#token=${system.dev().clients.admin.token}`);
  await page.getByText("Given up").waitFor();
  other.answer = accept;
  await page.getByRole("button", { name: "Send the outcome again" }).click();
  await page.getByText("Delivered", { exact: true }).waitFor();
  expect(other.of(runId)).toHaveLength(2);
});

test("outcomes behind an address that is down are given up without a try each", async () => {
  other.answer = refuse;
  const runIds = await startMany(100, "brief");
  for (const runId of runIds) await reaches(runId, "abandoned");
  expect(runIds.filter((runId) => other.of(runId).length === 0).length).toBeGreaterThan(50);
});

test("a revoked client is owed nothing", async () => {
  portal.answer = refuse;
  const runId = await start("leaver");
  await system.until(runId, ({ webhook }) => webhook?.reason);
  await system.cli("clients", "revoke", "leaver");
  expect((await reaches(runId, "dropped")).webhook.reason).toBe("revoked");
});

const erase = async (customer, ...more) =>
  (await system.cli("audit", "erase", "--label", `customer=${customer}`, ...more)).json;

test("an erasure drops the outcomes that a dead receiver or a missing secret keeps waiting, and a dry run does not", async () => {
  portal.answer = refuse;
  const body = { labels: { customer: "c1" } };
  const runIds = [await start("portal", { body }), await start("unsigned", { body })];
  await system.until(runIds[0], ({ webhook }) => webhook?.reason);
  await reaches(runIds[1], "pending");
  const expected = { ok: true, erased: runIds, undelivered: runIds, open: [] };
  expect(await erase("c1", "--dry-run")).toMatchObject(expected);
  for (const runId of runIds)
    expect((await system.http("GET", `/v1/runs/${runId}`)).body.webhook.status).toBe("pending");

  expect(await erase("c1")).toMatchObject(expected);
  const stubs = (await exported(system))
    .map((line) => JSON.parse(line))
    .filter(({ subject }) => runIds.includes(subject));
  expect(stubs.map(({ data }) => data.open)).toMatchObject(runIds.map(() => ({ by: "admin", undelivered: true })));
  expect(await metrics()).toMatch(/^bureau_webhook_results_total\{client="unsigned",result="dropped"\} 1$/m);
  const { webhooks } = (await system.http("GET", "/v1/webhooks")).body;
  expect(webhooks.filter(({ waiting }) => waiting > 0)).toEqual([]);
});

test.each([
  [204, false],
  [500, true],
])("an erasure lets a try that is on its way end first, here with %i", async (status, isDropped) => {
  let held;
  other.answer = (response) => {
    held = response;
  };
  const runId = await start("patient", { body: { labels: { customer: `c${status}` } } });
  await eventually(() => held);
  const erasing = erase(`c${status}`);
  expect(await Promise.race([erasing, sleep(3000)])).toBeUndefined();
  expect((await system.http("GET", `/v1/runs/${runId}`)).body.webhook.status).toBe("pending");
  held.writeHead(status).end();
  const { ok, erased, undelivered } = await erasing;
  expect([ok, erased, undelivered]).toEqual([true, [runId], isDropped ? [runId] : undefined]);
  expect(other.of(runId)).toHaveLength(1);
});

test("retention leaves a run while its outcome is owed, and takes it once that is delivered", async () => {
  const files = {
    "bureau.config.ts": TEAM.replace("knowledge: false,", 'knowledge: false, audit: { keepRuns: "400ms" },'),
  };
  const env = { SECRET, PORTAL_HOOK: portal.url, OTHER_HOOK: other.url };
  const brief = await startSystem({ files, env });
  onTestFinished(() => brief.stop());
  const get = (runId) => brief.http("GET", `/v1/runs/${runId}`);
  const isRemoved = async (runId) => (await get(runId)).body.code === "RUN_REMOVED";
  other.answer = (response) => response.writeHead(500, { "retry-after": "3600" }).end();
  const owed = await brief.start("person", {}, { as: "dead" });
  await brief.until(owed, ({ webhook }) => webhook?.reason);
  const later = await brief.start("person", {}, { as: "portal" });
  await eventually(() => isRemoved(later));
  expect((await get(owed)).body.webhook.status).toBe("pending");
  other.answer = accept;
  await brief.http("POST", `/v1/runs/${owed}/resend`);
  await eventually(() => isRemoved(owed));
  expect(other.of(owed)).toHaveLength(2);
});

test("two gateways share the work without repeats, and an address that hangs holds up no other", async () => {
  const second = await system.addGateway();
  other.answer = () => {};
  const before = other.requests.length;
  const stuck = await startMany(300, "dead");
  const runIds = await startMany(100, "portal", (at) => (at % 2 ? second.url : undefined));
  for (const runId of runIds) await reaches(runId, "delivered");
  expect(runIds.map((runId) => portal.of(runId).length)).toEqual(runIds.map(() => 1));
  expect(await metrics()).toMatch(/^bureau_webhook_backlog\{client="dead"\} 300$/m);
  expect(other.requests.length - before).toBeLessThan(100);
  other.answer = accept;
  for (const runId of stuck) await reaches(runId, "delivered");
  await second.stop();
});

test("a try that dies with its gateway is made again", async () => {
  portal.answer = () => {};
  const runId = await start();
  await eventually(() => portal.of(runId)[0]);
  portal.answer = accept;
  await system.kill("gateway");
  const { webhook } = await reaches(runId, "delivered");
  expect(portal.of(runId).map(({ id }) => id)).toEqual([webhook.id, webhook.id]);
});

test("outcomes outlast the death of everything and the loss of the index, and wait for a secret that is missing", async () => {
  const unsigned = await start("unsigned");
  await reaches(unsigned, "pending");
  expect(system.log()).toContain("LATE_SECRET is not set");
  const { checks } = (await system.cli("doctor")).json;
  expect(checks).toContainEqual(
    expect.objectContaining({ status: "fail", message: "LATE_SECRET is not set, and 1 outcomes wait" }),
  );
  portal.answer = refuse;
  const runIds = await startMany(30, "portal");
  for (const runId of runIds) await reaches(runId, "pending");
  const { pid, pids } = system.dev();
  for (const each of [pid, ...Object.values(pids)]) process.kill(each, "SIGKILL");
  await system.halt("SIGKILL");
  await rm(join(system.dataDir, "gateway"), { recursive: true });
  expect(portal.of(unsigned)).toEqual([]);

  portal.answer = accept;
  const [LATE_SECRET, next] = [newSecret(), newSecret()];
  await system.launch({ LATE_SECRET, SECRET: `${next} ${SECRET}` });
  for (const runId of [unsigned, ...runIds]) await reaches(runId, "delivered");
  expect(portal.of(unsigned)[0].verify(LATE_SECRET).status).toBe("succeeded");
  for (const secret of [SECRET, next]) expect(portal.of(runIds[0]).at(-1).verify(secret).runId).toBe(runIds[0]);
});

test("the record verifies and replays, and neither it nor the log holds a secret or an address", async () => {
  expect((await system.cli("audit", "verify")).json.ok).toBe(true);
  expect((await system.cli("audit", "replay")).json).toMatchObject({ divergenceCount: 0 });
  const whole = (await system.http("GET", "/v1/audit/export")).body;
  const everything = (typeof whole === "string" ? whole : JSON.stringify(whole)) + system.log();
  expect(everything).toContain("webhook.delivered");
  for (const secret of ["hunter2", SECRET.slice(6), new URL(portal.url).host]) expect(everything).not.toContain(secret);
});
