import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { eventually, startSystem, writeFiles } from "../../../support/system.js";

const TEAM = `import { defineSkill, defineTeam, z } from "bureau";
const lookUp = defineSkill({
  name: "desk.look-up", version: "1.0.0", effect: "none", cache: "1h", timeout: "1m", description: "Gives the best passage",
  input: z.object({ query: z.string() }), output: z.object({ source: z.string(), made: z.number() }),
  run: async (input, ctx) => ({ source: (await ctx.call("knowledge.search@1", input)).results[0].source, made: Math.random() }),
});
export default defineTeam({
  name: "keeping",
  skills: [lookUp],
  roles: {
    desk: { serves: ["desk.look-up@1"], calls: ["knowledge.search@1"], knowledge: { read: ["/"] } },
    staff: { calls: ["ask", "helpdesk"], knowledge: { read: ["/office/"] } },
    keeper: { calls: ["ask", "ingest", "knowledge.delete@1"], sees: ["staff"], knowledge: { read: ["/"], write: ["/office/"] } },
    uploader: { calls: ["upload"], knowledge: { read: ["/office/"], write: ["/office/"] } },
  },
  clients: { ann: { role: "staff" }, bob: { role: "staff" }, kim: { role: "keeper" }, una: { role: "uploader" } },
  workflows: { helpdesk: { steps: { first: { workflow: "ask", input: { question: "\${input.text}" } } }, output: { done: true } } },
});`;

const rules = (hour, extra = "") =>
  `# Office Rules\n\nIssued: 1 January 2025\n\n## Section 1\n\nThe canteen opens at ${hour}.\n\n## Section 2\n\nLockers stand in the basement.\n${extra}`;
const FILES = {
  "bureau.config.ts": TEAM,
  "office/rules.md": rules("11:30"),
  "board/pay.md": "# Pay\n\nThe chair draws a retainer of nine thousand.",
};

function helpersFor(system) {
  return {
    ask: async (question, as = "ann", labels = {}) =>
      (await system.run("ask", { question }, { as, body: { labels } })).output,
    answers: async (...args) => (await system.cli("answers", ...args)).json,
    ingest: async (folder) =>
      expect((await system.cli("ingest", folder, "--to", `/${folder}/`, "--prune")).code).toBe(0),
  };
}

