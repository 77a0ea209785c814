import { afterAll, beforeAll, expect, test } from "vitest";
import { says, startScriptedEndpoint } from "../../support/scripted-endpoint.js";
import { startSystem } from "../../support/system.js";
import { picks, plans } from "./scripted-answers.js";

const RULE = "Staff get 15 days of annual leave each year.";
const LEAVE = "How many days of annual leave do staff get?";
let endpoint, system;

/** A team's own workflow over the built-in skills. */
const workflowWith = (search) => ({
  input: { question: "string" },
  steps: {
    search: { skill: "knowledge.search@1", input: { query: "${input.question}", folder: "/hr/", ...search } },
    compose: { skill: "answer.compose@1", input: { question: "${input.question}", search: "${steps.search}" } },
    validate: { skill: "answer.validate@1", input: { answer: "${steps.compose}" }, checks: { draft: "compose" } },
  },
  output: "${steps.compose}",
});

beforeAll(async () => {
  endpoint = await startScriptedEndpoint();
  const team = {
    name: "office",
    models: { default: { endpoint: endpoint.url, model: "scripted", timeout: "3s" } },
    roles: { reader: { calls: ["ask"], knowledge: { read: ["/hr/"] } } },
    clients: { reader: { role: "reader" } },
    workflows: { "with-passages": workflowWith({ passages: true }), "without-passages": workflowWith({}) },
  };
  system = await startSystem({
    files: {
      "bureau.config.ts": `export default ${JSON.stringify(team)}`,
      "leave.md": `# Leave\n\n${RULE}\n`,
      "board.md": "# Board\n\nStaff on the board get 40 days of annual leave each year.\n",
    },
  });
  expect((await system.cli("ingest", "leave.md", "--to", "/hr/")).code).toBe(0);
  expect((await system.cli("ingest", "board.md", "--to", "/board/")).code).toBe(0);
});
afterAll(() => Promise.all([system?.stop(), endpoint?.stop()]));

const ask = (input) => system.run("ask", input, { as: "reader" });

test("a model rescues an answer within the asker's scope, and its choice and reason are on the record", async () => {
  const requests = endpoint.play(plans(LEAVE), picks("15 days"), says("You get 15 days a year [1]."));
  const run = await ask({ question: "pto?" });
  expect(run.output).toMatchObject({
    answer: "You get 15 days a year [1].",
    citations: [{ quote: RULE }],
    selection: { by: "model", why: "picked" },
  });
  expect(JSON.stringify(requests)).not.toContain("40 days");
  const stepsOf = (role) => run.steps.filter((step) => step.role === role);
  expect(stepsOf("librarian").flatMap(({ input }) => input.query ?? [])).toEqual(["pto?", LEAVE]);
  expect(stepsOf("language-model")[1].output.text).toContain("It says 15 days.");
  expect(stepsOf("answer-validator")[0].output.valid).toBe(true);
});

test("asking why follows the model's choice, and its searches count as no answer", async () => {
  const answers = async () => (await system.http("GET", "/v1/answers/report")).body.answers;
  const before = await answers();
  endpoint.play(plans(LEAVE), picks("15 days"));
  const { output } = await system.run("why", { question: "pto?", expect: { path: "/hr/leave.md" } });
  expect(output).toMatchObject({ answer: { selection: { by: "model" } }, expected: { fate: "quoted" } });
  expect(await answers()).toBe(before);
});

test("asking why keeps the model's searches within the asker's folders", async () => {
  const answerWithin = async (within) => {
    endpoint.play(plans(LEAVE), picks("15 days"));
    return (await system.run("why", { question: "pto?", within })).output.answer;
  };
  expect(JSON.stringify(await answerWithin(["/elsewhere/"]))).not.toContain("/hr/");
  expect((await answerWithin(["/hr/"])).answer).toContain("15 days");
});

test.each(["with-passages", "without-passages"])(
  "a team's own workflow %s keeps its filter, and asks no model",
  async (name) => {
    const requests = endpoint.play(says("Unasked"));
    const { output } = await system.run(name, { question: LEAVE });
    expect(output).toMatchObject({ answer: `${RULE} [1]`, citations: [{ source: "/hr/leave.md" }] });
    expect(requests).toEqual([]);
  },
);

test("a model that never answers is waited for at one task only, and the scorer answers", async () => {
  endpoint.play(() => {});
  const run = await ask({ question: LEAVE, earlier: ["Where is the canteen?"] });
  expect(run.output).toMatchObject({
    answer: `${RULE} [1]`,
    selection: { by: "scorer", why: "model_failed", error: "MODEL_UNAVAILABLE" },
  });
  expect(run.steps.filter(({ role }) => role === "language-model")).toHaveLength(1);
});
