import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bureau, eventually, startSystem, writeFiles } from "../support/system.js";
import { page, startSite } from "../support/web-site.js";

const TOKEN = "help-token-3f9a7c";
const RULES = ["parking", "canteen", "laptops", "badges", "lockers", "printing"];

let system;
let site;
let other;

function config() {
  return `import { defineSource } from "bureau";
export default {
  name: "office",
  roles: { staff: { calls: ["ask"], knowledge: { read: ["/help/"] } }, auditor: { may: ["audit", "review"] } },
  clients: { staff: { role: "staff" } },
  sources: {
    share: { folder: "./documents", to: "/hr/", every: false },
    help: { web: "${site.url}/sitemap.xml", to: "/help/", tokenEnv: "HELP_TOKEN", every: "1s" },
    own: defineSource({
      to: "/own/", every: false, network: ["${site.url}"],
      async *list(ctx) {
        const tried = await fetch("${other.url}/").then(() => "reached", (error) => error.cause.code);
        yield { name: "env.md", leftOut: \`\${process.env.HELP_TOKEN} \${tried}\` };
        yield { name: "note.md", version: "1", read: () => "# Note\\n\\nThe roof terrace closes at dusk." };
      },
    }),
  },
};`;
}

const ask = async (question, as = "admin") => (await system.run("ask", { question }, { as })).output;
const paths = async (folder) =>
  (await system.run("knowledge.list", { folder })).output.documents.map(({ source }) => source);
const sync = async (...args) => {
  const { code, json } = await system.cli("sync", ...args);
  return { code, ...json.sources[0] };
};
const reviews = async () => (await system.http("GET", "/v1/reviews")).body.reviews;

beforeAll(async () => {
  other = await startSite({ "/": "elsewhere" });
  site = await startSite({
    "/refunds": page("Refunds", "A refund is paid within 14 days of the return."),
    "/shipping": page("Shipping", "Parcels leave the warehouse every Tuesday."),
  });
  site.pages.set("/sitemap.xml", site.sitemap({ "/refunds": "", "/shipping": "" }));
  const rules = RULES.map((rule) => [`documents/rules/${rule}.md`, `# ${rule}\n\nThe ${rule} desk opens at nine.`]);
  const files = {
    "bureau.config.ts": config(),
    "documents/leave.md": "# Leave\n\nAnnual leave is 20 days a year.",
    "documents/setup.exe": "MZ",
    ...Object.fromEntries(rules),
  };
  system = await startSystem({ files, env: { HELP_TOKEN: TOKEN } });
});

afterAll(() => Promise.all([system?.stop(), site?.stop(), other?.stop()]));

test("a page that is edited, and then deleted, changes the answer with no command", async () => {
  const question = "Within how many days is a refund paid?";
  const answer = (test) => eventually(async () => [await ask(question, "staff")].find((each) => each && test(each)));
  const first = await answer(({ found }) => found);
  expect(first.answer).toContain("14 days");
  expect(first.citations[0]).toMatchObject({ source: "/help/refunds.html", address: `${site.url}/refunds` });
  expect((await system.run("knowledge.get", { path: "/help/refunds.html" })).output.document.trust).toBe("crawled");

  site.pages.set("/refunds", page("Refunds", "A refund is paid within 30 days of the return."));
  await answer(({ answer: text }) => text.includes("30 days"));
  site.pages.delete("/refunds");
  await answer(({ found }) => !found);
  expect(await paths("/help/")).toEqual(["/help/shipping.html"]);
});

test("a new entry in a site's menu makes no new version of its pages", async () => {
  const versionOf = async () =>
    (await system.run("knowledge.get", { path: "/help/shipping.html" })).output.document.version;
  const before = await versionOf();
  site.pages.set("/shipping", site.pages.get("/shipping").replace("<nav>", '<nav>\n<a href="/new">New</a>\n'));
  await sync("help");
  expect([typeof before, await versionOf()]).toEqual(["string", before]);
});

