import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import Database from "libsql";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Blobs } from "../../../../bus/blobs/blobs.js";
import { connectBus } from "../../../../bus/connection/connect.js";
import { GatewayClient } from "../../../../bus/connection/gateway-client.js";
import { type Header, publishBatched } from "../../../../bus/connection/publish-batched.js";
import { Requester } from "../../../../bus/connection/requester.js";
import { flushesBatchesWhole } from "../../../../bus/connection/servers.js";
import { Streams } from "../../../../bus/connection/streams.js";
import { EventLog } from "../../../../bus/log/event-log.js";
import { linesOfFile } from "../../../../cli/audit/lines.js";
import { replayLines } from "../../../../cli/audit/replay.js";
import { verifyLines, verifySystem } from "../../../../cli/audit/verify.js";
import { sha256 } from "../../../../contracts/values/json.js";
import { runIdOf } from "../../../../engine/run/run.js";
import { heldKeys } from "../../../../gateway/features/audit/record/held-keys.js";
import { appendStub, doneRun, summaryOf } from "../../../../gateway/features/audit/record/stubs.js";
import { GATEWAY_CONNECTIONS } from "../../../../gateway/health/silent-gateways.js";
import { markOf } from "../../../../gateway/projections/marks.js";
import { wordingsOf } from "../../../../knowledge/catalog/wordings.js";
import { writeEdition } from "../../../../knowledge/edition.js";
import { EmbeddedStore } from "../../../../knowledge/stores/embedded.js";
import { clientOf, exported, runsIn, verified } from "../../../audit/records.js";
import { docx, read, word } from "../../../ingest/fixtures.js";
import { filesHolding, secret } from "../../../support/disk.js";
import { collectOutcomes, eventually, ROOT, startSystem, type TestSystem } from "../../../support/system.js";

const CONFIG = readFileSync(join(ROOT, "tests/teams/audit/bureau.config.ts"), "utf8")
  .replace("knowledge: false,", "")
  .replace(
    "workflows: {",
    `workflows: {
    letter: {
      steps: {
        draft: { skill: "text.echo@1", input: { text: "\${input.text}" } },
        check: {
          skill: "text.echo@1",
          input: "\${steps.draft}",
          checks: { draft: "draft", revisions: 0, passes: "output.text != 'bad'", reasons: "output.text", restoreKey: "any" },
        },
      },
      output: "\${steps.draft}",
    },`,
  )
  .replace('"order", "approval"', '"order", "approval", "letter"');

let system: TestSystem;
let blobs: Blobs;
let manager;
let events: EventLog;

/** The next run then finds this one's cached answer or draft. */
async function runLabelled(workflow: string, input: unknown, labels: object, body = {}) {
  const view = await system.run(workflow, input, { as: "shop", body: { labels, ...body } });
  await system.indexed();
  return view;
}
const run = (workflow: string, input: unknown, customer: string, body = {}) =>
  runLabelled(workflow, input, { customer }, body);
const erase = (customer: string, more = {}) =>
  clientOf(system, "admin").call("audit.erase", { label: `customer=${customer}`, ...more });
const charges = () => readFileSync(join(system.dir, "charges"), "utf8");
const hasFile = async (name: string) => {
  blobs.forget(name);
  return blobs.get(name).then(Boolean, () => false);
};
const messagesOf = async (runId: string) => (await events.read(runId, 0, { confirmed: true })).length;
const chat = async (message: string, body = {}, headers = {}) =>
  (await system.http("POST", "/v1/chat", { body: { message, ...body }, headers })).body;
const putDocument = async (path: string, text: string | Uint8Array) =>
  system.run("ingest", { path, file: await clientOf(system, "admin").call("files.put", Buffer.from(text)) });
const statusOf = async (runId: string) => (await system.http("GET", `/v1/runs/${runId}`)).status;

beforeAll(async () => {
  system = await startSystem({ team: "tests/teams/audit", files: { "bureau.config.ts": CONFIG } });
  const nc = await system.asGateway();
  [blobs, manager] = await Promise.all([Blobs.open(nc), jetstreamManager(nc)]);
  events = new EventLog(await Streams.open(nc), blobs);
});
afterAll(() => system?.stop());

