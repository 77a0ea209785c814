import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { GatewayClient } from "../../../bus/connection/gateway-client.js";
import { Requester } from "../../../bus/connection/requester.js";
import { taskToken } from "../../../engine/run/run.js";
import { loadGoldenSet } from "../../../testkit/golden/cases.js";
import { mismatches } from "../../../testkit/golden/mismatches.js";
import { bureau, collectOutcomes, eventually, ROOT } from "../../support/system.js";
import { publish, startSpine } from "./spine.js";

let system;
let shop;
let outcomes;

beforeAll(async () => {
  system = await startSpine();
  shop = await system.asClient("shop");
  outcomes = await collectOutcomes(shop, "shop");
});
afterAll(() => system?.stop());

const shout = (text) => ({ workflow: "text.shout", input: { text } });
const outcomesOf = (key, count = 1) =>
  eventually(() => {
    const found = outcomes.filter((outcome) => outcome.key === key);
    return found.length >= count && found;
  });

describe("skills", () => {
  const invoke = (name, body, as = "admin") => system.http("POST", `/v1/skills/${name}/invoke`, { as, body });

  test("a result has its data, version, timing and confidence", async () => {
    const { status, body } = await invoke("text.shout", { input: { text: "你好 hi" }, version: "1.0.0" });
    expect(status).toBe(200);
    expect(body).toMatchObject({
      success: true,
      data: { text: "你好 HI" },
      retryable: false,
      version: "1.0.0",
      durationMs: expect.any(Number),
      confidence: { value: 0.9, breakdown: { spelling: 0.9 } },
    });
  });

  test("a caller that names no version gets the newest that it is granted", async () => {
    expect((await invoke("text.shout", { input: { text: "a" } })).body.version).toBe("2.0.0");
    expect((await invoke("text.shout", { input: { text: "a" } }, "shop")).body.version).toBe("1.1.0");
  });

  test("a version outside the grant is refused by its rule, on the record", async () => {
    const { status, body } = await invoke("text.shout@2", { input: { text: "a" } }, "shop");
    expect([status, body.code, body.details.rule]).toEqual([403, "PERMISSION_DENIED", "roles.shop.calls"]);
    expect((await system.events(body.runId)).map(({ type }) => type)).toContain("call.denied");
  });

  test("bad input names its field, whether the gateway or a refinement finds it", async () => {
    const early = await invoke("text.shout", { input: { text: 5 } });
    expect([early.status, early.body.code, early.body.details.fields[0].field]).toEqual([422, "INPUT_INVALID", "text"]);
    const late = await invoke("text.shout", { input: { text: "hush" } });
    expect(late.body).toMatchObject({ success: false, retryable: false, error: { code: "INPUT_INVALID" } });
    expect(late.body.error.message).toContain("text: cannot be shouted");
  });

  test("a skill's own error reaches the caller as written", async () => {
    const { body } = await invoke("text.refuse", { input: { text: "" } });
    expect(body.error).toMatchObject({ code: "NOT_TODAY", message: "Ask tomorrow.", retryable: false });
  });

  test("an output that breaks its contract never reaches the next step", async () => {
    const run = await system.run("faulty");
    expect([run.status, run.error.code]).toEqual(["failed", "OUTPUT_INVALID"]);
    expect(run.steps.map(({ id }) => id)).toEqual(["first"]);
  });

  test("a worker gets its role's secrets and no others, and logs run, step and role", async () => {
    expect((await system.run("text.environment", { text: "WRITER_KEY" })).output.text).toBe("w-secret");
    expect((await system.run("text.environment", { text: "OTHER_KEY" })).output.text).toBe("unset");
    const { runId } = await system.run("text.shout", { text: "private words" });
    const line = await eventually(() =>
      system
        .log()
        .split("\n")
        .find((entry) => entry.includes(runId)),
    );
    expect(JSON.parse(line)).toMatchObject({ run: runId, step: "$", role: "writer", msg: "Shouting" });
    expect(system.log()).not.toMatch(/private words|w-secret|bureau_\w{20}/i);
  });
});