test("the golden set is played on what the sources hold", async () => {
  const expected = { output: { answer: { $contains: "20 days" } } };
  const cases = [
    { name: "leave", run: "ask", input: { question: "How many days of annual leave?" }, expect: expected },
  ];
  await writeFiles(system.dir, { "golden/leave.yaml": JSON.stringify({ now: "2025-03-03", cases }) });
  const { json } = await bureau(["eval", "--keywords-only", "--json"], { cwd: system.dir, env: { HELP_TOKEN: TOKEN } });
  expect(json).toMatchObject({ passed: 1, failed: 0 });
});

test("only a source's own role has its secret, and it reaches only its address", async () => {
  expect(site.requests.every(({ headers }) => headers.authorization === `Bearer ${TOKEN}`)).toBe(true);
  const { code, leftOut, counts } = await sync("own");
  expect([code, counts.added, leftOut[0].reason]).toEqual([0, 1, "undefined NETWORK_DENIED"]);
  expect(other.requests).toEqual([]);
  expect(system.log()).not.toContain(TOKEN);
  expect((await ask("When does the roof terrace close?")).answer).toContain("dusk");
});

test("a folder is synced on demand, and only what changed is read again", async () => {
  expect(await sync("share")).toMatchObject({
    code: 0,
    counts: { added: 7, leftOut: 1 },
    leftOut: [{ path: "/hr/setup.exe", reason: "not a supported format" }],
  });
  await writeFile(join(system.dir, "documents/leave.md"), "# Leave\n\nAnnual leave is 25 days a year.");
  await rm(join(system.dir, "documents/rules/printing.md"));
  const { counts, runId } = await sync("share");
  expect(counts).toMatchObject({ added: 0, updated: 1, unchanged: 5, deleted: 1 });
  const { steps } = (await system.http("GET", `/v1/runs/${runId}`)).body;
  expect(steps.filter(({ target }) => target?.startsWith("document.parse"))).toHaveLength(1);
  expect((await ask("How many days of annual leave?")).answer).toContain("25 days");
});

test("a missing folder fails, and an empty one deletes nothing until a person agrees", async () => {
  const [documents, aside] = ["documents", "aside"].map((name) => join(system.dir, name));
  const before = await paths("/hr/");
  await rename(documents, aside);
  expect(await sync("share")).toMatchObject({ code: 1, error: { code: "FILE_NOT_FOUND" }, counts: { deleted: 0 } });
  expect(await reviews()).toEqual([]);

  await mkdir(documents);
  const held = await sync("share");
  expect(held).toMatchObject({ code: 1, held: { count: 6, of: 6 } });
  expect((await sync("share")).reviewId).toBe(held.reviewId);
  expect((await system.http("GET", "/v1/reviews", { as: "reviewer" })).body.reviews).toEqual([]);
  expect(await paths("/hr/")).toEqual(before);

  // The share comes back, and the question is withdrawn.
  await rm(documents, { recursive: true });
  await rename(aside, documents);
  expect(await sync("share")).toMatchObject({ code: 0, counts: { unchanged: 6 } });
  expect(await reviews()).toEqual([]);

  await rename(join(documents, "rules"), aside);
  const short = await sync("share");
  expect(short.held).toMatchObject({ count: 5, of: 6 });
  const { stdout } = await bureau(["sources"], { cwd: system.dir });
  expect(stdout).toContain(`bureau reviews approve ${short.reviewId}`);
  await system.cli("reviews", "approve", short.reviewId);
  await eventually(async () => (await paths("/hr/")).length === 1);
  await eventually(
    async () => (await system.cli("sources")).json.sources.find(({ name }) => name === "share").last.report.ok,
  );
  await rename(aside, join(documents, "rules"));
  expect((await sync("share")).counts.added).toBe(5);
});

test("a refusal stands, and is not asked again", async () => {
  const [rules, aside] = ["documents/rules", "aside"].map((name) => join(system.dir, name));
  await rename(rules, aside);
  await system.cli("reviews", "reject", (await sync("share")).reviewId);
  const again = await sync("share");
  expect([again.held.count, again.reviewId, await reviews()]).toEqual([5, undefined, []]);
  await rename(aside, rules);
});