describe("documents", () => {
  const notice = (days: number) =>
    Buffer.from(
      `# Returns\n\nGoods may be returned within ${days} days of delivery. Call 13812345678 to arrange it.\n`,
    );
  const ingest = async (days: number) =>
    system.run(
      "ingest",
      { path: "/returns.md", file: await clientOf(system, "admin").call("files.put", notice(days)) },
      { body: { labels: { customer: "uploader" } } },
    );

  test("a full export holds the masked version that a run read, though another has replaced it", async () => {
    await ingest(30);
    const { runId, output } = await system.run("ask", { question: "Within how many days may goods be returned?" });
    expect(output.found).toBe(true);
    await ingest(14);
    const lines = await exported(system, { run: runId });
    const documents = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "bureau.export.document");
    expect(documents.map(({ data }) => data.body)).toMatchObject([
      { path: "/returns.md", originalHash: sha256(notice(30)), parsed: { text: expect.stringContaining("30 days") } },
    ]);
    expect(lines.join()).not.toContain("13812345678");
    expect(verified(lines).ok).toBe(true);
    expect(verified(lines.filter((line) => !line.includes("export.document"))).findings).toMatchObject([
      { kind: "removed" },
    ]);
  });

  test("erasing the runs that ingested a document leaves the document's files", async () => {
    expect((await erase("uploader")).erased).toHaveLength(2);
    for (const days of [30, 14]) expect(await hasFile(sha256(notice(days)))).toBe(true);
  });
});