describe("workflows", () => {
  test("independent steps run at once, and their join waits for both", async () => {
    const runId = await system.start("both", { left: "l", right: "r" });
    await Promise.all([system.reached("l"), system.reached("r")]);
    system.open("r");
    const half = await system.until(runId, (run) => run.steps.some(({ status }) => status === "succeeded"));
    expect(half.waitingFor).toMatchObject([{ step: "left", for: "result", role: "gatekeeper" }]);
    system.open("l");
    expect((await system.until(runId)).output).toBe("L+R!!");
  });

  test("a worker takes no more tasks than it has slots", async () => {
    const gates = ["s1", "s2", "s3"];
    const runIds = [];
    for (const text of gates) runIds.push(await system.start("gate.wait", { text }));
    const begun = () => gates.filter((gate) => system.beginnings(gate).length > 0);
    await eventually(() => begun().length === 2);
    const [waiting] = gates.filter((gate) => !begun().includes(gate));
    const second = await system.addWorker("gatekeeper");
    await system.reached(waiting);
    expect(system.beginnings(waiting)).toHaveLength(1);
    expect(system.beginnings(waiting)).not.toContain(String(system.dev().pids["worker-gatekeeper"]));
    for (const gate of gates) system.open(gate);
    await Promise.all(runIds.map((runId) => system.until(runId)));
    await second.stop();
  });

  test("events stream as they happen, and resume after Last-Event-ID", async () => {
    const runId = await system.start("relay", { text: "sse" });
    const follow = (more = {}) =>
      system.http("GET", `/v1/runs/${runId}/events`, { headers: { accept: "text/event-stream", ...more } });
    const following = follow();
    await system.reached("sse");
    system.open("sse");
    const idsOf = ({ body }) => [...body.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));
    const all = (await system.until(runId).then(() => system.events(runId))).map(({ n }) => n);
    expect(idsOf(await following)).toEqual(all);
    expect((await following).body).toMatch(/event: outcome\ndata: .*"output":\{"text":"SSE!"\}/);
    expect(idsOf(await follow({ "last-event-id": "4" }))).toEqual(all.slice(4));
  });
});

describe("HTTP", () => {
  const post = (body, headers = {}, as = "shop") => system.http("POST", "/v1/runs?wait=60", { as, body, headers });

  test("only health and readiness need no token", async () => {
    expect((await system.http("GET", "/health", { as: null })).status).toBe(200);
    await eventually(async () => (await system.http("GET", "/ready", { as: null })).body.ready === true);
    for (const headers of [{}, { authorization: "Bearer wrong" }]) {
      const refused = await system.http("GET", "/v1/runs", { as: null, headers });
      expect([refused.status, refused.body.code]).toEqual([401, "UNAUTHENTICATED"]);
      expect(refused.headers.get("content-type")).toContain("application/problem+json");
    }
  });

  test("a key names one run for each client, and another body is refused", async () => {
    const key = { "idempotency-key": "order-1" };
    const answers = await Promise.all([1, 2, 3].map(() => post(shout("a"), key)));
    expect(new Set(answers.map(({ body }) => body.runId)).size).toBe(1);
    const other = await post(shout("b"), key);
    expect([other.status, other.body.code]).toEqual([422, "IDEMPOTENCY_KEY_REUSED"]);
    expect((await post(shout("b"), key, "kiosk")).body.output).toEqual({ text: "B!" });
  });

  test("a refused submission leaves its key free", async () => {
    const key = { "idempotency-key": "second-try" };
    expect((await post(shout(1), key)).status).toBe(422);
    expect((await post(shout("one"), key)).body.status).toBe("succeeded");
  });

  test.each([
    ["{", 400, "MALFORMED_JSON"],
    ["[]", 400, "REQUEST_INVALID"],
    [{ input: {} }, 400, "REQUEST_INVALID"],
    [{ ...shout("a"), role: "admin" }, 400, "REQUEST_INVALID"],
    [{ workflow: "constructor" }, 404, "WORKFLOW_NOT_FOUND"],
    [`{"workflow":"relay","input":${"[".repeat(100)}${"]".repeat(100)}}`, 400, "PAYLOAD_TOO_DEEP"],
    [`{"workflow":"relay","input":[${"{},".repeat(200_000)}0]}`, 413, "PAYLOAD_TOO_LARGE"],
    [`{"workflow":"relay","input":[${"0,".repeat(1_000_000)}0]}`, 413, "PAYLOAD_TOO_LARGE"],
    [`{"input":{${Array.from({ length: 100_000 }, (_, n) => `"${n}" :0`)}}}`, 413, "PAYLOAD_TOO_LARGE"],
    [{ workflow: "absent", input: '\\"[{,'.repeat(1_000_001) }, 404, "WORKFLOW_NOT_FOUND"],
    [{ workflow: "relay", input: { text: { $blob: "0".repeat(64), bytes: 1 } } }, 404, "FILE_NOT_FOUND"],
  ])("bad request %# gets a coded problem", async (body, status, code) => {
    expect(await post(body)).toMatchObject({ status, body: { status, code } });
  });

  test("a run is visible only to its client and to roles granted that", async () => {
    const { runId } = (await post({ ...shout("mine"), labels: { ticket: 42 } })).body;
    expect((await system.http("GET", `/v1/runs/${runId}`, { as: "kiosk" })).status).toBe(404);
    const listed = async (as) => (await system.http("GET", "/v1/runs?label=ticket%3D42", { as })).body.runs;
    expect(await eventually(async () => (await listed("auditor"))[0])).toMatchObject({ runId, status: "succeeded" });
    expect(await listed("kiosk")).toEqual([]);
  });
});

