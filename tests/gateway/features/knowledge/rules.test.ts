import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { sha256 } from "../../../../contracts/values/json.js";
import { AskedQuestions } from "../../../../gateway/features/knowledge/questions/asked-questions.js";
import { qualityReport } from "../../../../gateway/features/knowledge/questions/quality-report.js";
import { Ratings, ratingNoteOf, ratingWrite } from "../../../../gateway/projections/ratings.js";
import { ReadModel } from "../../../../gateway/projections/read-model.js";
import { findSourceFiles } from "../../../../ingest/source-files.js";
import { clusterQuestions, profileOf } from "../../../../knowledge/health/clusters.js";
import { diagnose } from "../../../../knowledge/health/diagnosis.js";
import { cutAtPlaceholders } from "../../../../knowledge/health/placeholders.js";
import { adviceOn, NO_COUNTS } from "../../../../knowledge/health/quality.js";
import { restoreFile, SourceFolders } from "../../../../knowledge/health/source-folders.js";
import { synonymsOf } from "../../../../knowledge/terms/synonyms.js";
import { bureau, writeFiles } from "../../../support/system.js";

const dir = await mkdtemp(join(tmpdir(), "bureau-curation-"));
afterAll(() => rm(dir, { recursive: true, force: true }));

describe("a diagnosis", () => {
  const entry = { original: { $blob: "a" }, source: "host:/docs/a.md" };
  const holding = (hash) => ({ state: "present", sha256: hash });
  const missing = { state: "missing" };
  test.each([
    ["all is well", { source: holding("a") }, []],
    ["an upload under a registered folder", { entry: { original: entry.original }, source: missing }, []],
    ["an unreadable source", { source: { state: "unreadable", cause: "EACCES" } }, ["source_unreadable note"]],
    ["a lost original, and no source", { isStored: false }, ["original_damaged none"]],
    [
      "a lost original, and a changed source",
      { isStored: false, source: holding("b") },
      ["original_damaged none", "source_changed note"],
    ],
    ["lost text and chunks", { isParsedStored: false, isIndexed: false }, ["parsed_damaged read-again"]],
    ["a missing pinned file", { pin: "a", source: missing }, ["source_missing restore-source"]],
    ["a new pin whose file is there", { pin: "b", isStored: false, source: holding("b") }, ["pin_mismatch read-again"]],
    ["a new pin whose file is nowhere", { pin: "b", isStored: false }, ["pin_mismatch none"]],
    [
      "a pin that was never ingested",
      { entry: undefined, pin: "a", isStored: false, source: holding("a") },
      ["pin_not_ingested note"],
    ],
  ])("of %s", (_name, seen, expected) => {
    const sound = { path: "/a.md", entry, isStored: true, isParsedStored: true, isIndexed: true, missingRoles: [] };
    expect(diagnose({ ...sound, ...seen }).map(({ problem, remedy }) => `${problem} ${remedy}`)).toEqual(expected);
  });
});

