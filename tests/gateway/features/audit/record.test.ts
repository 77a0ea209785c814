import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseLine } from "../../../../audit/lines.js";
import { Signer } from "../../../../audit/signer.js";
import { replayLines } from "../../../../cli/audit/replay.js";
import { verifySystem } from "../../../../cli/audit/verify.js";
import { sha256 } from "../../../../contracts/values/json.js";
import { chainsIn, clientOf, exported, resigned, runsIn, verified } from "../../../audit/records.js";
import { freePorts } from "../../../support/broker.js";
import { bureau, startSystem, type TestSystem, writeFiles } from "../../../support/system.js";

let system: TestSystem;
let keys: string[];
let midway: string;
const runs: Record<string, string> = {};
const charges = () => readFileSync(join(system.dir, "charges"), "utf8");

async function run(name: string, workflow: string, input: unknown, { as = "shop", ...body } = {}) {
  const view = await system.run(workflow, input, { as, body });
  runs[name] = view.runId;
  return view;
}

async function* from(lines: string[]) {
  yield lines;
}

beforeAll(async () => {
  system = await startSystem({ team: "tests/teams/audit" });
  await run("order", "order", { items: ["茶叶", "tea\u2028pot"], amount: 800 }, { labels: { customer: "c-1042" } });
  await run("tooDear", "order", { items: ["piano"], amount: 5000 }, { labels: { customer: "c-7" } });
  await run("relay", "desk.relay", { text: "hello" });
  await run("fresh", "text.cached", { text: "again" });
  await run("cached", "text.cached", { text: "again" });
  const { reviews } = await run("approved", "approval", { text: "draft" });
  await system.http("POST", `/v1/reviews/${reviews[0].id}/approve`, { as: "reviewer", body: {} });
  await run("cancelled", "approval", { text: "never" });
  await system.http("POST", `/v1/runs/${runs.cancelled}/cancel`, { body: {} });
  // Larger than a message, and than a part of an export.
  await run("large", "text.echo", { text: "大".repeat(200_000) });
  await system.http("POST", "/v1/roles/writer/pause", { body: {} });
  await system.http("POST", "/v1/roles/writer/resume", { body: {} });
  midway = new Date().toISOString();
  await run("kiosk", "text.echo", { text: "hi" }, { as: "kiosk" });
  await run("refused", "card.charge", { amount: 1 }, { as: "kiosk" });
  await run("forMei", "text.echo", { text: "hi" }, { as: "admin", onBehalfOf: "mei" });
  ({ keys } = await clientOf(system).call("audit.keys", {}));
});
afterAll(() => system?.stop());