describe("erase", () => {
  const SECRET = "王梅-7f3a9c";
  const ids: Record<string, string> = {};

  test("it destroys a customer's finished runs everywhere, keeps the open ones, and the record still verifies", async () => {
    const mei = (workflow, input, body?) => run(workflow, input, "mei-55e1", body);
    ids.order = (await mei("order", { items: [SECRET], amount: 5 }, { key: `key-${SECRET}` })).runId;
    ids.cached = (await mei("text.cached", { text: SECRET })).runId;
    ids.file = (await mei("text.file", { text: SECRET })).runId;
    ids.large = (await mei("text.echo", { text: `${SECRET} `.repeat(50_000) })).runId;
    ids.shared = (await mei("text.file", { text: "a form" })).runId;
    const submission = { workflow: "text.echo", input: { text: SECRET }, labels: { customer: "mei-55e1" } };
    await jetstream(await system.asClient("shop")).publish("bureau.submit.shop", JSON.stringify(submission), {
      msgID: "unread",
    });
    ids.unread = runIdOf("shop", "unread");
    await eventually(async () => (await manager.streams.info("OUTCOMES")).state.messages === 1);
    const finished = Object.values(ids);
    const open = (await run("approval", { text: "waiting" }, "mei-55e1")).runId;
    const other = await run("text.file", { text: "a form" }, "lin");
    // A gateway that is stopped during an erasure must have nothing to keep.
    expect(filesHolding([SECRET, "mei-55e1"], join(system.dataDir, "gateway"))).toEqual([]);

    expect(await erase("mei-55e1", { dryRun: true })).toMatchObject({ erased: finished, open: [open] });
    expect((await system.http("GET", `/v1/runs/${ids.order}`)).status).toBe(200);
    expect(await system.cli("audit", "erase", "--label", "customer=mei-55e1")).toMatchObject({
      code: 1,
      json: { ok: false, erased: finished, open: [open] },
    });
    await system.http("POST", `/v1/runs/${open}/cancel`, { body: {} });
    expect(await erase("mei-55e1")).toMatchObject({ ok: true, erased: [open], open: [] });

    for (const id of finished) expect(await messagesOf(id)).toBe(1);
    expect((await manager.streams.info("OUTCOMES")).state.messages).toBe(0);
    expect(await Promise.all([SECRET, `scratch ${SECRET}`, "a form"].map((text) => hasFile(sha256(text))))).toEqual([
      false,
      false,
      true,
    ]);
    expect((await system.http("GET", "/v1/runs?label=customer%3Dmei-55e1")).body.runs).toEqual([]);
    expect((await system.http("GET", `/v1/runs/${other.runId}`)).status).toBe(200);
    for (const text of [SECRET, "mei-55e1"]) {
      expect((await exported(system)).join()).not.toContain(text);
      expect(filesHolding(text, system.dataDir)).toEqual([]);
      expect(system.log()).not.toContain(text);
    }
    expect(await verifySystem(clientOf(system))).toMatchObject({ findings: [], removedRuns: finished.length + 3 });
  });

  test("the stub keeps the status and says who erased, to those who could see the run", async () => {
    const lines = await exported(system, { run: ids.order });
    expect(verified(lines)).toMatchObject({ ok: true, removedRuns: 1 });
    const stub = lines.map((line) => JSON.parse(line)).find(({ subject }) => subject === ids.order);
    expect(stub.data.open).toMatchObject({ reason: "erasure", by: "admin", status: "succeeded", workflow: "order" });
    const statusFor = async (as) => (await system.http("GET", `/v1/runs/${ids.order}`, { as })).status;
    expect(await Promise.all(["shop", "auditor", "kiosk"].map(statusFor))).toEqual([410, 410, 404]);
  });

  test("a late retry does not run again, over HTTP or NATS, and its input is not recorded", async () => {
    const before = charges();
    const input = { items: ["late-91c2"], amount: 5 };
    expect(await run("order", input, "mei", { key: `key-${SECRET}` })).toMatchObject({
      status: 410,
      code: "RUN_REMOVED",
      details: { status: "succeeded" },
    });
    const nc = await system.asClient("shop");
    const outcomes = await collectOutcomes(nc, "shop");
    await jetstream(nc).publish("bureau.submit.shop", JSON.stringify({ workflow: "order", input }), {
      msgID: "unread",
    });
    expect(await eventually(() => outcomes[0])).toMatchObject({
      key: "unread",
      refused: true,
      error: { code: "RUN_REMOVED" },
    });
    expect(charges()).toBe(before);
    expect((await exported(system)).join()).not.toContain("late-91c2");
  });

  test("an erased answer is no longer served from the cache", async () => {
    const source = async () => (await run("text.cached", { text: "kept" }, "tao")).steps[0].source;
    expect([await source(), await source()]).toEqual([undefined, "cache"]);
    await erase("tao");
    expect(await source()).toBeUndefined();
  });

  test("runs that were given the customer's cached answer go too, unless it is common to customers", async () => {
    const [own, named, common] = [secret(), `${secret()} of kai`, secret()];
    const ask = async (text, labels) => (await runLabelled("text.cached", { text }, labels)).runId;
    const doomed = [await ask(named, {})];
    for (const text of [own, named, common]) doomed.push(await ask(text, { customer: "kai" }));
    doomed.push(await ask(own, {}), await ask(named, { customer: "lu" }));
    const shared = [await ask(common, { customer: "lu" }), await ask(common, {})];
    const result = await erase("kai");
    expect([result.ok, result.erased.sort(), result.shared]).toEqual([true, doomed.sort(), shared]);
    expect(filesHolding([own, named], system.dataDir)).toEqual([]);
    expect(await Promise.all(shared.map(statusOf))).toEqual([200, 200]);
  });

  test("the cache forgets an answer that the customer was only given, too", async () => {
    const source = async (labels) => (await runLabelled("text.cached", { text: "A1001" }, labels)).steps[0].source;
    await source({});
    expect(await source({ customer: "pia" })).toBe("cache");
    await erase("pia");
    expect(await source({})).toBeUndefined();
  });

  test("another customer's run that was given the customer's draft goes, and one given another draft stays", async () => {
    const text = secret();
    const write = (words, customer) => run("letter", { text: words }, customer);
    const [own, copy] = [await write(text, "rex"), await write("bad", "sue")];
    const others = [await write("Dear Tom", "tom"), await write("bad", "uma")];
    expect([copy.output, others[1].output]).toEqual([{ text }, { text: "Dear Tom" }]);
    const { ok, erased, shared } = await erase("rex");
    expect([ok, erased.sort(), shared]).toEqual([true, [own.runId, copy.runId].sort(), []]);
    expect(filesHolding(text, system.dataDir)).toEqual([]);
    expect(await Promise.all(others.map(({ runId }) => statusOf(runId)))).toEqual([200, 200]);
  });

  test("a short label that an answer holds by chance takes no other customer's run", async () => {
    const [, other] = [
      await run("text.cached", { text: "7 days" }, "7"),
      await run("text.cached", { text: "7 days" }, "8"),
    ];
    expect(await erase("7")).toMatchObject({ ok: true, erased: { length: 1 }, shared: [other.runId] });
  });

  test("a chat ends with its runs, whichever message brought the label, and other chats go on", async () => {
    const [said, pending, others] = [secret(), secret(), secret()];
    const labels = { customer: "ida" };
    const first = await chat(`May goods be returned, ${said}?`, { labels }, { "idempotency-key": "turn-1" });
    const { sessionId } = first;
    const second = await chat("And within how many days?", { sessionId });
    const runless = await chat("hello", { labels, inputs: { name: pending } });
    const other = await chat(`May goods be returned, ${others}?`, { labels: { customer: "jo" } });
    expect(runless.run).toBeUndefined();
    for (const text of [said, pending]) expect(filesHolding(text, system.dataDir).join()).toContain("KV_chats");

    const { ok, erased } = await erase("ida");
    expect([ok, erased.sort()]).toEqual([true, [first.run.runId, second.run.runId].sort()]);
    for (const id of [sessionId, runless.sessionId])
      expect((await chat("And for sale items?", { sessionId: id })).code).toBe("SESSION_NOT_FOUND");
    expect(filesHolding([said, pending], system.dataDir)).toEqual([]);
    expect((await chat("And for sale items?", { sessionId: other.sessionId })).run.status).toBe("succeeded");
  });

  test("a chat's open run that lacks the label is still found once the chat has ended", async () => {
    const said = secret();
    await system.http("POST", "/v1/roles/librarian/pause", { body: {} });
    const { sessionId, run } = await chat(`May goods be returned, ${said}?`, { wait: 0 });
    await chat("hello", { sessionId, labels: { customer: "vic" } });
    const first = await erase("vic");
    await system.http("POST", `/v1/runs/${run.runId}/cancel`, { body: {} });
    await system.http("POST", "/v1/roles/librarian/resume", { body: {} });
    expect(first).toMatchObject({ ok: false, open: [run.runId] });
    expect((await chat("And for sale items?", { sessionId })).code).toBe("SESSION_NOT_FOUND");
    expect(await erase("vic")).toMatchObject({ ok: true, erased: [run.runId] });
    expect(filesHolding([said, markOf("customer", "vic")], system.dataDir)).toEqual([]);
  });

  test("a run has the labels of the messages that led to it, so it is found once its session has expired", async () => {
    const said = secret();
    const { sessionId } = await chat("hello", { labels: { customer: "una", page: "1" } });
    const { run } = await chat(`May goods be returned, ${said}?`, { sessionId, labels: { page: "2" } });
    expect(run.labels).toEqual({ chat: sessionId, customer: "una", page: "2" });
    await manager.streams.purge("KV_chats");
    expect(await erase("una")).toMatchObject({ ok: true, erased: [run.runId] });
    expect(filesHolding(said, system.dataDir)).toEqual([]);
  });

  test("chat records of 0.1.0 that nothing leads to go, and its other sessions stay", async () => {
    const [pending, asked, kept] = [secret(), secret(), secret()];
    const records = {
      "session.a1": { memory: { fixed: { name: pending } }, recent: [] },
      "key.a2": { bodyHash: "x", move: { say: asked } },
      "session.b1": { memory: { topic: { message: kept } }, recent: [{ turnId: "b2" }] },
      "key.b2": { bodyHash: "x", move: { say: kept } },
    };
    const js = jetstream(await system.asGateway());
    for (const [key, value] of Object.entries(records)) await js.publish(`$KV.chats.${key}`, JSON.stringify(value));
    expect((await erase("anyone")).ok).toBe(true);
    expect(filesHolding([pending, asked], system.dataDir)).toEqual([]);
    const { subjects } = (await manager.streams.info("KV_chats", { subjects_filter: ">" })).state;
    expect(Object.keys(records).filter((key) => subjects[`$KV.chats.${key}`])).toEqual(["session.b1", "key.b2"]);
  });

  test("delivered messages and used parts go, while another's outcome and parts wait on", async () => {
    const text = secret();
    const nc = await system.asClient("kiosk");
    const line = new GatewayClient(new Requester(nc), "bureau.api.kiosk");
    const submit = (key, customer, input) =>
      jetstream(nc).publish(
        "bureau.submit.kiosk",
        JSON.stringify({ workflow: "text.echo", input, labels: { customer } }),
        { msgID: key },
      );
    await submit("read", "eve", { text });
    const outcomes = await collectOutcomes(nc, "kiosk");
    await eventually(() => outcomes[0]);
    const large = (customer, words) => ({
      op: "runs.start",
      workflow: "text.echo",
      input: { text: `${words} `.repeat(40_000) },
      labels: { customer },
      wait: 60,
    });
    await line.ask(large("eve", text));
    const parts = await line.send(Buffer.from(JSON.stringify(large("max", secret()))));
    await nc.close();
    const away = await system.asClient("kiosk");
    await jetstream(away).publish(
      "bureau.submit.kiosk",
      JSON.stringify({ workflow: "text.echo", input: { text: "for max" } }),
    );
    await eventually(
      async () =>
        (await manager.streams.info("OUTCOMES", { subjects_filter: ">" })).state.subjects?.["bureau.outcome.kiosk"],
    );

    expect(await erase("eve")).toMatchObject({ ok: true, erased: { length: 2 } });
    expect(filesHolding(text, system.dataDir)).toEqual([]);
    const later = await collectOutcomes(away, "kiosk");
    expect((await eventually(() => later[0])).output).toEqual({ text: "for max" });
    const joined = await new GatewayClient(new Requester(away), "bureau.api.kiosk").ask({ op: "parts", parts }, 60_000);
    expect(joined.status).toBe("succeeded");
  });

  test("a run that names a team's hash as a file does not take the team with it", async () => {
    const [
      {
        events: [deployed],
      },
    ] = await events.read("control", 0);
    const team = await clientOf(system, "shop").call("files.put", await blobs.get(deployed.data.hash));
    await run("text.echo", { text: "x", team }, "sly");
    expect((await erase("sly")).erased).toHaveLength(1);
    expect(await hasFile(team.$blob)).toBe(true);
  });

  test("no table of the index keeps a row of an erased run", async () => {
    const { runId } = await system.run(
      "ask",
      { question: "May goods be returned?" },
      { body: { labels: { customer: "asker" } } },
    );
    await system.http("POST", `/v1/runs/${runId}/feedback`, { body: { rating: 2 } });
    await erase("asker");
    const tablesHolding = (file) => {
      const db = new Database(join(system.dataDir, "gateway", file));
      const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
      const holding = tables.filter(({ name }) =>
        JSON.stringify(db.prepare(`SELECT * FROM ${name}`).all()).includes(runId),
      );
      db.close();
      return holding.map(({ name }) => name);
    };
    // Until the next commit is saved, a bookmark names the stub.
    await expect.poll(() => tablesHolding("index.db"), { timeout: 10_000 }).toEqual(["removed"]);
    await expect.poll(() => tablesHolding("agenda.db"), { timeout: 10_000 }).toEqual([]);
  });

  test("the task of a cancelled run leaves its queue, and another customer's stays", async () => {
    const start = (customer) =>
      system.start("mail.post", { text: "x" }, { as: "shop", body: { labels: { customer } } });
    const queued = async () =>
      Object.entries((await manager.streams.info("TASKS", { subjects_filter: ">" })).state.subjects ?? {})
        .filter(([subject]) => subject.startsWith("bureau.task.mailroom"))
        .reduce((sum, [, count]) => sum + count, 0);
    // One of Ann's is in the queue, and one in her client's lane.
    const started = [await start("ann"), await start("ann"), await start("ben")];
    await eventually(async () => (await queued()) === 3);
    const cancel = (runId) => system.http("POST", `/v1/runs/${runId}/cancel`, { body: {} });
    for (const runId of started.slice(0, 2)) await cancel(runId);
    await erase("ann");
    expect(await queued()).toBe(1);
    await cancel(started[2]);
  });

  test("a customer with more runs than one request takes is exported and erased whole", async () => {
    const many = await Promise.all(Array.from({ length: 101 }, () => run("text.absent", {}, "many")));
    const ids = many.map(({ runId }) => runId).sort();
    const lines = await exported(system, { label: "customer=many" });
    expect([runsIn(lines), verified(lines).findings]).toEqual([ids, []]);
    const { json } = await system.cli("audit", "erase", "--label", "customer=many");
    expect([json.ok, json.erased.sort()]).toEqual([true, ids]);
  });

  test("a decision that a failing gateway had half sent is gone from the broker's disk too", async (context) => {
    const text = secret();
    const { runId } = await run("text.echo", { text }, "hal");
    const nc = await connectBus({
      url: system.dev().natsUrl,
      seed: system.keyring().gateway(),
      name: GATEWAY_CONNECTIONS.main,
    });
    onTestFinished(() => nc.close());
    const takesBatches = flushesBatchesWhole(nc, await manager.streams.info("EVENTS"));
    context.skip(!takesBatches, "gateways send no batches to this version of the broker");
    const headers: Header[] = [
      ["Nats-Batch-Id", "half"],
      ["Nats-Batch-Sequence", "1"],
    ];
    publishBatched(nc, { subject: `bureau.event.${runId}`, data: text, headers });
    await eventually(() => filesHolding(text, system.dataDir).some((file) => file.includes("batches")));
    await nc.close();
    expect(await erase("hal")).toMatchObject({ ok: true, erased: [runId] });
    expect(filesHolding(text, system.dataDir)).toEqual([]);
  });

  test("it needs a label", async () => {
    expect((await system.http("POST", "/v1/audit/erase", { body: {} })).status).toBe(400);
  });

  test("a gateway finishes an erasure that another left after the stub, from a rebuilt index too", async () => {
    const { runId } = await run("text.file", { text: "half done" }, "yan");
    const entries = await events.read(runId, 0, { confirmed: true });
    const stub = { ...summaryOf(doneRun(runId, entries), entries), reason: "erasure", by: "admin" };
    await appendStub(events, heldKeys(system.keyring().gateway(), undefined)()[0], entries.at(-1), stub);
    rmSync(join(system.dataDir, "gateway"), { recursive: true });
    await system.kill("gateway");
    await eventually(async () => (await messagesOf(runId).catch(() => 0)) === 1);
    expect(await hasFile(sha256("half done"))).toBe(false);
    expect((await system.http("GET", "/v1/runs?status=quarantined")).body.runs).toEqual([]);
  });
});