describe("source files", () => {
  test("the patrol finds each under the path that ingestion gave it", async () => {
    const names = [
      "cafe\u0301/re\u0301sume\u0301.md",
      "简历/李_13812345678.md",
      "简历/李_13912345678.md",
      "t20230512_1234567.html",
    ];
    await writeFiles(join(dir, "docs"), Object.fromEntries(names.map((name) => [name, name])));
    const found = await findSourceFiles([join(dir, "docs")], "/hr/");
    expect(found.map(({ path }) => path)).toEqual(
      expect.arrayContaining(["/hr/café/résumé.md", "/hr/t20230512_1234567.html"]),
    );
    expect(found.map(({ path, source }) => path + source).join()).not.toMatch(/13[89]12345678/);
    const folders = new SourceFolders({ "/": "elsewhere", "/hr": "docs" }, dir, new Map());
    const states = await Promise.all(found.map(({ path }) => folders.stateOf(path)));
    expect(states.map((state) => state.sha256).sort()).toEqual(names.map((name) => sha256(name)).sort());
  });

  test("a registered file covers its own path, and no other", async () => {
    await writeFiles(dir, { "one/terms.md": "terms" });
    const folders = new SourceFolders({ "/a/": "one/terms.md", "/b/renamed.md": "one/terms.md" }, dir, new Map());
    const states = await Promise.all(
      ["/a/terms.md", "/b/renamed.md", "/a/other.md"].map((path) => folders.stateOf(path)),
    );
    expect(states.map((state) => state?.state)).toEqual(["present", "present", undefined]);
  });

  test("a name that cannot be a path fails alone, and says why", async () => {
    await writeFiles(dir, { "odd/good.md": "x", "odd/line\nbreak.md": "x" });
    const found = await findSourceFiles([join(dir, "odd")], "/");
    expect(found.map(({ error }) => error?.message)).toEqual([undefined, expect.stringContaining("control character")]);
  });

  test("restoring remakes a lost folder, and keeps a folder that took the file's place", async () => {
    const file = join(dir, "lost/deep/rule.md");
    expect(await restoreFile({ file, state: "missing" }, Buffer.from("rule"))).toBeUndefined();
    await rm(file);
    await writeFiles(file, { "inner.txt": "precious" });
    const kept = await restoreFile({ file, state: "unreadable", cause: "not a file" }, Buffer.from("rule"));
    expect(await readFile(file, "utf8")).toBe("rule");
    expect(await readFile(join(dir, "lost/deep", kept, "rule.md/inner.txt"), "utf8")).toBe("precious");
    expect((await readdir(join(dir, "lost/deep"))).sort()).toEqual([".found", "rule.md"]);
  });
});

describe("the report", () => {
  const days = (...agreed: number[]) => agreed.map((count) => ({ ...NO_COUNTS, compared: 40, agreed: count }));

  test("advises on BM25 only when agreement is steady at 75%", () => {
    expect(adviceOn([...days(0), NO_COUNTS, ...days(30, 30, 40, 31, 35), NO_COUNTS])).toEqual([
      expect.stringContaining("BM25 may be switched off"),
    ]);
    expect(adviceOn(days(40, 40, 40, 29, 40, 40, 40))).toEqual([]);
    expect(adviceOn(days(40, 40, 40, 40))).toEqual([]);
    expect(adviceOn(Array(7).fill({ ...NO_COUNTS, compared: 3, agreed: 3 }))).toEqual([]);
  });

  test("counts agreement by the team's own days, through an index on time", async () => {
    const index = new ReadModel(dir, { origin: "test" });
    const searches = [
      ["2025-06-29T15:59:59Z", { bm25: "a", dense: "a" }],
      ["2025-06-29T16:00:00Z", { bm25: "a", dense: "a" }],
      ["2025-06-30T03:00:00Z", { bm25: "a", dense: "b" }],
      ["2025-06-30T04:00:00Z", { bm25: "a", dense: null }],
      ["2025-06-30T16:00:00Z", { bm25: "a", dense: "a" }],
    ];
    for (const [seq, [time, firstHits]] of searches.entries()) {
      const step = {
        target: "knowledge.search@1.0.0",
        status: "succeeded",
        origin: "root",
        answer: { output: { firstHits } },
      };
      const run = { id: `run${seq}`, steps: new Map([["$", step]]), end: { at: Date.parse(time) } };
      index.write(
        ["INSERT INTO runs (seq, id) VALUES (?, ?)", [seq, run.id]],
        ratingWrite(run.id, seq, ratingNoteOf(run, { type: "run.succeeded" })),
      );
    }
    const plans: string[] = [];
    const select = (sql, values) => {
      plans.push(...index.select(`EXPLAIN QUERY PLAN ${sql}`, values).map(({ detail }) => detail));
      return index.select(sql, values);
    };
    const parts = {
      ratings: new Ratings({ select }),
      questions: new AskedQuestions({ hasEncoder: () => false }),
      control: { team: { manifest: { settings: { timeZone: "Asia/Shanghai" } } } },
    };
    const caller = { name: "auditor", role: "auditor", grants: { may: ["audit"], sees: [], knowledge: { read: [] } } };
    const report = await qualityReport(parts, { caller }, { day: "2025-06-30", days: 1 });
    index.close();
    expect(report).toMatchObject({ hybridSearches: 2, agreement: 0.5, answers: 0, unratedShare: null });
    expect(report.days.map(({ hybridSearches }) => hybridSearches)).toEqual([0, 0, 0, 0, 0, 1, 2]);
    expect(plans.join()).toContain("retrievals_by_time");
    expect(plans.filter((plan) => /SCAN (retrievals|runs|ratings|declines)/.test(plan))).toEqual([]);
  });

  test("groups low-rated questions by topic, in Chinese and English", async () => {
    const topics = [
      ["年假可以跨年使用吗？", "试用期员工有年假吗", "年假有几天", "离职时年假怎么折算？"],
      ["How do I reset my password?", "Password reset link expired", "forgot my PASSWORD"],
      ["发票丢了怎么报销", "报销需要哪些发票？"],
      ["Is there a bicycle shed?"],
    ];
    const mixed = [0, 1, 2, 3].flatMap((at) => topics.flatMap((questions) => questions[at] ?? []));
    const members = mixed.map((question) => ({ question, profile: profileOf(question, synonymsOf()) }));
    const clusters = await clusterQuestions(members, "topic");
    expect(clusters.map(({ members }) => members.map(({ question }) => question))).toEqual(topics);
    expect(clusters.map(({ topic }) => topic[0]).slice(0, 2)).toEqual(["年假", "password"]);
  });
});