test("what people did to a document stands: a sync neither revives an erased one, nor deletes an upload", async () => {
  await writeFiles(system.dir, { "mine.md": "# Mine\n\nThe archive opens on Fridays." });
  await system.cli("ingest", "mine.md", "--to", "/hr/");
  await system.cli("documents", "deprecate", "/hr/rules/badges.md");
  expect((await system.cli("documents", "erase", "/hr/rules/lockers.md")).json).toMatchObject({ ok: true });
  await writeFiles(system.dir, { "documents/rules/badges.md": "# badges\n\nBadges are blue." });
  const { code, leftOut } = await sync("share", "--full");
  expect([code, (await system.cli("patrol")).json.findings]).toEqual([0, []]);
  expect(leftOut).toContainEqual({ path: "/hr/rules/lockers.md", reason: expect.stringContaining("erased") });
  expect(await paths("/hr/")).toEqual(
    ["leave", "mine", "rules/canteen", "rules/laptops", "rules/parking"].map((name) => `/hr/${name}.md`),
  );
});

test("a new version that ends a correction raises an alert", async () => {
  await system.cli("documents", "correct", "/hr/rules/canteen.md", "--last-valid-day", "2099-01-01");
  await writeFiles(system.dir, { "documents/rules/canteen.md": "# canteen\n\nThe canteen desk opens at ten." });
  expect(system.log()).not.toContain("correction_dropped");
  await sync("share");
  await eventually(() => system.log().includes("A new version of /hr/rules/canteen.md has ended a correction"));
});

test("erasure reaches a file that was fetched and could not be read", async () => {
  await writeFiles(system.dir, { "documents/broken.pdf": "no PDF" });
  const { runId } = await sync("share");
  await rm(join(system.dir, "documents/broken.pdf"));
  await system.cli("documents", "erase", "/hr/broken.pdf");
  expect((await system.http("GET", `/v1/runs/${runId}`)).body.code).toBe("RUN_REMOVED");
});

test("a sync that loses its worker ends whole, over several runs", async () => {
  const many = Array.from({ length: 560 }, (_, n) => [`documents/many/${n}.txt`, `Room ${n} has ${n + 2} desks.`]);
  await writeFiles(system.dir, Object.fromEntries(many));
  const syncing = sync("share");
  await eventually(async () => (await paths("/hr/many/")).length > 5);
  await system.kill("worker-source-share");
  const { code, runId } = await syncing;
  expect([code, (await paths("/hr/many/")).length]).toEqual([0, 560]);
  expect((await system.http("GET", `/v1/runs/${runId}`)).body.client).toBe("bureau:sync");
}, 240_000);

test("a source is only for its keepers, and its record replays", async () => {
  expect((await system.http("GET", "/v1/sources", { as: "staff" })).body).toEqual({ sources: [], strays: [] });
  expect((await system.http("POST", "/v1/sources/help/sync", { as: "staff", body: {} })).body.code).toBe(
    "SOURCE_NOT_FOUND",
  );
  expect((await system.cli("sync", "nowhere")).json.error.message).toContain("help, own, share");
  for (const workflow of ["sync-share", "sync-share-deletions", "sync-help"]) {
    const [{ runId }] = (await system.http("GET", `/v1/runs?workflow=${workflow}&status=succeeded`)).body.runs;
    expect((await system.cli("audit", "replay", runId)).json).toMatchObject({ ok: true, divergences: [] });
  }
}, 120_000);

test("documents that no source follows any more are named", async () => {
  await system.reloadAfter(() => writeFile(join(system.dir, "bureau.config.ts"), config().replace("own: ", "mine: ")));
  expect((await system.cli("sources")).json.strays).toEqual([{ source: "own", folder: "/own/", documents: 1 }]);
  expect((await sync("mine")).code).toBe(0);
  expect((await system.cli("sources")).json.strays).toEqual([]);
});