describe("export", () => {
  test("an auditor exports every run as CloudEvents in plain UTF-8, and verifies the file with only the key", async () => {
    const { json } = await system.cli("audit", "export", "--out", "all.jsonl", "--as", "auditor");
    expect(json).toMatchObject({ ok: true, runs: Object.keys(runs).length, key: keys[0] });
    const file = join(system.dir, "all.jsonl");
    const text = readFileSync(file, "utf8");
    expect(text).toContain("茶叶");
    const events = text
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    for (const { specversion, type, time } of events)
      expect([specversion, type.startsWith("bureau."), new Date(time).toISOString()]).toEqual(["1.0", true, time]);
    expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
    expect(events.filter(({ type }) => type === "bureau.export.sealed").length).toBeGreaterThan(1);
    const [definition] = events.filter(({ type }) => type === "bureau.export.definition");
    expect(definition.data.body.manifest.policies[0].name).toBe("small-charges");

    expect(await bureau(["audit", "verify", file, "--key", keys[0], "--json"])).toMatchObject({
      code: 0,
      json: { ok: true },
    });
    expect(await bureau(["audit", "verify", file, "--json"])).toMatchObject({ code: 2, json: { ok: false } });
    writeFileSync(file, text.replace("piano", "flute"));
    const env = { BUREAU_URL: system.dev().url, BUREAU_TOKEN: system.dev().clients.auditor.token };
    expect(await bureau(["audit", "verify", file, "--json"], { env })).toMatchObject({
      code: 1,
      json: { ok: false, findings: [{ kind: "edited", chain: runs.tooDear, n: 1 }] },
    });
  });

  test("a full export must hold the definitions that it refers to", async () => {
    const lines = (await exported(system, { run: runs.relay })).filter((line) => !line.includes("export.definition"));
    expect(verified(lines, { keys }).findings).toMatchObject([
      { kind: "removed", message: expect.stringContaining("definition") },
    ]);
  });

  test("a call's record has its chain, skill, input hash, rule, policy and outcome", async () => {
    const events = (await exported(system, { run: runs.relay, redacted: true })).flatMap(
      (line) => parseLine(line).event ?? [],
    );
    const call = events.findLast(({ type }) => type === "call.allowed").data;
    const hex = expect.stringMatching(/^[0-9a-f]{32,64}$/);
    expect(call).toMatchObject({
      chain: ["shop", "desk", "writer"],
      skill: "text.echo@1.0.0",
      rule: "roles.desk.calls",
      inputHash: hex,
      policy: hex,
    });
    expect(events.filter(({ data }) => data.step === call.step).at(-1).type).toBe("step.succeeded");
  });

  test.each([
    [() => ({ label: "customer=c-1042" }), ["order"]],
    [() => ({ run: [runs.relay, runs.large] }), ["relay", "large"]],
    [() => ({ client: "kiosk" }), ["kiosk", "refused"]],
    [() => ({ role: "desk" }), ["order", "tooDear", "relay", "refused"]],
    [() => ({ skill: "card.*" }), ["order", "tooDear", "refused"]],
    [() => ({ skill: "text.echo@1", client: "shop" }), ["order", "tooDear", "relay", "large"]],
    [() => ({ skill: "text.echo@2" }), []],
    [() => ({ onBehalfOf: "mei" }), ["forMei"]],
    [() => ({ since: midway }), ["kiosk", "refused", "forMei"]],
    [() => ({ until: midway, skill: "card.charge" }), ["order", "tooDear"]],
  ])("%s selects its runs, names no other, and verifies", async (filter, names) => {
    const lines = await exported(system, filter());
    expect(runsIn(lines)).toEqual(names.map((name) => runs[name]).sort());
    for (const [name, id] of Object.entries(runs)) expect(lines.join().includes(id), name).toBe(names.includes(name));
    expect(verified(lines, { keys }).findings).toEqual([]);
  });

  test("a filter by role also gives its pauses, with who acted", async () => {
    const lines = await exported(system, { role: "writer" });
    const control = lines.map((line) => JSON.parse(line)).filter(({ subject }) => subject === "control");
    expect(control.map(({ type, data }) => [type, data.open.by])).toEqual([
      ["bureau.role.paused", "admin"],
      ["bureau.role.resumed", "admin"],
    ]);
    expect(verified(await exported(system, { until: midway }), { keys }).findings).toEqual([]);
  });

  test("a redacted export holds no payload and no label, and verifies", async () => {
    for (const filter of [{}, { label: "customer=c-1042" }]) {
      const lines = await exported(system, { ...filter, redacted: true });
      expect(lines.join()).not.toMatch(/茶叶|c-1042|"salt"|"manifest"/);
      expect(verified(lines, { keys })).toMatchObject({ ok: true, redacted: true });
    }
  });

  test("only auditors read the record, and they cannot erase, rotate or fetch other files", async () => {
    for (const path of ["export", "keys", "checkpoint", "documents/ab", `definitions/${sha256("")}`])
      expect((await system.http("GET", `/v1/audit/${path}`, { as: "shop" })).status).toBe(403);
    const asAuditor = (path, body) => system.http("POST", `/v1/audit/${path}`, { as: "auditor", body });
    expect((await asAuditor("erase", { label: "customer=c-7" })).status).toBe(403);
    expect((await asAuditor("keys/rotate", { to: keys[0] })).status).toBe(403);
    const { $blob } = await clientOf(system, "shop").call("files.put", Buffer.from('{"format":1}'));
    expect((await system.http("GET", `/v1/audit/definitions/${$blob}`, { as: "auditor" })).status).toBe(404);
  });
});