describe("a document's erasure", () => {
  const eraseDocument = (path: string, more = {}, as = "admin") =>
    system.http("POST", "/v1/documents/erase", { as, body: { path, ...more } });
  const original = async (query: string) => (await system.http("GET", `/v1/documents/original?${query}`)).status;

  test("it destroys every version, under an earlier name too, with the chunks and the runs that quote them", async () => {
    const [title, before, after] = [secret(), secret(), secret()];
    const text = (code: string) => `# Lockers ${title}\n\nThe locker room's door code is ${code}.\n`;
    const question = { question: "What is the locker room's door code?" };
    await putDocument("/old-lockers.md", text(before));
    await system.run("knowledge.delete@1", { path: "/old-lockers.md" });
    const { output } = await putDocument("/lockers.md", text(before));
    const quoting = [await system.run("ask", question)];
    await putDocument("/lockers.md", text(after));
    quoting.push(await system.run("ask", question), await system.run("knowledge.list@1"));
    expect(quoting[0].output.answer).toContain(before);
    const unrelated = await run("text.echo", { text: "x" }, "zed");
    await system.run("knowledge.delete@1", { path: "/lockers.md" });
    const queries = ["path=/lockers.md", `path=/lockers.md&version=${output.version}`, "path=/old-lockers.md"];
    expect(await Promise.all(queries.map(original))).toEqual([200, 200, 200]);

    expect((await eraseDocument("/lockers.md", {}, "auditor")).status).toBe(403);
    const planned = (await eraseDocument("/lockers.md", { dryRun: true })).body.erased;
    expect(await original(queries[0])).toBe(200);
    expect((await system.cli("documents", "erase", "/lockers.md")).json).toMatchObject({ ok: true, erased: planned });
    expect(await Promise.all(queries.map(original))).toEqual([404, 404, 404]);
    expect(await Promise.all([...quoting, unrelated].map(({ runId }) => statusOf(runId)))).toEqual([
      410, 410, 410, 200,
    ]);
    expect(filesHolding([title, before, after], system.dataDir)).toEqual([]);
    const recorded = (await events.read("access", 0))
      .flatMap((entry) => entry.events)
      .findLast(({ type }) => type === "access.erased");
    expect(recorded).toMatchObject({
      data: { client: "admin" },
      sealed: { payload: { subject: { path: "/lockers.md" } } },
    });
    expect((await verifySystem(clientOf(system))).findings).toEqual([]);
    expect((await system.run("ask", { question: "Within how many days may goods be returned?" })).output.found).toBe(
      true,
    );
    await putDocument("/lockers.md", text("4321"));
    expect((await system.run("ask", question)).output.answer).toContain("4321");
  });

  test("the same text in another format is named, and no hash of it stays once both are erased", async () => {
    const text = `# Bicycles\n\nThe shed's code is **${secret()}**.\n`;
    await putDocument("/shed.md", text);
    await system.run("knowledge.delete@1", { path: "/shed.md" });
    await putDocument("/shed.txt", text.replaceAll("\n", "\r\n"));
    const hashes = await wordingsOf(await read("shed.md", text));
    expect(filesHolding(hashes, system.dataDir)).not.toEqual([]);
    expect((await eraseDocument("/shed.txt")).body).toMatchObject({
      ok: false,
      unfinished: [expect.stringContaining("/shed.md has the same file or text")],
    });
    expect((await eraseDocument("/shed.md")).body.ok).toBe(true);
    expect(filesHolding(hashes, system.dataDir)).toEqual([]);
  });

  test("a file whose ingestion failed goes with its path, whether or not that ever held a document", async () => {
    const [update, never] = [secret(), secret()];
    await putDocument("/staff.html", "<h1>Staff</h1><p>The canteen opens at noon.</p>");
    for (const [path, text] of [
      ["/staff.html", `<script>${update}</script>`],
      ["/broken.docx", never],
    ]) {
      expect((await putDocument(path, text)).status).toBe("failed");
      expect((await eraseDocument(path)).body.ok).toBe(true);
    }
    expect(filesHolding([update, never], system.dataDir)).toEqual([]);
  });

  test("chunks that an ingestion wrote before it was cut short go too", async () => {
    const code = secret();
    expect((await putDocument("/halfway.docx", "no archive")).status).toBe("failed");
    // What the indexer leaves when it is stopped between two batches.
    const store = await EmbeddedStore.open(join(system.dataDir, "knowledge"));
    const { title, chunks } = await read("halfway.md", `# Halfway\n\nThe gate's code is ${code}.\n`);
    await writeEdition(
      store,
      undefined,
      { path: "/halfway.docx", edition: "cut", basedOn: 0, title, chunks },
      () => {},
    );
    await store.close();
    expect(filesHolding(code, system.dataDir)).not.toEqual([]);
    expect((await eraseDocument("/halfway.docx")).body.ok).toBe(true);
    expect(filesHolding(code, system.dataDir)).toEqual([]);
  });

  test("other people's copies of a form stay, though all read alike once masked", async () => {
    const mobiles = { erased: "13812345678", live: "13987654321", deleted: "13700001234" };
    const [versions, path] = [{}, (folder: string) => `/${folder}/permit.docx`];
    for (const [folder, mobile] of Object.entries(mobiles)) {
      const form = docx(
        ["The holder may park in yard B.", `Mobile: ${mobile}`].map((line) => word.paragraph(line)).join(""),
      );
      versions[folder] = (await putDocument(path(folder), form)).output.version;
    }
    await system.run("knowledge.delete@1", { path: path("deleted") });
    expect((await eraseDocument(path("erased"))).body).toMatchObject({ ok: true, unfinished: [] });
    const statuses = Object.keys(mobiles).map((folder) => original(`path=${path(folder)}&version=${versions[folder]}`));
    expect(await Promise.all(statuses)).toEqual([404, 200, 200]);
    expect(JSON.stringify(await system.run("knowledge.get@1", { path: path("live") }))).toContain("yard B");
  });

  test("a long list goes only with a document that it lists", async () => {
    const text = (n: number) => `# Shelf ${n}\n\nShelf ${n} holds boxes.\n`;
    await Promise.all(Array.from({ length: 101 }, (_, n) => putDocument(`/shelves/${n}.md`, text(n))));
    const { runId, output } = await system.run("knowledge.list@1");
    expect(output.documents.length).toBeGreaterThan(100);
    await putDocument("/later.md", text(500));
    await eraseDocument("/later.md");
    expect(await statusOf(runId)).toBe(200);
    await eraseDocument("/shelves/7.md");
    expect(await statusOf(runId)).toBe(410);
  });

  test("a live document goes at once, and a second copy of its file is named", async () => {
    const code = secret();
    for (const path of ["/safe.md", "/copy.md"]) await putDocument(path, `# Safe\n\nThe safe opens with ${code}.\n`);
    expect((await eraseDocument("/safe.md")).body).toMatchObject({
      ok: false,
      unfinished: [expect.stringContaining("/copy.md")],
    });
    expect(await original("path=/copy.md")).toBe(200);
    expect((await eraseDocument("/copy.md")).body.ok).toBe(true);
    expect(filesHolding(code, system.dataDir)).toEqual([]);
    expect((await eraseDocument("/absent.md")).body.code).toBe("DOCUMENT_NOT_FOUND");
  });
});