describe("on keywords", () => {
  let system, ask, answers, ingest;
  beforeAll(async () => {
    system = await startSystem({ files: FILES });
    ({ ask, answers, ingest } = helpersFor(system));
    for (const folder of ["office", "board"]) await ingest(folder);
  });
  afterAll(() => system?.stop());

  const flagsOf = async (path) => (await answers("pinned")).pinnedAnswers.find((each) => each.path === path).flags;
  const save = (text) => writeFiles(system.dir, { "office/rules.md": text }).then(() => ingest("office"));

  test("counts declines from ask, chat, workflows and parts, as far as the caller sees them", async () => {
    await ask("Where can I park my bike?");
    await ask("where can I park my bike", "bob", { customer: "c7" });
    await system.http("POST", "/v1/chat", { as: "ann", body: { message: "Where do I park a bicycle?" } });
    await system.run("helpdesk", { text: "Where is bike parking?" }, { as: "ann" });
    await ask("When does the canteen open? Is there a sauna?");
    await ask("Who audits the merger?", "admin");
    const counts = async (as) => (await answers("declined", "--as", as)).groups.map(({ count }) => count);
    expect([await counts("admin"), await counts("kim"), await counts("bob")]).toEqual([[4, 1, 1], [4, 1], [1]]);
    expect((await system.cli("report", "--days", "2", "--as", "kim")).json.declined).toMatchObject({
      total: 5,
      groups: [{ reasons: { no_match: 4 }, pinnedAnswer: null }, { question: "Is there a sauna?" }],
    });
    expect((await answers("declined", "--day", "2020-01-01")).total).toBe(0);
    await system.http("POST", "/v1/audit/erase", { body: { label: ["customer=c7"] } });
    expect(await counts("kim")).toEqual([3, 1]);
  });

  test("pins with the grants of ingesting, and replaces, edits and removes", async () => {
    const pin = (answer, ...more) =>
      answers("pin", "Where can I park my bike?", "--answer", answer, "--to", "/office/", ...more);
    for (const more of [
      ["--as", "ann"],
      ["--as", "una"],
      ["--as", "kim", "--to", "/board/"],
    ])
      expect((await pin("Anywhere.", ...more)).error.code).toBe("PERMISSION_DENIED");
    expect((await pin("Never.", "--first-day", "2030-02-01", "--last-day", "2030-01-01")).error.code).toBe(
      "INVALID_INPUT",
    );
    const { path } = await pin("By the gate.");
    expect(await pin("In the shed.", "--as", "kim")).toMatchObject({ path, author: "kim", isGiven: true });
    await ingest("office");
    expect((await system.cli("reindex", "--all")).code).toBe(0);
    expect(await ask("where do I park a bicycle")).toMatchObject({
      answer: "In the shed. [1]",
      pinnedAnswers: [{ author: "kim" }],
    });
    expect((await answers("declined")).groups[0].pinnedAnswer).toBe(path);
    await answers("edit", path, "--wording", "Any racks for cyclists?");
    expect((await ask("any racks for cyclists")).answer).toBe("In the shed. [1]");
    await answers("unpin", "Where can I park my bike?", "--as", "kim");
    expect((await ask("Where can I park my bike?")).found).toBe(false);
  });

  test("beats a cached answer, and leaves none behind", async () => {
    const query = "Where do the lockers stand?";
    const lookUp = async () => (await system.run("desk.look-up", { query })).output;
    const before = await lookUp();
    expect([before.source, await lookUp()]).toEqual(["/office/rules.md", before]);
    const { path } = await answers("pin", query, "--answer", "By the lifts.", "--to", "/office/");
    expect((await lookUp()).source).toBe(path);
    await answers("unpin", path);
    expect((await lookUp()).source).toBe("/office/rules.md");
  });

  test("lists as answered what ask answers, to those who get it, and an erasure reaches the run that matched it", async () => {
    await ask("Can I borrow an umbrela?", "ann", { customer: "c8" });
    const { path } = await answers("pin", "Can I borrow an umbrella?", "--answer", "Yes.", "--to", "/board/");
    await answers("pin", "Is there a pool?", "--answer", "No.", "--to", "/office/");
    const listed = async (as) =>
      (await answers("declined", "--as", as)).groups.find(({ question }) => question.includes("umbrela")).pinnedAnswer;
    expect([await listed("admin"), await listed("ann")]).toEqual([path, null]);
    const matchings = async () => {
      const { runs } = (await system.http("GET", "/v1/runs?limit=200")).body;
      const own = runs.filter(({ workflow }) => workflow.startsWith("knowledge.match"));
      return JSON.stringify(
        await Promise.all(own.map(async ({ runId }) => (await system.http("GET", `/v1/runs/${runId}`)).body)),
      );
    };
    expect(await matchings()).toContain("umbrela");
    await system.http("POST", "/v1/audit/erase", { body: { label: ["customer=c8"] } });
    expect(await matchings()).not.toContain("umbrela");
    for (const name of [path, "Is there a pool?"]) await answers("unpin", name);
  });

  test("a picked passage is shown only as its own document may be, and goes with it", async () => {
    const question = "What does the top person earn?";
    const { path } = await answers(
      "pin",
      question,
      "--from",
      "/board/pay.md",
      "--quote",
      "a retainer",
      "--to",
      "/office/",
    );
    expect((await ask(question, "kim")).citations).toMatchObject([{ source: "/board/pay.md" }]);
    const seen = [await system.run("ask", { question }, { as: "ann" }), await answers("pinned", "--as", "una")];
    expect(JSON.stringify(seen)).not.toMatch(/retainer|board/);
    expect((await system.cli("documents", "erase", "/board/pay.md")).code).toBe(0);
    expect((await ask(question, "kim")).found).toBe(false);
    expect(await flagsOf(path)).toEqual([{ path: "/board/pay.md", reason: "deleted" }]);
    expect((await answers("confirm", path)).error.code).toBe("PASSAGE_NOT_FOUND");
  });

  test("flags an answer when what it rests on changes, until it is confirmed", async () => {
    const source = "/office/rules.md";
    const written = await answers(
      "pin",
      "Can I eat early?",
      "--answer",
      "No.",
      "--rests-on",
      source,
      "--to",
      "/office/",
    );
    const picked = await answers(
      "pin",
      "Where do coats go?",
      "--from",
      source,
      "--quote",
      "Lockers stand",
      "--to",
      "/office/",
    );
    await save(rules("12:00"));
    expect([await flagsOf(written.path), await flagsOf(picked.path)]).toEqual([
      [{ path: source, reason: "changed" }],
      [],
    ]);
    await eventually(() => system.log().includes(`${written.path} rests on ${source}, which has changed`));
    expect(await answers("confirm", written.path, "--as", "kim")).toMatchObject({
      flags: [],
      author: "admin",
      confirmedBy: "kim",
    });

    const notice = `# Notice of amendment\n\nIssued: 1 March 2025\n\nSection 2 of the Office Rules is amended to read: "Lockers stand in the attic."`;
    await writeFiles(system.dir, { "office/notice.md": notice });
    await ingest("office");
    expect(await flagsOf(picked.path)).toEqual([{ path: source, reason: "amended" }]);
    expect((await ask("Where do coats go?")).citations.map(({ role }) => role)).toEqual(["amendment", "amended"]);
    await rm(join(system.dir, "office/notice.md"));
    await save(rules("12:00").replace("basement", "yard"));
    expect(await flagsOf(picked.path)).toEqual([{ path: source, reason: "changed" }]);
    expect((await ask("Where do coats go?")).pinnedAnswers).toBeUndefined();

    await system.cli("documents", "correct", source, "--last-valid-day", "2025-02-01");
    expect(await flagsOf(written.path)).toEqual([{ path: source, reason: "expired" }]);
    await system.cli("documents", "deprecate", source);
    expect(await flagsOf(written.path)).toEqual([{ path: source, reason: "deprecated" }]);
  });

  test("its golden case passes with it, and fails without", async () => {
    const { goldenFile } = await answers(
      "pin",
      "Is there a sauna?",
      "--answer",
      "Not yet.",
      "--to",
      "/office/",
      "--golden",
    );
    expect((await system.cli("eval", "--keywords-only")).json).toMatchObject({ passed: 1, failed: 0 });
    await writeFile(goldenFile, stringify({ ...parse(await readFile(goldenFile, "utf8")), pinnedAnswers: [] }));
    expect((await system.cli("eval", "--keywords-only")).json).toMatchObject({ passed: 0, failed: 1 });
  });
});

test("with models, groups by meaning across languages, and an erasure reaches the run that embedded a question", async ({
  onTestFinished,
}) => {
  const system = await startSystem({ files: FILES, models: true });
  onTestFinished(() => system.stop());
  const { ask, answers, ingest } = helpersFor(system);
  await ingest("office");
  await ask("Is smoking allowed on the balcony?", "ann", { customer: "c7" });
  await ask("阳台上可以抽烟吗？");
  await ask("How do I renew my passport?");
  const report = await answers("declined");
  expect([report.groupedBy, ...report.groups.map(({ count }) => count)]).toEqual(["meaning", 2, 1]);
  const embeddings = async () =>
    (await system.http("GET", "/v1/runs")).body.runs.filter(({ workflow }) => workflow.startsWith("knowledge.embed"));
  expect(await embeddings()).toHaveLength(1);
  await system.http("POST", "/v1/audit/erase", { body: { label: ["customer=c7"] } });
  expect(await embeddings()).toEqual([]);
  expect(JSON.stringify(await answers("declined"))).not.toContain("smoking");
});