describe("replay", () => {
  const replayed = async (options, query = {}) => replayLines(from(await exported(system, query)), { keys }, options);

  test("every recorded decision follows from its inputs, and no skill runs", async () => {
    const before = charges();
    expect(await replayed({})).toMatchObject({ ok: true, runs: Object.keys(runs).length, divergences: [] });
    const { json } = await system.cli("audit", "replay", runs.order, "--as", "auditor");
    expect(json).toMatchObject({ ok: true, run: { status: "succeeded", output: { text: "茶叶" } } });
    expect(charges()).toBe(before);
  });

  test("a file is replayed though the gateway is down, with a note that nothing shows who signed it", async () => {
    writeFileSync(join(system.dir, "order.jsonl"), (await exported(system, { run: runs.order })).join("\n"));
    const env = { BUREAU_URL: `http://127.0.0.1:${(await freePorts(1))[0]}`, BUREAU_TOKEN: "any" };
    const { json } = await bureau(["audit", "replay", "--from", "order.jsonl", "--json"], { cwd: system.dir, env });
    expect(json).toMatchObject({ ok: true, runs: 1, record: { notes: [expect.stringContaining("No key was given")] } });
  });

  test("it shows a run as any event left it", async () => {
    const lines = await exported(system, { run: runs.approved });
    const at = (n?: number) => replayLines(from(lines), { keys }, { runId: runs.approved, at: n });
    const { timeline } = await at();
    const statusAfter = {
      "run.started": "running",
      "review.requested": "needs_human_review",
      "run.succeeded": "succeeded",
    };
    for (const { n, type } of timeline) {
      const { run } = await at(n);
      expect(run).toMatchObject({ n, status: statusAfter[type] ?? "running" });
    }
    await expect(at(timeline.length + 1)).rejects.toThrow(`only ${timeline.length} events`);
  });

  test("a decision that its inputs do not lead to is found, however well it is signed", async () => {
    const honest = await exported(system, { run: runs.order });
    const { lines, key } = resigned(honest, ({ type, sealed }) => {
      if (type === "run.started") sealed.payload.input.amount = 5000;
    });
    const report = await replayLines(from(lines), { keys: [key] }, { runId: runs.order });
    expect(report).toMatchObject({ ok: false, record: { ok: true } });
    expect(report.divergences[0]).toMatchObject({ runId: runs.order, n: 1 });

    const waved = resigned(honest, ({ sealed }) => {
      const facts = sealed?.basis?.facts ?? {};
      for (const name of Object.keys(facts).filter((each) => each.startsWith("custom"))) facts[name] = false;
    });
    const { divergences } = await replayLines(from(waved.lines), { keys: [waved.key] }, {});
    expect(divergences[0].message).toBe("The record has call.allowed, and its inputs lead to call.denied.");
  });

  test("a redacted export and an unknown run are refused by name", async () => {
    await expect(replayed({ runId: runs.relay }, { run: runs.relay, redacted: true })).rejects.toMatchObject({
      code: "EXPORT_REDACTED",
    });
    await expect(replayed({ runId: runs.order }, { run: runs.relay })).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  });

  const under = async (name, files) => {
    await writeFiles(join(system.dataDir, name), files);
    return replayed({ policy: join(system.dataDir, name) }, { skill: "card.charge" });
  };
  const changes = ({ differences }) =>
    differences.map(({ runId, was, would }) => [runId, was.decision, would.decision]);
  const policy = (condition) => `- {name: other, skills: [card.charge], require: [${condition}]}`;

  test("--policy lists the calls that other policies would refuse, from a file and with no system", async () => {
    await writeFiles(system.dataDir, {
      "strict/a.yaml": policy("{cel: input.amount < 500}"),
      "x.jsonl": (await exported(system)).join("\n"),
    });
    const args = ["audit", "replay", "--from", "x.jsonl", "--policy", "strict", "--key", keys[0], "--json"];
    const { json } = await bureau(args, { cwd: system.dataDir });
    expect(json.ok).toBe(true);
    expect(json.differences).toMatchObject([
      {
        runId: runs.order,
        skill: "card.charge@1.0.0",
        was: { decision: "allowed" },
        would: { decision: "denied", rule: "policies.other[0]" },
      },
    ]);
  });

  test("--policy lists those that they would allow, runs their functions, and says what it cannot know", async () => {
    expect(changes(await under("loose", { "a.yaml": policy("{cel: input.amount < 9000}") }))).toEqual([
      [runs.tooDear, "denied", "allowed"],
    ]);
    const custom = { "a.yaml": policy("{function: isNew}") };
    expect(changes(await under("unknown", custom))).toEqual([
      [runs.order, "allowed", "unknown"],
      [runs.tooDear, "denied", "unknown"],
    ]);
    expect(changes(await under("coded", { ...custom, "functions.ts": "export const isNew = () => false;" }))).toEqual([
      [runs.order, "allowed", "denied"],
    ]);
    const misspelt = await under("misspelt", { "a.yaml": policy("{cel: 'true'}").replace("charge", "chrage") });
    expect(misspelt.warnings.join()).toContain("card.chrage");
    await expect(under("broken", { "a.yaml": "- {name: other}" })).rejects.toMatchObject({ code: "TEAM_INVALID" });
  });

  test("--policy with a team's folder uses its roles too", async () => {
    expect((await replayed({ policy: system.dir })).differences).toEqual([]);
    const config = readFileSync(join(system.dir, "bureau.config.ts"), "utf8").replace(
      "kiosk: { calls: [",
      'kiosk: { calls: ["card.*", ',
    );
    expect(changes(await under("team", { "bureau.config.ts": config }))).toEqual([
      [runs.tooDear, "denied", "allowed"],
      [runs.refused, "denied", "allowed"],
    ]);
  });
});