describe("retention", () => {
  const archiveDir = () => join(system.dataDir, "archive");
  const permit = secret();
  let order: string;
  let neighbour: string;

  test("it is off by default. When on, it archives and removes finished runs, and nothing else", async () => {
    order = (await run("order", { items: ["old-3d81"], amount: 5 }, "bo", { key: "old" })).runId;
    await run("text.file", { text: "an old file" }, "bo");
    neighbour = (await run("text.file", { text: "a neighbour's file" }, "cy")).runId;
    await putDocument("/parking.md", `# Parking\n\nThe parking permit's code is ${permit}.\n`);
    await system.run("ask", { question: "What is the parking permit's code?" });
    const open = (await run("approval", { text: "waiting" }, "bo")).runId;
    expect(existsSync(archiveDir())).toBe(false);
    const control = await messagesOf("control");
    writeFileSync(
      join(system.dir, "bureau.config.ts"),
      CONFIG.replace('checkpointEvery: "1h"', 'checkpointEvery: "200ms", keepRuns: "500ms"'),
    );
    await eventually(async () => (await system.http("GET", "/v1/runs")).body.runs.length === 1);
    await eventually(async () => (await messagesOf(order)) === 1 && !(await hasFile(sha256("an old file"))));

    expect((await system.http("GET", `/v1/runs/${open}`)).body.status).toBe("needs_human_review");
    expect(await messagesOf("control")).toBeGreaterThan(control);
    expect((await verifySystem(clientOf(system))).findings).toEqual([]);
    expect(filesHolding("an old file", archiveDir()).join()).toContain(sha256("an old file"));
    const before = charges();
    expect(await run("order", { items: ["old-3d81"], amount: 5 }, "x", { key: "old" })).toMatchObject({ status: 410 });
    expect(charges()).toBe(before);
  });

  test("the stub keeps the key and names the archive, which verifies and replays", async () => {
    const lines = await exported(system, { label: "customer=bo" });
    expect(runsIn(lines)).toHaveLength(3);
    const { open: stub, sealed } = lines.map((line) => JSON.parse(line)).find(({ subject }) => subject === order).data;
    expect([stub.reason, stub.status, sealed.payload.key]).toEqual(["retention", "succeeded", "old"]);
    const archive = () => linesOfFile(join(archiveDir(), stub.archive));
    expect(await replayLines(archive(), { keys: [stub.key] }, { runId: order })).toMatchObject({
      ok: true,
      run: { output: { text: "old-3d81" } },
    });
    expect(await replayLines(archive(), { keys: [stub.key] }, {})).toMatchObject({ ok: true });
    const { json } = await system.cli("audit", "replay", order);
    expect(json.error).toMatchObject({ code: "RUN_REMOVED", message: expect.stringContaining(stub.archive) });
  });

  test("erasing an archived run takes it out of its archive, which still verifies and keeps the others", async () => {
    await system.http("POST", `/v1/runs/${(await erase("bo", { dryRun: true })).open[0]}/cancel`, { body: {} });
    // As a gateway leaves it that dies while it writes an archive.
    writeFileSync(join(archiveDir(), "cut.jsonl.1.tmp"), "old-3d81");
    const { erased, ...rest } = await erase("bo");
    expect(erased).toContain(order);
    expect(rest).toMatchObject({ ok: true, archives: [] });
    expect(filesHolding(["old-3d81", "an old file"], system.dataDir)).toEqual([]);
    expect(filesHolding("a neighbour's file", archiveDir()).join()).toContain(sha256("a neighbour's file"));
    const { key } = await clientOf(system).call("audit.keys", {});
    const holding = (runId) => linesOfFile(join(archiveDir(), filesHolding(runId, archiveDir())[0]));
    expect(await verifyLines(holding(order), { keys: [key] })).toMatchObject({ ok: true });
    expect(await replayLines(holding(neighbour), { keys: [key] }, { runId: neighbour })).toMatchObject({ ok: true });
    expect(runsIn(await exported(system, { label: "customer=bo" }))).toEqual([]);
    expect((await verifySystem(clientOf(system))).findings).toEqual([]);
  });

  test("erasing a document reaches the archived runs that quote it", async () => {
    expect(filesHolding(permit, archiveDir())).not.toEqual([]);
    expect((await system.cli("documents", "erase", "/parking.md")).json).toMatchObject({ ok: true });
    expect(filesHolding(permit, system.dataDir)).toEqual([]);
  });

  test("an archive that was taken away is named, and the erasure is not ok", async () => {
    for (const name of filesHolding(neighbour, archiveDir())) rmSync(join(archiveDir(), name));
    expect(await erase("cy")).toMatchObject({ ok: false, erased: [neighbour], archives: { length: 1 } });
  });

  test("the gateway signs checkpoints unasked", async () => {
    await system.http("POST", "/v1/roles/writer/pause", { body: {} });
    const paused = await events.lastSeq("control");
    await eventually(async () => (await events.last("checkpoints")).events[0].data.through >= paused);
  });
});
