import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { says, startScriptedEndpoint } from "../../support/scripted-endpoint.js";
import { ROOT, startSystem } from "../../support/system.js";
import { TEAM } from "./team.js";

const [OLD, NEW] = ["POL-973694", "POL-037335"];
const QUESTION = { question: "对比2023和2024年江苏新能源车补贴", asOf: "2024-06-01" };
const SOUND = `2024年纯电动乘用车每辆补贴4000元 [${NEW}]（现行有效），2023年是3000元 [${OLD}]（已失效）。`;
const SWAPPED = `2024年纯电动乘用车每辆补贴3000元 [${NEW}]（现行有效）。`;
let endpoint, system;

/** The team as shipped, with a model, and with a second version of the researcher's skill. */
const configWith = (url) => `
  import { policyFetch } from "./research/fetch.js";
  import team from "./shipped.js";
  export default {
    ...team,
    skills: [...team.skills, { ...policyFetch, version: "2.2.0", minConfidence: 0.4 }],
    models: { default: { endpoint: "${url}", model: "scripted" } },
  };`;

beforeAll(async () => {
  endpoint = await startScriptedEndpoint();
  const shipped = readFileSync(join(ROOT, TEAM, "bureau.config.ts"));
  system = await startSystem({
    team: TEAM,
    files: { "shipped.ts": shipped, "bureau.config.ts": configWith(endpoint.url) },
  });
  const files = ["jiangsu-nev-2023.docx", "jiangsu-nev-2024.docx", "doubtful/posted-only.html"].map(
    (name) => `documents/${name}`,
  );
  expect((await system.cli("ingest", ...files, "--to", "/policy/", "--as", "archivist")).json.ok).toBe(true);
});
afterAll(() => Promise.all([system?.stop(), endpoint?.stop()]));

const brief = (input = QUESTION) => system.run("policy-brief", input, { as: "analyst" });

test("a figure under the wrong citation is sent back, and with no valid draft the run fails", async () => {
  const requests = endpoint.play(says(SWAPPED));
  const { error } = await brief();
  expect(error).toMatchObject({
    code: "DRAFT_REJECTED",
    details: { reasons: [{ code: "WRITER_FIGURE_NOT_IN_SOURCE_003" }] },
  });
  expect(JSON.stringify(requests[1].messages)).toContain(`3000元 is not in ${NEW}`);
});

test("a model writes the opening from the research alone, and mends a figure that it made up", async () => {
  const requests = endpoint.play(says(SOUND.replace("4000", "4800")), says(SOUND));
  const { output } = await brief();
  expect(output.markdown).toContain(
    `2024年纯电动乘用车每辆补贴4000元 [${NEW}](/documents?path=/policy/jiangsu-nev-2024.docx&`,
  );
  expect(output.markdown).not.toContain("4800");
  expect(requests.map(({ tools }) => tools ?? [])).toEqual([[], []]);
});

test("a rejected draft is frozen and the last valid one restored, until its policy expires", async () => {
  endpoint.play(says(SOUND));
  const valid = await brief();
  endpoint.play(says(`目前可领3000元 [${OLD}]。`));
  const run = await brief();
  expect(run).toMatchObject({ restored: expect.anything(), output: { markdown: valid.output.markdown } });
  expect(JSON.stringify(await system.events(run.runId))).toContain("draft.frozen");

  endpoint.play(says(SOUND));
  expect((await brief({ ...QUESTION, asOf: "2025-01-01" })).error).toMatchObject({
    code: "DRAFT_REJECTED",
    details: { reasons: [{ code: "WRITER_OUTSIDE_VALIDITY_006" }] },
  });
});

test("a model that cannot cite leaves the brief to the template", async () => {
  endpoint.play(says("补贴很多，详见 https://example.com"));
  const { output } = await brief();
  expect(output.markdown).toContain("**现状**");
  expect(output.markdown).not.toContain("example.com");
});

test("the confidence that is demanded goes with the skill's version, under one role", async () => {
  const input = { question: "2024年西宁民宿补贴" };
  const [strict, lenient] = await Promise.all(
    ["2.1.0", "2.2.0"].map((version) => system.run(`policy.fetch@${version}`, input)),
  );
  expect(strict.status).toBe("needs_human_review");
  const { reviews } = await system.until(strict.runId, (run) => run.reviews.length > 0);
  expect(reviews).toMatchObject([{ reason: "low_confidence", confidence: { value: 0.5 } }]);
  expect(lenient).toMatchObject({ status: "succeeded", output: { confidence: { value: 0.5 } } });
});