describe("checkpoints", () => {
  const checkpoint = async (url?: string) =>
    parseLine(JSON.stringify(await clientOf(system, "auditor", url).call("audit.checkpoint", {}))).event;

  test("an idle system signs no more of them, and the next run gets one", async () => {
    const first = await checkpoint();
    expect((await checkpoint()).hash).toBe(first.hash);
    await run("latest", "text.echo", { text: "new" });
    expect(await verifySystem(clientOf(system), { held: first })).toMatchObject({
      ok: true,
      runs: Object.keys(runs).length,
      checkpoint: { n: first.n + 1 },
    });
  });

  test("a filtered export ties to a held checkpoint only when it is linked", async () => {
    const held = await checkpoint();
    await run("later", "text.echo", { text: "newer" });
    expect(verified(await exported(system, { run: runs.later }), { keys, held }).findings).toMatchObject([
      { kind: "unsigned" },
    ]);
    expect(verified(await exported(system, { run: runs.later, linked: true }), { keys, held }).findings).toEqual([]);
  });

  test("two gateways that sign at once, under load, make one chain", async () => {
    const { url, stop } = await system.addGateway();
    const urls = [url, system.dev().url];
    await Promise.all(
      Array.from({ length: 12 }, async (_, at) => {
        await system.run("text.echo", { text: `${at}` }, { url: urls[at % 2] });
        await Promise.all(urls.map(checkpoint));
      }),
    );
    expect((await verifySystem(clientOf(system, "auditor", url))).findings).toEqual([]);
    await stop();
  });

  test("a restarted gateway also signs what happened before it started", async () => {
    await run("beforeStart", "text.echo", { text: "early" });
    await system.kill("gateway");
    await run("afterStart", "text.echo", { text: "seen" });
    expect((await verifySystem(clientOf(system))).findings).toEqual([]);
  });

  test("after a rotation, the first key and the new one each verify the record", async () => {
    const { json } = await system.cli("audit", "rotate-key");
    expect(json.keys).toEqual([keys[0], json.key]);
    await run("rotated", "text.echo", { text: "x" });
    for (const key of json.keys) {
      expect(await verifySystem(clientOf(system), { keys: [key] })).toMatchObject({ ok: true, key: json.key });
      expect(verified(await exported(system, { run: runs.order }), { keys: [key] }).findings).toEqual([]);
    }
    const rotate = async (to) => (await system.http("POST", "/v1/audit/keys/rotate", { body: { to } })).body.code;
    expect([await rotate(keys[0]), await rotate(sha256(""))]).toEqual(["SIGNING_KEY_RETIRED", "SIGNING_KEY_MISSING"]);
  });

  test("a lost key stops signing until it is declared lost, which the verdict notes", async () => {
    writeFileSync(system.keyring().signingKeysFile, '{"format":1,"secrets":[]}');
    await expect(verifySystem(clientOf(system))).rejects.toMatchObject({ code: "SIGNING_KEY_MISSING" });
    const { key } = new Signer(system.keyring().addSigningKey());
    await clientOf(system, "admin").call("audit.rotate", { to: key, lost: true });
    expect(await verifySystem(clientOf(system))).toMatchObject({
      ok: true,
      key,
      notes: [expect.stringContaining("lost")],
    });
    expect((await verifySystem(clientOf(system), { keys })).findings).toMatchObject([{ kind: "untrusted" }]);
  });

  test("an auditor's NATS key reads from any place, and cannot delete or write", async () => {
    const nc = await system.asClient("auditor");
    const { streams, direct } = await jetstreamManager(nc, { timeout: 30_000 });
    expect((await direct.getMessage("EVENTS", { seq: 2 })).subject).toBe(`bureau.event.${runs.order}`);
    await expect(streams.deleteMessage("EVENTS", 2)).rejects.toThrow();
    await expect(jetstream(nc).publish("bureau.event.checkpoints", "{}")).rejects.toThrow();
    expect((await verifySystem(clientOf(system))).ok).toBe(true);
  });

  test("damage done in the broker is located, and stops neither signing nor exporting", async () => {
    const nc = await system.asGateway();
    const { streams } = await jetstreamManager(nc);
    const held = await checkpoint();
    await streams.purge("EVENTS", { filter: `bureau.event.${runs.relay}` });
    const { seq } = await jetstream(nc).publish(`bureau.event.${runs.kiosk}`, "not JSON");
    await jetstream(nc).publish("bureau.event.checkpoints", "not JSON");
    expect((await verifySystem(clientOf(system), { held })).findings).toMatchObject([
      { kind: "removed", chain: runs.relay },
      { kind: "removed", seq },
    ]);
    expect(chainsIn(await exported(system))).toContain(runs.order);

    const later = await checkpoint();
    const { seq: tail } = await streams.getMessage("EVENTS", { last_by_subj: "bureau.event.checkpoints" });
    await streams.deleteMessage("EVENTS", tail);
    expect((await verifySystem(clientOf(system), { held: later })).findings[0]).toMatchObject({
      kind: "cut",
      n: later.n,
    });
  });
});
