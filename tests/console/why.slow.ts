import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { eventually, startSystem, writeFiles } from "../support/system.js";

function configWith(synonyms) {
  return `import { defineSkill, defineTeam, z } from "bureau";
const lookUp = defineSkill({
  name: "look.up", version: "1.0.0", description: "Searches", effect: "none", cache: "1h", knowledge: { read: [] },
  input: z.object({ query: z.string() }), output: z.array(z.string()),
  run: async ({ query }, ctx) => (await ctx.knowledge.search(query)).results.map(({ source }) => source),
});
export default defineTeam({
  name: "desk",
  skills: [lookUp],
  knowledge: {
    synonyms: ${synonyms},
  },
  roles: {
    staff: { calls: ["ask"], knowledge: { read: ["/hr/"] } },
    finder: { serves: ["look.up@1"], calls: ["knowledge.search@1"], knowledge: { read: ["/"] } },
  },
  clients: { staff: { role: "staff" } },
});`;
}

const QUESTION = "How much PTO do I get?";

describe("asking why, and adding the synonym that it calls for", () => {
  let system;
  beforeAll(async () => {
    system = await startSystem({
      files: {
        "bureau.config.ts": configWith("undefined"),
        "documents/hr/leave.md": "# Time away\n\nEmployees get 25 days of annual leave.\n\nParking is free.",
        "documents/board/pay.md": "# Directors\n\nDirectors get a company car.",
      },
    });
    expect((await system.cli("ingest", "documents", "--to", "/")).code).toBe(0);
  });
  afterAll(() => system?.stop());

  test("a past run is explained within its asker's scope, and the explanation is no answer", async () => {
    const { runId } = await system.run("ask", { question: "Do directors get a car?" }, { as: "staff" });
    const fateOf = async (...args) =>
      (await system.cli("answers", "why", ...args, "--expect", "/board/pay.md")).json.output.expected.fate;
    expect(await fateOf("--run", runId)).toBe("not_ingested");
    expect(await fateOf("Do directors get a car?")).toBe("quoted");
    expect((await system.http("GET", "/v1/answers/report")).body.answers).toBe(1);
    expect(
      (await system.http("POST", "/v1/runs", { as: "staff", body: { workflow: "why", input: { question: "?" } } }))
        .status,
    ).toBe(403);
  });

  test.skipIf(!CHROMIUM)("the console says why (skipped where Chromium is not on PATH)", async () => {
    const browser = await launchBrowser();
    try {
      const page = await browser.newPage({ locale: "en-GB", viewport: { width: 375, height: 800 } });
      page.setDefaultTimeout(60_000);
      await page.goto(`${system.dev().url}/ask#token=${system.dev().clients.admin.token}`);
      await page.getByLabel("Message").fill(QUESTION);
      await page.keyboard.press("Enter");
      await page.getByRole("link", { name: "Why this answer?" }).click();
      await page.getByLabel("Words of the expected passage").fill("25 days");
      await page.keyboard.press("Enter");
      await page.getByText(/lacks the question's "pto"/).waitFor();
      await page.getByRole("button", { name: "中文" }).click();
      await page.getByText(/没有问题中的“pto”/).waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
      await page.goto(`${system.dev().url}/ratings`);
      await page.getByRole("link", { name: "为什么这样回答？" }).first().click();
      await page.getByText("现在的回答").waitFor();
      expect(await page.getByLabel("问题", { exact: true }).inputValue()).toBe(QUESTION);
    } finally {
      await browser.close();
    }
  });

  test("synonyms hold from the reload on, past the cache, and outdate no document", async () => {
    const lookUp = async () => (await system.run("look.up", { query: "PTO" })).output;
    expect(await lookUp()).toEqual([]);
    const many = 'Array.from({ length: 50000 - 1 }, (_, at) => ["product " + at, "article number " + at])';
    await writeFiles(system.dir, { "bureau.config.ts": configWith(`[["PTO", "annual leave"], ...${many}]`) });
    await eventually(async () => (await lookUp()).includes("/hr/leave.md"));
    expect((await system.run("ask", { question: QUESTION })).output.answer).toContain("25 days");
    expect((await system.http("GET", "/v1/documents/outdated")).body.documents).toEqual([]);
  });

  test("erasing a document erases an explanation that only names it", async () => {
    await system.cli("documents", "deprecate", "/board/pay.md");
    const { runId, output } = await system.run("why", { question: "Any car?", expect: { path: "/board/pay.md" } });
    expect(output.expected).toMatchObject({ fate: "deprecated", title: "Directors" });
    expect((await system.cli("documents", "erase", "/board/pay.md")).code).toBe(0);
    expect(JSON.stringify((await system.http("GET", `/v1/runs/${runId}`)).body)).not.toContain("Directors");
  });

  test("the check names a mistake's line", async () => {
    await writeFiles(system.dir, { "bureau.config.ts": configWith('[\n["PTO", "annual leave"],\n["it", "desk"]]') });
    const { code, stdout } = await system.cli("check");
    expect(code).toBe(1);
    expect(stdout).toMatch(/bureau\.config\.ts:13: error: knowledge\.synonyms\.1\.0|"line": ?13/);
  });
});
