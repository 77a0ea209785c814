import { afterAll, beforeAll, expect, test } from "vitest";
import { CHAT_CLIENT } from "../../../../contracts/team/chat.js";
import { eventually, startSystem } from "../../../support/system.js";

const flow = (title, phrases) => ({ steps: {}, output: { text: title }, chat: { title, phrases } });
const team = {
  name: "office",
  workflows: {
    printer: flow("report a printer", ["the printer is broken", "the printer is jammed", "printer out of ink"]),
    lunch: flow("order lunch", ["order lunch", "I am hungry", "get me some food"]),
    taxi: flow("book a taxi", ["book a taxi", "I need a ride to the airport", "call a cab"]),
  },
};
// It shares no word with a phrase.
const MESSAGE = "打印机坏了";
let system;

beforeAll(async () => {
  system = await startSystem({ models: true, files: { "bureau.config.ts": `export default ${JSON.stringify(team)}` } });
}, 600_000);
afterAll(() => system?.stop());

const chat = async (body) => (await system.http("POST", "/v1/chat", { body })).body;
async function readings(query = "") {
  await system.indexed();
  return (await system.http("GET", `/v1/runs?client=${CHAT_CLIENT}${query}`)).body.runs;
}

test("the model reads a message that words cannot place, and no other", async () => {
  expect((await chat({ message: "order lunch" })).intent).toBe("lunch");
  expect(await readings()).toEqual([]);
  // A slow machine may still be loading the model, and words answer meanwhile.
  await eventually(async () => (await chat({ message: MESSAGE })).intent === "printer", 180_000);
  expect((await chat({ message: "床前明月光" })).intent).toBeNull();
}, 240_000);

test("an erasure takes the reading of a customer's message, also one that started nothing", async () => {
  const { sessionId } = await chat({ message: "hello", labels: { customer: "c-1042" } });
  await chat({ message: "举头望明月", sessionId });
  const [{ runId }] = await readings(`&label=chat=${sessionId}`);
  expect(JSON.stringify((await system.http("GET", `/v1/runs/${runId}`)).body)).toContain("举头望明月");
  expect((await system.cli("audit", "erase", "--label", "customer=c-1042")).json).toMatchObject({ ok: true });
  expect(JSON.stringify((await system.http("GET", `/v1/runs/${runId}`)).body)).not.toContain("举头望明月");
});

test("with the librarian paused, words still answer, and the model is left alone for a while", async () => {
  expect((await system.cli("roles", "pause", "librarian")).code).toBe(0);
  expect(await chat({ message: MESSAGE })).toMatchObject({ intent: null, awaiting: "intent" });
  const before = await readings();
  expect(before[0].status).toBe("cancelled");
  expect((await chat({ message: "call a cab" })).intent).toBe("taxi");
  await chat({ message: MESSAGE });
  expect(await readings()).toHaveLength(before.length);
});
