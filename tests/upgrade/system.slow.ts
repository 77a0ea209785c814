import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bureau, collectOutcomes, eventually, startSystem, type TestSystem } from "../support/system.js";
import { startModel } from "./model.js";
import { filesIn, pinnedRelease } from "./release.js";

const release = pinnedRelease("format-1");
const { runs, sessions, tokens } = release;
const INGESTING = ["parser", "indexer"];

describe.each(["data folder", "backup"])("a %s of 0.1.0", (source) => {
  const isRestored = source === "backup";
  let system: TestSystem;
  let model;

  const get = async (path: string) => (await system.http("GET", `/v1/${path}`)).body;
  const post = (path: string, body: unknown, as = "admin", key = undefined) =>
    system.http("POST", `/v1/${path}`, { as, body, headers: key && { "idempotency-key": key } });
  const decide = async (runId: string, reason: string, body: object) => {
    const isAsked = (review) => review.reason === reason;
    const { reviews } = await system.until(runId, (run) => run.reviews.some(isAsked));
    expect((await post(`reviews/${reviews.find(isAsked).id}`, body, "reviewer")).status).toBe(200);
  };
  /** After a restore, a person must say that an old run's `once` step has not happened. */
  const letCharge = (runId: string) => isRestored && decide(runId, "unknown_outcome", { action: "retry" });
  const outputOf = async (runId: string) => {
    const { status, error, output } = await system.until(runId);
    expect({ status, error }).toEqual({ status: "succeeded" });
    return output;
  };
  const quotedBy = ({ citations }) => citations.map(({ quote }) => quote).join(" ");
  const run = async (workflow: string, input: object) => {
    const answer = await system.run(workflow, input);
    expect(answer, JSON.stringify(answer)).toMatchObject({ status: "succeeded" });
    return answer.output;
  };
  const ask = async (question: string) => quotedBy(await run("ask", { question }));

  const resume = async (...roles: string[]) => {
    for (const role of roles) expect((await post(`roles/${role}/resume`, {})).status).toBe(200);
  };
  const readDocumentsAgain = async () => {
    await resume(...INGESTING);
    // A gateway starts on them by itself, and one of two readings of a document may lose to the other.
    await eventually(async () => (await system.cli("reindex")).code === 0);
    expect((await get("documents/outdated")).documents).toEqual([]);
  };

  beforeAll(async () => {
    model = await startModel();
    const cwd = release.copyTeam(model.url);
    writeFileSync(join(cwd, ".staffed"), "");
    // The one upgrade step that this team needs.
    expect((await bureau(["lock"], { cwd })).code).toBe(0);
    if (isRestored) {
      const restored = await bureau(["restore", release.unpack("backup"), "--keywords-only", "--json"], { cwd });
      expect(restored.json, restored.stderr).toMatchObject({
        ok: true,
        indexWaitsFor: expect.arrayContaining(INGESTING),
      });
    } else release.unpack("data", join(cwd, ".bureau"));
    system = await startSystem({ files: filesIn(cwd) });
  });

  afterAll(async () => {
    await system?.stop();
    await model?.stop();
  });

  test("keeps its pauses", async () => {
    const paused = (await get("roles")).roles.filter(({ state }) => state === "paused").map(({ name }) => name);
    const byHand = ["answer-validator", "archivist", "composer", "indexer", "librarian", "parser"];
    expect(paused.sort()).toEqual([...byHand, ...(isRestored ? ["clerk"] : [])].sort());
    expect((await get(`runs/${runs.paused}`)).status).toBe("running");
    // A restored system needs its index first. The data folder is to answer from the one that the release built.
    if (isRestored) await readDocumentsAgain();
    await resume(...paused.filter((role) => !INGESTING.includes(role)));
  });

  test.each([
    ["order", { status: "succeeded", output: { text: "tea" }, labels: { shop: "east" } }],
    ["denied", { status: "failed", error: { code: "PERMISSION_DENIED" } }],
    ["invalid", { status: "failed", refused: true }],
    ["retry", { status: "failed", retryOf: runs.denied }],
    ["compensated", { status: "failed", error: { code: "OUT_OF_STOCK" } }],
    ["cancelled", { status: "cancelled" }],
    ["overdue", { status: "failed", error: { code: "DEADLINE_EXCEEDED" } }],
    ["agent", { status: "succeeded", output: expect.stringContaining("shelf 7") }],
    ["draft-restored", { status: "succeeded", restored: true, output: { text: "good" } }],
    ["from-cache", { status: "succeeded", output: { text: "tea" } }],
    ["large", { input: { text: "long ".repeat(110_000) }, output: { text: "550000" } }],
    ["archived", { code: "RUN_REMOVED" }],
    ["erased", { code: "RUN_REMOVED" }],
  ])("shows the finished run %s", async (key, expected) => {
    expect(await get(`runs/${runs[key]}`)).toMatchObject(expected);
  });

  test("finds runs by label and by idempotency key", async () => {
    expect((await get("runs?label=shop=east")).runs).toMatchObject([{ runId: runs.order }]);
    const order = { workflow: "order", input: { items: ["tea", "cups"] }, onBehalfOf: "ann", labels: { shop: "east" } };
    expect((await post("runs", order, "shop", "order")).body).toMatchObject({ runId: runs.order, status: "succeeded" });
    expect((await post("runs", { ...order, labels: {} }, "shop", "order")).body.code).toBe("IDEMPOTENCY_KEY_REUSED");
    const erased = { workflow: "text.echo", input: { text: "private" } };
    expect((await post("runs", erased, "shop", "erased")).body.code).toBe("RUN_REMOVED");
  });

  test("gives a run's file, and an answer's rating", async () => {
    const { output } = await get(`runs/${runs.file}`);
    expect(await get(`runs/${runs.file}/files/${output.file.$blob}`)).toBe("An uploaded file.");
    const unrated = (await get("answers/unrated")).answers.map(({ runId }) => runId);
    expect(unrated).toContain(runs["asked-earlier"]);
    expect(unrated).not.toContain(runs.asked);
  });

  test("admits the clients that it did, and no old or revoked token", async () => {
    const statusWith = async (token: string) =>
      (await system.http("GET", "/v1/runs", { headers: { authorization: `Bearer ${token}` } })).status;
    const given = [tokens.added, system.dev().clients.rotated.token, tokens.rotated, tokens.revoked];
    expect(await Promise.all(given.map(statusWith))).toEqual([200, 200, 401, 401]);
  });

  test("finishes the runs that waited for a timer, a queue or a pause", async () => {
    expect(await outputOf(runs.timer)).toEqual({ text: "second try" });
    expect(await outputOf(runs.queued)).toEqual(["a", "b", "c", "d"].map((text) => ({ text })));
    expect(await outputOf(runs.paused)).toEqual({ text: "filed" });
    expect(await outputOf(runs["paused-agent"])).toContain("shelf 7");
    expect((await system.until(runs.expiring)).error.code).toBe("REVIEW_EXPIRED");
  });

  test("finishes the runs that waited for a person", async () => {
    await decide(runs.review, "step", { action: "correct", output: { text: "corrected" } });
    await letCharge(runs.review);
    expect(await outputOf(runs.review)).toEqual({ text: "corrected" });
    await decide(runs["child-review"], "step", { action: "approve" });
    await letCharge(runs["child-review"]);
    expect(await outputOf(runs["child-review"])).toEqual({ text: "delegated" });
    await decide(runs["in-doubt"], "unknown_outcome", { action: "correct", output: { text: "found" } });
    expect(await outputOf(runs["in-doubt"])).toEqual({ text: "found" });
    await decide(runs.restored, "step", { action: "reject" });
    const { status, steps } = await system.until(runs.restored);
    expect(status).toBe("failed");
    expect(steps).toContainEqual(expect.objectContaining({ target: "stock.release@1.0.0", status: "succeeded" }));
  });

  test("starts the submission that waited on the broker", async () => {
    const outcomes = await collectOutcomes(await system.asClient("kiosk"), "kiosk");
    const outcome = await eventually(() => outcomes.find(({ key }) => key === "waiting"));
    expect(outcome.output).toEqual({ text: "submitted before the upgrade" });
  });

  test("retries a failed run, and reuses what it had finished", async () => {
    const { runId } = (await post(`runs/${runs.retry}/retry`, {})).body;
    const { error, steps } = await system.until(runId);
    expect(error.code).toBe("PERMISSION_DENIED");
    expect(steps).toContainEqual(expect.objectContaining({ target: "text.echo@1.0.0", source: "reused" }));
  });

  test.each(["librarian", "composer", "answer-validator"])(
    "answers the question that waited for the %s",
    async (role) => {
      expect(quotedBy(await outputOf(runs[`before-${role}`]))).toContain("12 months");
    },
  );

  test("answers from the documents", async () => {
    expect(await ask("How long is the warranty on a laptop?")).toContain("24 months");
    expect(await ask("几天内可以无理由退货？")).toContain("十五日");
  });

  test("keeps a document's correction and earlier version once it has been read again", async () => {
    const path = "/policy/退货政策.md";
    await readDocumentsAgain();
    const { keeping } = await get(`documents/keeping?path=${path}`);
    expect(JSON.stringify(keeping.corrections)).toContain("2024-04-01");
    expect(await get(`documents/original?path=${path}&version=${keeping.versions[0].version}`)).toContain("七日");
    expect(quotedBy(await outputOf(runs["asked-earlier"]))).toContain("七日");
    expect(await ask("几天内可以无理由退货？")).toContain("十五日");
  });

  test.each([
    ["parser", "When does the canteen open?", "11:30"],
    ["indexer", "Where do visitors park?", "level 3"],
  ])("takes in the document that waited for the %s", async (role, question, answer) => {
    await outputOf(runs[`before-${role}`]);
    expect(await ask(question)).toContain(answer);
  });

  test("follows an old run's citation to the chunk that holds its words today", async () => {
    const [{ chunkId, quote }] = (await outputOf(runs.asked)).citations;
    const { chunks } = await run("knowledge.get", { chunkIds: [chunkId] });
    expect(chunks).toMatchObject([{ text: expect.stringContaining(quote) }]);
  });

  test("goes on with its chat sessions", async () => {
    const say = async (name: string, message: string) =>
      (await post("chat", { sessionId: sessions[name], message }, "shop")).body;
    expect(await say("input", "A2002")).toMatchObject({
      awaiting: "confirmation",
      reply: expect.stringMatching(/A2002/),
    });
    expect((await say("input", "yes")).reply).toBe("Refunded A2002");
    expect((await say("confirmation", "yes")).reply).toBe("Refunded A1001");
    expect((await say("topic", "What about a phone?")).reply).toContain("12 months");
    const repeated = await post("chat", { message: "How long is the warranty on a laptop?" }, "shop", "chat-topic");
    expect(repeated.body).toMatchObject({ sessionId: sessions.topic, reply: expect.stringContaining("24 months") });
  });

  test("verifies across the key rotation, and replays old and new decisions with no divergence", async () => {
    const verified = await system.cli("audit", "verify", "--key", release.firstKey, "--checkpoint", release.checkpoint);
    expect(verified.json).toMatchObject({ ok: true, findings: [] });
    const { json } = await system.cli("audit", "replay");
    expect(json.divergences).toEqual([]);
    expect(json.ok).toBe(true);
    expect(json.runs).toBeGreaterThan(Object.keys(runs).length);
  });
});