describe("an asker's placeholder", () => {
  const mine = { source: "/account/a.md", quote: "We text [PHONE]." };
  const theirs = { source: "/accounting/b.md", quote: "Ring [PHONE]." };
  const filled = (answer, citations) =>
    cutAtPlaceholders({ answer, citations }, { "[PHONE]": ["/account"] })
      .map(({ text, isAsker }) => (isAsker ? "MINE" : text))
      .join("");

  test("is told from the same one in another folder's quotation", () => {
    expect(filled("Ring [PHONE]. [1]\n\nWe text [PHONE]. [2]", [theirs, mine])).toBe(
      "Ring [PHONE]. [1]\n\nWe text MINE. [2]",
    );
  });

  test("in a model's prose, counts only when no other source has it", () => {
    expect(filled("A text goes to [PHONE] [1].", [mine])).toBe("A text goes to MINE [1].");
    expect(filled("A text goes to [PHONE] [1].", [mine, theirs])).toBe("A text goes to [PHONE] [1].");
    expect(filled("Try [PHONE].", [])).toBe("Try [PHONE].");
  });
});

test("eval retrieval measures the first queries of a set, and a prefix's gain", async () => {
  const lines = (...texts: string[]) => texts.map((text, at) => JSON.stringify({ _id: `${at}`, text })).join("\n");
  await writeFiles(join(dir, "set"), {
    "corpus.jsonl": lines("gold members ship free", "members ship", "lockers are emptied weekly"),
    "queries.jsonl": lines("members ship", "lockers", "never asked"),
  });
  await writeFile(join(dir, "set/qrels.tsv"), "query-id\tcorpus-id\tscore\n0\t0\t1\n1\t2\t1\n2\t1\t1\n");
  const args = ["eval", "retrieval", "set", "--limit", "2", "--keywords-only", "--prefix", "[GOLD]", "--json"];
  const { json } = await bureau(args, { cwd: dir, env: { BUREAU_CACHE_DIR: join(dir, "cache") } });
  expect(json).toMatchObject({ queries: 2, stages: { dense: null, bm25: { top1: 0.5 }, final: { top1: 0.5 } } });
  expect(json.prefix.gain).toBe(Number((json.prefix.stages.final.ndcg10 - json.stages.final.ndcg10).toFixed(4)));
  expect(json.prefix.stages.final.ndcg10).not.toBe(json.stages.final.ndcg10);
});
