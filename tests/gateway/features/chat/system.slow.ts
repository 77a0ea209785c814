import { afterAll, beforeAll, expect, test } from "vitest";
import { CHAT_BUCKET } from "../../../../contracts/team/chat.js";
import { fails, says, startScriptedEndpoint } from "../../../support/scripted-endpoint.js";
import { startSystem } from "../../../support/system.js";

const LEAVE =
  "# Leave\n\nStaff get 15 days of annual leave each year.\n\n# Illness\n\nStaff get 8 days of sick leave each year.\n";
const QUESTION = "How many days of annual leave do staff get?";
let endpoint, system;

// The built-in team, with a model and a client that may not ask.
beforeAll(async () => {
  endpoint = await startScriptedEndpoint();
  const team = {
    name: "office",
    models: { default: { endpoint: endpoint.url, model: "scripted" } },
    roles: { guest: {} },
    clients: { guest: { role: "guest" } },
  };
  system = await startSystem({
    files: { "bureau.config.ts": `export default ${JSON.stringify(team)}`, "leave.md": LEAVE },
  });
  expect((await system.cli("ingest", "leave.md")).code).toBe(0);
});
afterAll(() => Promise.all([system?.stop(), endpoint?.stop()]));

const chat = (body, options = {}) => system.http("POST", "/v1/chat", { body, ...options });
const ask = () => system.run("ask", { question: QUESTION });

test("with a model, ask writes prose, and a wrong figure is sent back", async () => {
  const requests = endpoint.play(says("You get 20 days [1]."), says("You get fifteen days a year [1]."));
  expect((await ask()).output).toMatchObject({
    answer: "You get fifteen days a year [1].",
    prose: true,
    citations: [{ source: "/leave.md" }],
  });
  expect(requests[1].messages.at(-1).content).toContain('"20 days" is not in [1]');
});

test.each([
  ["keeps to a wrong figure", says("You get 20 days [1]."), "AGENT_OUTPUT_INVALID"],
  ["is unknown to its endpoint", fails(404, "No such model"), "MODEL_REJECTED"],
])("when the model %s, ask gives the quotations and says so", async (_, line, code) => {
  endpoint.play(line);
  const { output } = await ask();
  expect(output.answer).toContain("Staff get 15 days of annual leave each year. [1]");
  expect(output.notice).toContain(code);
});

test("the validator rejects prose whose figure is not in the source, whoever wrote it", async () => {
  endpoint.play(says("You get 15 days [1]."));
  const answer = { ...(await ask()).output, answer: "You get 15 weeks [1]." };
  const { output } = await system.run("answer.validate", { answer });
  expect(output).toMatchObject({ valid: false, errors: [{ code: "FIGURE_NOT_IN_SOURCE" }] });
});

test("a question goes to ask, and the command continues the session", async () => {
  endpoint.play(says("15 days [1]."), says("8 days [1]."));
  const { body } = await chat({ message: QUESTION });
  expect(body).toMatchObject({ intent: "ask", run: { status: "succeeded", labels: { chat: body.sessionId } } });
  expect(body.reply).toMatch(/^15 days \[1\]\.\n\n\[1\] \/leave\.md/);
  const { json } = await system.cli("chat", "--session", body.sessionId, "What about sick leave?");
  expect(json.reply).toMatch(/^8 days/);
  expect(json.run.steps[0].input).toMatchObject({ query: "What about sick leave?", earlier: [QUESTION] });
  expect(json.run.output.citations).toMatchObject([{ quote: "Staff get 8 days of sick leave each year." }]);
});

test("a session belongs to its client and to whom it acts for, and is kept for 24 hours", async () => {
  const { sessionId } = (await chat({ message: "hello" })).body;
  const strangers = [
    await chat({ message: "hello", sessionId }, { as: "guest" }),
    await chat({ message: "hello", sessionId, onBehalfOf: "someone" }),
    await chat({ message: "hello", sessionId: "不存在.>" }),
  ];
  expect(strangers.map(({ status, body }) => [status, body.code])).toEqual(Array(3).fill([404, "SESSION_NOT_FOUND"]));
  const info = await (await system.asGateway()).request(`$JS.API.STREAM.INFO.KV_${CHAT_BUCKET}`, "", {
    timeout: 30_000,
  });
  expect(info.json().config.max_age).toBe(24 * 3600 * 1e9);
});

test("a client that may call nothing is offered nothing", async () => {
  const { body } = await chat({ message: QUESTION }, { as: "guest" });
  expect(body).toEqual({ sessionId: expect.any(String), intent: null, reply: expect.stringContaining("nothing") });
});

test("a key gives one session and one run, however often and late it is sent", async () => {
  endpoint.play(says("15 days [1]."));
  const headers = { "idempotency-key": "once" };
  const send = async () => (await chat({ message: QUESTION }, { headers })).body;
  const answers = await Promise.all([send(), send(), send()]);
  for (let turn = 0; turn < 5; turn++) await chat({ message: "thanks", sessionId: answers[0].sessionId });
  answers.push(await send());
  expect(new Set(answers.map(({ sessionId, run }) => sessionId + run.runId)).size).toBe(1);
  expect(await chat({ message: "hello" }, { headers })).toMatchObject({
    status: 422,
    body: { code: "IDEMPOTENCY_KEY_REUSED" },
  });
});

test("messages that race in one session each build on the others", async () => {
  endpoint.play(says("See the rule [1]."));
  const { sessionId } = (await chat({ message: QUESTION })).body;
  const followUps = ["interns", "managers", "drivers", "cooks"].map((who) => `What about ${who}?`);
  await Promise.all(followUps.map((message) => chat({ message, sessionId })));
  const { earlier } = (await chat({ message: "What about guards?", sessionId })).body.run.steps[0].input;
  expect(earlier.toSorted()).toEqual([QUESTION, ...followUps].sort());
});

test.each([{}, { message: " \n" }, { message: "长".repeat(4001) }])("a bad message is refused", async (body) => {
  expect(await chat(body)).toMatchObject({ status: 400, body: { code: "REQUEST_INVALID" } });
});

test.each([
  [
    "How many days of annual leave do contractors in Germany get for moving house?",
    /^Not found.*Closest documents: .*leave\.md/s,
  ],
  ["annual leave 期间的宠物寄养费用能报销吗？", /^未找到.*最接近的文档：.*leave\.md/s],
])("a decline of %s says why, and names the closest documents", async (message, reply) => {
  endpoint.play(fails(404, "No such model"));
  expect((await chat({ message })).body.reply).toMatch(reply);
});
