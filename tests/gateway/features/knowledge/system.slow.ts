import { mkdir, readdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { Objm } from "@nats-io/obj";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import { Streams } from "../../../../bus/connection/streams.js";
import { KnowledgeSettings } from "../../../../contracts/knowledge/settings.js";
import { sha256 } from "../../../../contracts/values/json.js";
import { PatrolStore } from "../../../../gateway/features/knowledge/patrol/patrol-store.js";
import { pinBuiltins } from "../../../../team/lock/pins.js";
import { eventually, startSystem, type TestSystem, writeFiles } from "../../../support/system.js";
import { command, countRuns, inStore, page, sourcesFound, statuses } from "./office.js";

const PINNED = page("Refunds", "Refunds are paid within seven days of a return.");
const POLICY = {
  "policy/refunds.md": PINNED,
  "policy/parking.md": page("Parking", "Visitors park in the basement garage."),
  "policy/人事/年假.md": page("年假制度", "员工每年享有带薪年假十天。"),
};
const LOCK = { format: 1, skills: {}, parsers: {}, models: {}, documents: { "/policy/refunds.md": sha256(PINNED) } };

let system: TestSystem;
const at = (...names: string[]) => join(system.dir, ...names);
const write = (files) => writeFiles(system.dir, files);
const found = (query: string) => sourcesFound(system, query);
const cli = (...args: string[]) => command(system, ...args, "--json");
const words = async (...args: string[]) => (await command(system, ...args)).stdout;
const patrol = async (url?: string) =>
  (await system.http("POST", "/v1/patrol", { body: { wait: 80 }, url })).body.report;
const brief = ({ findings }) => findings.map(({ path, problem, outcome }) => `${path} ${problem} ${outcome}`);
const researcher = async () =>
  (await system.http("GET", "/v1/roles")).body.roles.find(({ name }) => name === "researcher").paused?.by;
const put = async (path: string, text: string, workflow = "ingest", as = "admin") => {
  const file = (await system.http("POST", "/v1/files", { body: text, as })).body;
  return (await system.run(workflow, { path, file }, { as })).output;
};

/** The processes' log, and every message in these streams. */
async function recorded(...streams: string[]) {
  const jsm = await jetstreamManager(await system.asGateway());
  const kept = [system.log()];
  for (const stream of streams) {
    for await (const message of await jsm.direct.getBatch(stream, { seq: 1, batch: 10_000 }))
      kept.push(message.string());
  }
  return kept.join();
}

/** Drops a stored file's content and leaves its listing, as a damaged disk would. */
async function lose(hash: string) {
  const nc = await system.asGateway();
  const { nuid } = await (await new Objm(nc).open("blobs")).info(hash);
  await (await jetstreamManager(nc)).streams.purge("OBJ_blobs", { filter: `$O.blobs.C.${nuid}` });
}

beforeAll(async () => {
  const lock = { ...LOCK, ...pinBuiltins(KnowledgeSettings.parse({}), { nerModel: null }) };
  system = await startSystem({
    team: "tests/teams/curation",
    files: { ...POLICY, "bureau.lock": JSON.stringify(lock) },
  });
  expect((await cli("ingest", "policy", "--to", "/policy/")).code).toBe(0);
});
afterAll(() => system?.stop());

describe("ingesting a folder", () => {
  const RAW = ["13812345678", "wang.fang@example.com", "13698765432"];

  test("lists what it skipped, goes on past a bad file, and keeps personal values out", async () => {
    await write({
      "wiki/canteen.md": page("Canteen", `The canteen opens at noon. Call ${RAW[0]} or write to ${RAW[1]}.`),
      "wiki/gym.md": page("Gym", "The gymnasium closes at midnight."),
      "wiki/it/printers.md": page("Printers", "Toner is kept beside the lift."),
      [`wiki/王芳_${RAW[2]}.md`]: page("Profile", "She leads the observatory."),
      "wiki/empty.md": "",
      "wiki/logo.png": "not a document",
      "wiki/~$draft.docx": "a lock file",
    });
    const first = await system.cli("ingest", "wiki", "--to", "wiki");
    const masked = first.json.documents.find(({ file }) => file.includes("王芳")).path;
    expect(masked).toMatch(/^\/wiki\/王芳_\[PHONE\]~\w{5}\.md$/);
    expect(statuses(first)).toEqual({
      "/wiki/canteen.md": "added",
      "/wiki/gym.md": "added",
      "/wiki/it/printers.md": "added",
      [masked]: "added",
      "/wiki/empty.md": "DOCUMENT_EMPTY",
      "/wiki/logo.png": "skipped",
      "/wiki/~$draft.docx": "skipped",
    });
    expect([first.code, first.stderr]).toEqual([1, expect.stringContaining("Ingested 7 of 7")]);
    expect(await found("canteen")).toEqual(["/wiki/canteen.md"]);

    const jsm = await jetstreamManager(await system.asGateway());
    const kept = [system.log(), JSON.stringify(inStore(system, "SELECT path, chunk FROM chunks"))];
    for (const stream of ["EVENTS", "KV_catalog"]) {
      const messages = await jsm.direct.getBatch(stream, { seq: 1, batch: 10_000 });
      for await (const message of messages) kept.push(message.string());
    }
    expect(kept.join()).toContain("Call [PHONE] or write to [EMAIL]");
    expect(kept.join()).toContain("run.succeeded");
    expect(RAW.filter((value) => kept.join().includes(value))).toEqual([]);
    await Promise.all(["empty.md", "logo.png", "~$draft.docx"].map((name) => rm(at("wiki", name))));
  });

  test("an upload's name is masked as a folder's is, off the record too, and its keeper is told", async () => {
    const [name, text] = ["Mobile 07700 900456.md", page("Rota", "Ring the desk on 020 7946 0123.")];
    await write({ [`rota/${name}`]: text });
    const uploaded = await put(`/rota/${name}`, text);
    expect(uploaded.path).toMatch(/^\/rota\/Mobile \[PHONE\]~\w{5}\.md$/);
    expect(uploaded.warnings.map(({ code }) => code)).toEqual(["VALUES_MASKED", "NAME_MASKED"]);
    expect((await put(`/rota/${name}`, text, "upload")).path).toBe(uploaded.path);
    expect(statuses(await cli("ingest", "rota", "--to", "/rota/"))).toEqual({ [uploaded.path]: "unchanged" });
    expect(await words("documents", "show", `/rota/${name}`)).toMatch(
      /Masked 1 phone number \(line \d\).*allowedContacts/,
    );
    const refused = await system.http("POST", "/v1/runs", {
      body: { workflow: "ingest", input: { path: `/rota/${name}` } },
    });
    expect(refused.status).toBeGreaterThanOrEqual(400);
    expect((await system.run("knowledge.delete", { path: `/rota/${name}` })).output).toEqual({
      path: uploaded.path,
      status: "deleted",
    });

    const kept = await recorded("EVENTS", "KV_catalog");
    expect(kept).toContain(uploaded.path);
    expect(kept).not.toMatch(/07700 900456|7946 0123/);
  });

  test("a new folder whose name is personal is refused, and only its masked name is recorded", async () => {
    await write({ "claims/claim.md": page("Claim", "The claim is for a bicycle.") });
    const refused = await cli("ingest", "claims", "--to", "/claims/13755550101/");
    expect(statuses(refused)).toEqual({ "/claims/13755550101/claim.md": "FOLDER_NAME_PERSONAL" });
    const source = ["--to", "/claims/", "--source", "desk/13755550101", "--prune"];
    expect(statuses(await cli("ingest", "claims", ...source))).toEqual({ "/claims/claim.md": "added" });
    await rm(at("claims", "claim.md"));
    expect(statuses(await cli("ingest", "claims", ...source))).toEqual({ "/claims/claim.md": "removed" });
    const kept = await recorded("EVENTS", "KV_catalog");
    expect(kept).toContain("/claims/[PHONE]~");
    expect(kept).not.toContain("13755550101");
  });

  test("a document stored under a clear name moves, leaves the name in no entry, and is erased whole", async () => {
    const [clear, text] = ["/old/13755550102/李_13755550103.md", page("Lease", "The lease is for a kayak.")];
    const catalog = new CatalogStore(await Streams.open(await system.asGateway()));
    await put("/old/lease.md", page("Lease", "The lease is for a canoe."));
    await catalog.refresh();
    const { entry } = catalog.entries.get("/old/lease.md");
    await system.run("knowledge.delete", { path: entry.path });
    await catalog.commit({ ...entry, path: clear, edition: "old", version: "old" }, 0);
    const listing = await system.run("knowledge.list", { folder: "/old/" });
    expect(JSON.stringify(listing.output)).toContain(clear);

    const { path } = await put(clear, text);
    expect(path).toMatch(/^\/old\/13755550102\/李_\[PHONE\]~\w{5}\.md$/);
    expect(await recorded("KV_catalog")).not.toContain("13755550103");
    await catalog.refresh();
    expect(catalog.entries.has(clear)).toBe(false);
    const later = await system.run("knowledge.list", { folder: "/old/" });
    expect(later.output.documents.map(({ source }) => source)).toEqual([path]);

    expect((await cli("documents", "erase", path)).json).toMatchObject({ ok: true });
    expect(await recorded("EVENTS", "KV_catalog")).not.toContain("13755550103");
  });

  test("does again only what changed or was lost, and leaves no old chunk", async () => {
    await write({ "wiki/gym.md": page("Gym", "The swimming pool closes at dusk.") });
    inStore(system, "DELETE FROM chunks WHERE path = '/wiki/canteen.md'");
    const before = await countRuns(system, "ingest");
    const again = statuses(await cli("ingest", "wiki", "--to", "/wiki/"));
    expect(again).toMatchObject({
      "/wiki/gym.md": "updated",
      "/wiki/canteen.md": "updated",
      "/wiki/it/printers.md": "unchanged",
    });
    expect((await countRuns(system, "ingest")) - before).toBe(2);
    expect(inStore(system, "SELECT path FROM chunks WHERE chunk LIKE '%midnight%'")).toEqual([]);
  });

  test("prunes what has gone, and neither what failed to read nor what came from elsewhere", async () => {
    await put("/wiki/memo.md", page("Memo", "The boiler is serviced in autumn."));
    await rm(at("wiki/it"), { recursive: true });
    await rm(at("wiki/gym.md"));
    await symlink(at("unmounted/gym.md"), at("wiki/gym.md"));
    await write({ "wiki/canteen.md": "" });
    expect(statuses(await cli("ingest", "wiki", "--to", "/wiki/", "--prune"))).toMatchObject({
      "/wiki/it/printers.md": "removed",
      "/wiki/memo.md": "kept",
      "/wiki/gym.md": "FILE_NOT_FOUND",
      "/wiki/canteen.md": "DOCUMENT_EMPTY",
    });
    const left = inStore(system, "SELECT DISTINCT path FROM chunks WHERE path GLOB '/wiki/[a-z]*' ORDER BY path");
    expect(left.map(({ path }) => path)).toEqual(["/wiki/canteen.md", "/wiki/gym.md", "/wiki/memo.md"]);
  });

  test("follows a folder that moved, without reading its files again", async () => {
    await Promise.all(["gym.md", "canteen.md"].map((name) => rm(at("wiki", name))));
    await rename(at("wiki"), at("moved"));
    const before = await countRuns(system, "ingest");
    const moved = await cli("ingest", "moved", "--to", "/wiki/", "--source", "intranet", "--prune");
    expect(Object.values(statuses(moved))).toEqual(["unchanged", "kept", "kept", "kept"]);
    expect(await countRuns(system, "ingest")).toBe(before);
    const { path } = moved.json.documents[0];
    expect(await found("observatory")).toEqual([path]);
    await mkdir(at("emptied"));
    const emptied = await cli("ingest", "emptied", "--to", "/wiki/", "--source", "intranet", "--prune");
    expect(statuses(emptied)[path]).toBe("removed");
  });
});

describe("keeping documents", () => {
  const NOTICE = page("Lockers", "本办法自2020年1月1日起施行，有效期至2020年12月31日。\n\nLockers are emptied weekly.");

  test("an upload is found only once it is confirmed, and only a keeper learns where it came from", async () => {
    await write({ "inbox/lockers.md": NOTICE });
    const upload = () => cli("ingest", "inbox", "--to", "/inbox/", "--trust", "uploaded", "--as", "uploader");
    expect(statuses(await upload())).toEqual({ "/inbox/lockers.md": "awaiting_confirmation" });
    expect(await found("lockers")).toEqual([]);
    const confirmed = await cli("documents", "confirm", "--all", "--trust", "crawled");
    expect(confirmed.json.results).toMatchObject([{ id: "/inbox/lockers.md", result: { trust: "crawled" } }]);
    expect(statuses(await upload())).toEqual({ "/inbox/lockers.md": "unchanged" });
    expect(await found("lockers")).toEqual(["/inbox/lockers.md"]);

    const as = "uploader";
    expect((await system.http("GET", "/v1/documents/keeping?path=/policy/parking.md", { as })).body.keeping).toBeNull();
    expect((await system.http("GET", "/v1/documents/sources?folder=/policy", { as })).body.documents).toEqual([]);
    expect((await system.http("GET", "/v1/documents/original?path=/inbox/lockers.md", { as })).status).toBe(403);
    expect(
      (await system.http("POST", "/v1/documents/reindex", { as, body: { path: "/inbox/lockers.md" } })).status,
    ).toBe(403);
  });

  test("a correction ends with its version, and the earlier original can still be had", async () => {
    const expired = await cli("documents", "--status", "expired", "--year", "2020");
    expect(expired.json.documents.map(({ path }) => path)).toEqual(["/inbox/lockers.md"]);
    await cli("documents", "correct", "inbox/lockers.md", "--last-valid-day", "2099年1月5日", "--reason", "extended");
    const shown = await words("documents", "show", "/inbox/lockers.md");
    expect(shown).toMatch(/lastValidDay +2099-01-05/);
    expect(shown).toMatch(/effective +2020-01-01 .*起施行/);
    expect(shown).toMatch(/Corrected: lastValidDay, by admin on .*: extended/);

    await put("/inbox/lockers.md", `${NOTICE}\nKeys cost five yuan.\n`);
    const next = await words("documents", "show", "/inbox/lockers.md");
    expect(next).not.toMatch(/2099-01-05|Corrected/);
    const [{ version }] = expired.json.documents;
    expect(next).toContain(version);
    const download = () => cli("documents", "download", "/inbox/lockers.md", "--at", version, "--out", "old");
    await download();
    expect((await download()).json.error.code).toBe("FILE_NOT_WRITTEN");
    expect(await readFile(at("old/lockers.md"), "utf8")).toBe(NOTICE);
  });

  test("deprecates, restores and deletes in bulk, and goes on past a wrong path", async () => {
    await cli("documents", "deprecate", "--all", "--folder", "/inbox");
    expect(await found("lockers")).toEqual([]);
    await cli("documents", "restore", "--all");
    expect(await found("lockers")).toEqual(["/inbox/lockers.md"]);
    const deleted = await cli("documents", "delete", "/inbox/", "/inbox/lockers.md");
    expect([deleted.code, deleted.json.results.map(({ ok }) => ok)]).toEqual([1, [false, true]]);
    expect(inStore(system, "SELECT path FROM chunks WHERE path LIKE '/inbox/%'")).toEqual([]);
  });
});

describe("the patrol", () => {
  test("passes a sound knowledge base, for operators only", async () => {
    expect(await patrol()).toMatchObject({ ok: true, findings: [], paused: [], trigger: "demand" });
    expect((await system.http("POST", "/v1/patrol", { as: "portal" })).status).toBe(403);
  });

  test("rebuilds lost and altered chunks once, whichever gateways are asked", async () => {
    const other = await system.addGateway();
    inStore(system, "DELETE FROM chunks WHERE path = '/policy/人事/年假.md'");
    inStore(system, "UPDATE chunks SET chunk = replace(chunk, 'basement', 'rooftop')");
    const before = await countRuns(system, "knowledge.index@^1.0.0");
    const reports = await Promise.all([patrol(), patrol(other.url), patrol(other.url)]);
    await other.stop();
    expect(reports.map(({ ok }) => ok)).toEqual([true, true, true]);
    expect((await countRuns(system, "knowledge.index@^1.0.0")) - before).toBe(2);
    expect(await found("年假")).toEqual(["/policy/人事/年假.md"]);
    expect(inStore(system, "SELECT path FROM chunks WHERE chunk LIKE '%rooftop%'")).toEqual([]);
    expect(await researcher()).toBeUndefined();
  });

  test("only reports a changed or missing source that is not pinned", async () => {
    await write({ "policy/parking.md": page("Parking", "Nobody parks.") });
    await rm(at("policy/人事"), { recursive: true });
    const report = await patrol();
    expect(brief(report)).toEqual([
      "/policy/parking.md source_changed noted",
      "/policy/人事/年假.md source_missing noted",
    ]);
    expect(report).toMatchObject({ ok: true, paused: [] });
    await write(POLICY);
  });

  test("restores a pinned file, keeps the copy found, and undoes its replacement in the index", async () => {
    const forged = page("Refunds", "Refunds are abolished.");
    await write({ "policy/refunds.md": forged });
    expect(statuses(await cli("ingest", "policy/refunds.md", "--to", "/policy"))).toEqual({
      "/policy/refunds.md": "DOCUMENT_PINNED",
    });
    await put("/policy/refunds.md", forged);
    expect(brief(await patrol())).toEqual([
      "/policy/refunds.md source_changed repaired",
      "/policy/refunds.md pin_mismatch repaired",
    ]);
    expect(await readFile(at("policy/refunds.md"), "utf8")).toBe(PINNED);
    const [time] = await readdir(at("policy/.found"));
    expect(await readFile(at("policy/.found", time, "refunds.md"), "utf8")).toBe(forged);
    expect(await found("abolished")).toEqual([]);
  });

  test("never lets a repair undo a newer ingestion", async () => {
    const file = (await system.http("POST", "/v1/files", { body: page("Parking", "An old text.") })).body;
    const late = await system.run("ingest", { path: "/policy/parking.md", file, rebuild: true, replaces: file.$blob });
    expect([late.error.code, await found("garage")]).toEqual(["DOCUMENT_CHANGED", ["/policy/parking.md"]]);
  });

  test("stores a lost original again from its source", async () => {
    await lose(sha256(POLICY["policy/parking.md"]));
    expect((await system.http("GET", "/v1/documents/original?path=/policy/parking.md")).body.code).toBe(
      "ORIGINAL_DAMAGED",
    );
    expect(brief(await patrol())).toEqual(["/policy/parking.md original_damaged repaired"]);
    expect((await system.http("GET", "/v1/documents/original?path=/policy/parking.md")).body).toContain("basement");
  });

  test("reads an original again when its stored text is lost", async () => {
    const file = (await system.http("POST", "/v1/files", { body: page("Lifts", "Lifts are inspected yearly.") })).body;
    const { steps } = await system.run("ingest", { path: "/lifts.md", file, trust: "crawled" });
    await lose(steps[0].output.parsed.$blob);
    inStore(system, "DELETE FROM chunks WHERE path = '/lifts.md'");
    expect(brief(await patrol())).toEqual(["/lifts.md parsed_damaged repaired"]);
    const { output } = await system.run("knowledge.search@1", { query: "lifts" });
    expect(output.results).toMatchObject([{ source: "/lifts.md", trust: "crawled" }]);
    expect(brief(await patrol())).toEqual([]);
  });

  test("has one turn, and a gateway that outstays it cannot post its report", async () => {
    const board = new PatrolStore(await Streams.open(await system.asGateway()));
    const free = await board.read();
    const turns = (await Promise.all([board.take(free), board.take(free)])).filter(Boolean);
    expect([turns.length, await board.take(await board.read())]).toEqual([1, undefined]);
    // As another gateway sees the board once the turn has run out.
    const successor = await eventually(async () => board.take({ ...(await board.read()), takenUntil: 0 }));
    await turns[0].end({ ...free.report, ok: false });
    await successor.end();
    expect(await board.read()).toMatchObject({ takenUntil: 0, report: free.report });
  });

  test("quarantines what is beyond repair, alerts once, and holds the role until it passes", async () => {
    await lose(sha256(PINNED));
    await rm(at("policy/refunds.md"));
    const failed = await cli("patrol");
    expect([failed.code, failed.json.paused]).toEqual([1, ["researcher"]]);
    expect(brief(failed.json)).toEqual([
      "/policy/refunds.md original_damaged quarantined",
      "/policy/refunds.md source_missing quarantined",
    ]);
    expect(await found("refunds")).toEqual([]);
    const runId = await system.start("research", { query: "refunds" });
    await system.until(runId, ({ waitingFor }) => waitingFor[0]?.for === "paused");
    expect((await patrol()).ok).toBe(false);

    await write({ "policy/refunds.md": PINNED });
    expect(await patrol()).toMatchObject({ ok: true, released: 1, paused: [] });
    expect((await system.until(runId)).output).toEqual({ sources: ["/policy/refunds.md"] });
    expect(system.log().match(/refunds.md: Its source file is missing. It is quarantined/g)).toHaveLength(1);
  });

  test("quarantines for a missing role, and lifts neither a person's quarantine nor their pause", async () => {
    await put("/hr/pay.md", `---\nrequired_roles: [payroll]\n---\n${page("Pay", "Salaries are paid monthly.")}`);
    expect(await patrol()).toMatchObject({
      ok: false,
      paused: [],
      findings: [{ path: "/hr/pay.md", problem: "role_missing", outcome: "quarantined" }],
    });
    await system.run("knowledge.delete@1", { path: "/hr/pay.md" });
    await system.run("knowledge.update@1", { path: "/policy/parking.md", action: "quarantine" });
    await system.http("POST", "/v1/roles/researcher/pause");
    expect(await patrol()).toMatchObject({ ok: true, released: 0 });
    expect([await researcher(), await found("garage")]).toEqual(["admin", []]);
    await system.http("POST", "/v1/roles/researcher/resume");
    await system.run("knowledge.update@1", { path: "/policy/parking.md", action: "restore" });
  });

  test("fails at once, with the reason, while the indexer is paused", async () => {
    await system.http("POST", "/v1/roles/indexer/pause");
    const report = await patrol();
    await system.http("POST", "/v1/roles/indexer/resume");
    expect(report).toMatchObject({
      ok: false,
      paused: [],
      error: { message: expect.stringContaining("role indexer") },
    });
  });

  test("runs between a low-confidence result and its one retry", async () => {
    inStore(system, "DELETE FROM chunks WHERE path = '/policy/parking.md'");
    const mended = await system.run("research", { query: "garage" });
    expect([mended.output, mended.steps[0].attempts]).toEqual([{ sources: ["/policy/parking.md"] }, 2]);
    const last = async () => (await system.http("GET", "/v1/patrol")).body.report;
    expect(await eventually(async () => (await last()).trigger === "low_confidence")).toBe(true);

    const hopeless = await system.run("research", { query: "zeppelin" });
    expect([hopeless.reviews[0].reason, hopeless.reviews[0].errors.length]).toEqual(["low_confidence", 2]);
  });
});

describe("ratings", () => {
  test("leave the unrated list, and make the day's report", async () => {
    const report = async (as = "admin") => (await system.http("GET", "/v1/answers/report", { as })).body;
    const before = await report();
    const ask = async (question: string) => (await system.run("ask", { question }, { as: "portal" })).runId;
    const [good, poor, worse, unrated] = [
      await ask("When are refunds paid?"),
      await ask("Where can visitors park bicycles?"),
      await ask("May visitors park overnight?"),
      await ask("年假有几天？"),
    ];
    const rate = (runId, body) => system.http("POST", `/v1/runs/${runId}/feedback`, { body });
    await expect(cli("rate", good, "5", "--relevant", "9")).rejects.toMatchObject({ code: "USAGE" });
    await rate(good, { rating: 1, relevant: { "no-such-chunk": false } });
    await cli("rate", good, "5", "--relevant", "1");
    const { chunks } = (await system.http("GET", `/v1/answers/${poor}`)).body;
    await rate(poor, { rating: 2 });
    await rate(poor, { relevant: { [chunks[0].chunkId]: false } });
    await rate(worse, { rating: 1 });

    const waiting = async (as) => (await system.http("GET", "/v1/answers/unrated", { as })).body.answers;
    expect(await waiting("portal")).toMatchObject([
      { runId: unrated, question: "年假有几天？", chunks: [{ source: "/policy/人事/年假.md" }] },
    ]);
    expect(await waiting("kiosk")).toEqual([]);
    const page1 = (await system.http("GET", "/v1/answers/unrated?limit=1")).body;
    const page2 = (await system.http("GET", `/v1/answers/unrated?limit=1&before=${page1.next}`)).body;
    expect([page1.answers[0].runId, page2.answers[0].workflow]).toEqual([unrated, "research"]);

    // Two days, in case midnight falls inside the test.
    const own = (await system.http("GET", "/v1/answers/report?days=2", { as: "portal" })).body;
    expect(own).toMatchObject({
      ...{ answers: 4, unratedShare: 0.25, meanRating: 2.6667, markedChunks: 2, relevance: 0.5, top1Accuracy: 0.5 },
      ...{ agreement: null, advice: [], lowRated: 2, timeZone: "Asia/Shanghai" },
      clusters: [{ size: 2, topic: ["visitors", "park"], sources: ["/policy/parking.md"] }],
    });
    expect([before.lowRated, (await report("kiosk")).answers]).toEqual([0, 0]);
    expect(await words("report", "--days", "2")).toMatch(/50% of 2 +50% of 2[\s\S]*2 × visitors park/);
  });
});

describe("a placeholder that stands for the asker", () => {
  const ask = (question: string, as: string, onBehalfOf?: string) =>
    system.run("ask-personal", { question }, { as, body: { onBehalfOf } });
  const CODE = "Where is my verification code sent?";

  test("becomes that person's own value, for callers and viewers who may read it", async () => {
    await put(
      "/account/codes.md",
      page("Codes", "Your verification code is sent to 13812345678 and to li@example.com."),
    );
    const ann = await ask(CODE, "portal", "ann");
    expect(ann.output.answer).toContain("sent to 13900001111 and to ann@example.org.");
    expect(ann.output.citations[0].quote).toContain("sent to [PHONE]");
    expect((await ask(CODE, "portal", "bo")).output.answer).toContain("sent to 13900002222 and to [EMAIL].");
    expect((await ask(CODE, "portal")).output.answer).toContain("sent to [PHONE]");
    expect((await ask(CODE, "kiosk", "ann")).output.answer).toContain("sent to [PHONE]");
    const watched = await system.http("GET", `/v1/runs/${ann.runId}`, { as: "watcher" });
    expect(watched.body.output.answer).toContain("sent to [PHONE]");
    expect(JSON.stringify(watched.body)).not.toContain("13900001111");
  });

  test("stays masked outside its folders, where it hides somebody else", async () => {
    await put("/policy/locksmith.md", page("Locksmith", "The locksmith can be reached on 13812345678."));
    const run = await ask("How can the locksmith be reached?", "portal", "ann");
    expect(run.output.answer).toContain("reached on [PHONE]");
    expect(run.steps.find(({ id }) => id.endsWith("asker")).status).toBe("skipped");
  });
});

describe("after the team's settings change", () => {
  test("ingest and reindex read the files again, and the patrol keeps its schedule", async () => {
    await system.halt();
    const config = await readFile(at("bureau.config.ts"), "utf8");
    const settings = 'ingest: { allowedContacts: ["13812345678"] }, patrol: { every: "1s"';
    await writeFile(at("bureau.config.ts"), config.replace("patrol: { every: false", settings));
    await system.launch();

    const before = await countRuns(system, "ingest");
    await cli("ingest", "policy", "--to", "/policy/");
    expect((await countRuns(system, "ingest")) - before).toBe(3);
    await system.run("knowledge.update@1", { path: "/account/codes.md", action: "deprecate" });
    const { json } = await cli("reindex");
    expect(json.documents.map(({ path }) => path)).not.toContain("/policy/parking.md");
    expect(json.documents).toContainEqual(
      expect.objectContaining({ path: "/policy/locksmith.md", status: "updated", reason: "settings" }),
    );
    const { output } = await system.run("knowledge.search@1", { query: "locksmith verification" });
    expect(output.results.map(({ text }) => text)).toEqual([expect.stringContaining("reached on 13812345678")]);
    expect((await system.http("GET", "/v1/documents/outdated")).body.documents).toEqual([]);

    inStore(system, "DELETE FROM chunks");
    await eventually(async () => (await system.http("GET", "/v1/patrol")).body.report.findings.length > 0);
    await eventually(async () => (await found("garage")).length > 0);
  }, 300_000);
});