describe("NATS", () => {
  test("plain JSON in gives one outcome, and a repeated key sends it again", async () => {
    await publish(shop, "shop", { ...shout("n"), labels: { customer: "c1" } }, { "Nats-Msg-Id": "n-1" });
    const [first] = await outcomesOf("n-1");
    expect(first).toMatchObject({ status: "succeeded", output: { text: "N!" }, labels: { customer: "c1" } });
    await publish(shop, "shop", { ...shout("n"), labels: { customer: "c1" } }, { "Idempotency-Key": "n-1" });
    expect(await outcomesOf("n-1", 2)).toEqual([first, first]);
    await publish(shop, "shop", shout("other"), { "idempotency-key": "n-1" });
    expect((await outcomesOf("n-1", 3))[2]).toMatchObject({ refused: true, error: { code: "IDEMPOTENCY_KEY_REUSED" } });
  });

  test("a key in Chinese names the same run over NATS and HTTP", async () => {
    await publish(shop, "shop", shout("k"), { "Idempotency-Key": "订单一" });
    const headers = { "idempotency-key": Buffer.from("订单一").toString("latin1") };
    const { body } = await system.http("POST", "/v1/runs", { as: "shop", body: shout("k"), headers });
    expect((await outcomesOf("订单一"))[0].runId).toBe(body.runId);
  });

  test("a submission runs even with the header that marks an erasure's filler", async () => {
    await publish(shop, "shop", shout("real"), { "Idempotency-Key": "marked", _filler: "1" });
    expect((await outcomesOf("marked"))[0].output).toEqual({ text: "REAL!" });
  });

  test("messages without a key are separate runs", async () => {
    for (const _ of [1, 2]) await publish(shop, "shop", shout("keyless"));
    const mine = () => outcomes.filter(({ output }) => output?.text === "KEYLESS!");
    await eventually(() => mine().length === 2);
    expect(mine()[0].runId).not.toBe(mine()[1].runId);
  });

  test.each([
    ["not json", "MALFORMED_JSON"],
    [{ workflow: 3 }, "REQUEST_INVALID"],
    [{ workflow: "faulty" }, "PERMISSION_DENIED"],
  ])("bad message %# gets a recorded refusal that its sender reads", async (body, code) => {
    await publish(shop, "shop", body, { "Idempotency-Key": code });
    const [outcome] = await outcomesOf(code);
    expect(outcome).toMatchObject({ status: "failed", refused: true, error: { code } });
    const status = await shop.request("bureau.api.shop", JSON.stringify({ op: "runs.get", runId: outcome.runId }), {
      timeout: 30_000,
    });
    expect(status.json()).toMatchObject({ ok: true, value: { error: { code } } });
  });

  test("payloads past the broker's message size make the whole trip", async () => {
    const text = "字".repeat(250_000);
    await publish(shop, "shop", shout(text), { "Idempotency-Key": "large" });
    const [{ runId, outputOmitted }] = await outcomesOf("large");
    expect(outputOmitted).toBe(true);
    const line = new GatewayClient(new Requester(shop), "bureau.api.shop");
    expect((await line.ask({ op: "runs.get", runId }, 30_000)).output.text).toBe(`${text}!`);
    expect((await system.run("text.shout", { text: text.repeat(4) })).output.text).toHaveLength(1_000_002);
  });

  test("outcomes wait for a client that was away", async () => {
    const kiosk = await system.asClient("kiosk");
    await publish(kiosk, "kiosk", shout("later"), { "Idempotency-Key": "away" });
    await system.http("POST", "/v1/runs?wait=60", { as: "kiosk", body: { ...shout("later"), key: "away" } });
    await sleep(200);
    const late = await collectOutcomes(kiosk, "kiosk");
    expect(await eventually(() => late[0])).toMatchObject({ key: "away", output: { text: "LATER!" } });
  });

  test("a worker cannot speak for another role's task, even with its token", async () => {
    const runId = await system.start("gate.wait", { text: "stolen" });
    await system.reached("stolen");
    const log = await jetstreamManager(await system.asClient("auditor"));
    const first = (await log.direct.getMessage("EVENTS", { seq: 1, next_by_subj: `bureau.event.${runId}` })).json();
    const token = taskToken({ request: first.events[0].payload }, "$", 1);
    const request = { op: "defer", runId, step: "$", attempt: 1, token, nonce: "n" };
    const ask = async (role, words) =>
      (
        await (await system.asRole(role)).request(`bureau.work.${role}`, JSON.stringify(words), { timeout: 30_000 })
      ).json();
    expect((await ask("writer", request)).error.code).toBe("TASK_UNKNOWN");
    expect((await ask("gatekeeper", { ...request, token: "guess" })).error.code).toBe("TASK_UNKNOWN");
    expect((await ask("gatekeeper", request)).ok).toBe(true);
    system.open("stolen");
    expect((await system.until(runId)).status).toBe("succeeded");
  });

  test("the script in the docs submits a task and prints its result", async () => {
    const script = join(ROOT, "examples/scripts/submit.mjs");
    expect(readFileSync(join(ROOT, "docs/integrating.md"), "utf8")).toContain(readFileSync(script, "utf8"));
    const { stdout } = await promisify(execFile)(process.execPath, [script, "text.shout", '{"text":"doc"}'], {
      cwd: system.dir,
    });
    expect(JSON.parse(stdout)).toMatchObject({ status: "succeeded", output: { text: "DOC!!" } });
  });
});

describe("the command line", () => {
  test("exits 0 when done, 1 when refused and 2 when misused", async () => {
    const done = await system.cli("run", "text.shout", "--input", '{"text":"c"}', "--as", "shop");
    expect([done.code, done.json.output]).toEqual([0, { text: "C!" }]);
    const [shown, refused, misused, absent] = await Promise.all([
      bureau(["runs", "show", done.json.runId], { cwd: system.dir }),
      system.cli("run", "faulty", "--as", "shop"),
      system.cli("run", "text.shout", "--input", "{"),
      bureau(["runs", "--data", join(system.dir, "nowhere"), "--json"]),
    ]);
    expect(shown.stdout).toMatch(/succeeded +text\.shout@1\.1\.0 +writer .* roles\.shop\.calls/);
    expect(refused).toMatchObject({ code: 1, json: { status: "failed", error: { code: "PERMISSION_DENIED" } } });
    expect(misused).toMatchObject({ code: 2, json: { error: { code: "USAGE" } } });
    expect(absent).toMatchObject({ code: 1, json: { error: { code: "NOT_RUNNING" } } });
  });

  test("names a path or a variable that cannot be used", async () => {
    const gateway = { NATS_URL: system.dev().natsUrl, BUREAU_NATS_SEED: "unread", BUREAU_STORAGE_BYTES: "10Gi" };
    const answers = await Promise.all([
      bureau(["init", join(ROOT, "package.json"), "--json"]),
      bureau(["gateway", "--port", "0", "--json"], { env: gateway }),
    ]);
    expect(answers.map(({ json }) => json.error)).toMatchObject([
      { code: "PATH_UNUSABLE", retryable: false },
      { code: "USAGE", message: expect.stringContaining("BUREAU_STORAGE_BYTES") },
    ]);
  });

  test.each(["proxy.example", "10.0.0.0/33", "0.0.0.0/0", "10.0.0.1:80"])(
    "names %s as no trusted proxy",
    async (entry) => {
      const env = {
        NATS_URL: system.dev().natsUrl,
        BUREAU_NATS_SEED: "unread",
        BUREAU_TRUSTED_PROXIES: `::1/128, ${entry}`,
      };
      const { json } = await bureau(["gateway", "--port", "0", "--json"], { env });
      expect(json.error).toMatchObject({ code: "USAGE", message: expect.stringContaining(`cannot hold "${entry}"`) });
    },
  );

  test("retrying all passes over refused submissions", async () => {
    await system.http("POST", "/v1/runs", { body: { workflow: "nothing", labels: { bulk: "yes" } } });
    const { code, json } = await system.cli("runs", "retry", "--all", "--label", "bulk=yes");
    expect([code, json.results]).toMatchObject([0, [{ result: { skipped: expect.any(String) } }]]);
  });

  test("turns a run into a golden case that its answer fails", async () => {
    const run = await system.run("text.shout", { text: "poor" }, { as: "shop" });
    await system.cli("eval", "add", run.runId);
    const [golden] = (await loadGoldenSet(join(system.dir, "golden"))).cases;
    expect(golden).toMatchObject({ run: "text.shout", input: { text: "poor" }, as: "shop", now: run.startedAt });
    expect(mismatches(run, golden.expect, "")).toHaveLength(1);
    expect(mismatches({ ...run, output: { text: "better" } }, golden.expect, "")).toEqual([]);
  });

  test("finds a system through BUREAU_URL and BUREAU_TOKEN", async () => {
    const env = { BUREAU_URL: system.dev().url, BUREAU_TOKEN: system.dev().clients.auditor.token };
    const { json } = await bureau(["roles", "--json"], { env });
    expect(json.roles).toContainEqual(expect.objectContaining({ name: "writer", state: "working", workers: 1 }));
  });
});

test.each([
  [
    "an event of the wrong shape",
    (last) => JSON.stringify({ ...last, n: last.n + last.events.length, events: [{ type: "run.rated", data: 7 }] }),
  ],
  ["a message that is no commit", () => "not JSON"],
])("%s quarantines its run, and no other", async (_, damaged) => {
  const runId = await system.start("text.shout", { text: "damaged" });
  await system.until(runId);
  const manager = await jetstreamManager(await system.asGateway());
  const subject = `bureau.event.${runId}`;
  const last = (await manager.streams.getMessage("EVENTS", { last_by_subj: subject })).json();
  await manager.jetstream().publish(subject, damaged(last));
  const listed = async () => (await system.http("GET", "/v1/runs?status=quarantined")).body.runs;
  await eventually(async () => (await listed()).some((run) => run.runId === runId));
  const { status, body } = await system.http("POST", `/v1/runs/${runId}/cancel`);
  expect([status, body.code]).toEqual([500, "RUN_QUARANTINED"]);
  expect((await system.until(await system.start("text.shout", { text: "sound" }))).status).toBe("succeeded");
});
