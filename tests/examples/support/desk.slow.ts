import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, expect, test } from "vitest";
import { says, startScriptedEndpoint } from "../../support/scripted-endpoint.js";
import { bureau, ROOT, startSystem } from "../../support/system.js";

// The golden set covers the desk's answers. These are the faults and the model, which it cannot stage.
const DESK = join(ROOT, "examples/support");
const SEARCH_OFF = "name: search-off\nskills: [knowledge.search]\nrequire: [{ cel: 'false' }]\n";
const mails = [];
let nextFault, endpoint, smtp, system;

beforeAll(async () => {
  endpoint = await startScriptedEndpoint();
  smtp = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    async onData(stream, _session, done) {
      const [mail, fault] = [await PostalMime.parse(await buffer(stream)), nextFault];
      nextFault = undefined;
      if (fault === "refuse") return done(Object.assign(new Error("Try later"), { responseCode: 451 }));
      mails.push(mail);
      if (fault !== "hang up") return done();
      for (const connection of smtp.connections) connection.close();
    },
  });
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  const models = `models: { default: { endpoint: "${endpoint.url}", model: "scripted" } },`;
  const config = readFileSync(join(DESK, "bureau.config.ts"), "utf8").replace(/\/\/ models: .*/, models);
  system = await startSystem({
    team: "examples/support",
    files: { "bureau.config.ts": config, "policies/search-off.yaml": SEARCH_OFF },
    env: { SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}` },
  });
});
afterAll(() => Promise.all([system?.stop(), endpoint?.stop(), smtp && new Promise((done) => smtp.close(done))]));

const asSupport = (workflow, input) => system.run(workflow, input, { as: "support" });
const decide = async ({ runId, reviews }, action) => {
  await system.http("POST", `/v1/reviews/${reviews[0].id}`, { as: "reviewer", body: { action } });
  return system.until(runId);
};

test("a model words the reply without seeing the amount, and a figure of its own is never shown", async () => {
  const requests = endpoint.play(says("Good news, Ada: A2003 ships soon."), says("A2003 arrives in 9 days."));
  const inquiry = { userId: "u1002", orderId: "A2003", message: "Where is it?" };
  expect((await asSupport("order-inquiry", inquiry)).output.reply).toBe("Good news, Ada: A2003 ships soon.");
  expect(JSON.stringify(requests)).toContain("USB cable");
  expect(JSON.stringify(requests)).not.toMatch(/29\.9|ada@|138000/);
  expect((await asSupport("order-inquiry", inquiry)).output.reply).toMatch(
    /^Dear Ada Quill,\nOrder A2003 .* to ship\.$/,
  );
});

test("mail that the server refused is sent when a person says so, and arrives whole", async () => {
  endpoint.play(says("订单 A1002 已为您取消。"));
  nextFault = "refuse";
  const run = await asSupport("cancel-order", { userId: "u1001", orderId: "A1002" });
  expect(run.reviews).toMatchObject([{ reason: "failed", errors: [{ code: "MAIL_NOT_SENT" }] }]);
  expect((await decide(run, "retry")).output).toMatchObject({ done: true, email: { delivery: "smtp" } });
  expect(mails.splice(0)).toMatchObject([
    {
      to: [{ address: "xiaoman@example.com" }],
      subject: "您的订单 A1002",
      text: expect.stringContaining("已为您取消"),
    },
  ]);
});

test("mail whose fate is unknown is not sent again", async () => {
  nextFault = "hang up";
  const run = await asSupport("complaint", { userId: "u1004", message: "The site is slow." });
  expect(run.reviews).toMatchObject([{ reason: "unknown_outcome", step: "email" }]);
  expect(mails.splice(0)).toHaveLength(1);
});

test("cancelling a complaint says that it stays on file, on the command line and in chat", async () => {
  const chat = async (body) => (await system.http("POST", "/v1/chat", { as: "support", body })).body;
  const { sessionId } = await chat({ message: "u1002: A2002 caught fire" });
  const yes = { sessionId, message: "yes", key: "fire" };
  const { run } = await chat(yes);
  expect((await bureau(["runs", "cancel", run.runId], { cwd: system.dir })).stdout).toContain(
    "Done, and stays: Files a complaint (record)",
  );
  expect((await chat(yes)).reply).toBe("That was cancelled.\nAlready done, and not undone: Files a complaint");
});

test("once search has failed for three questions, its older version answers", async () => {
  endpoint.play(says("Appliances are covered for 12 months [1]."));
  expect((await system.cli("ingest", "documents/policy/after-sales.md", "--to", "/policy/")).code).toBe(0);
  const ask = () => asSupport("policy-question", { question: "How long is the warranty on appliances?" });
  await Promise.all([ask(), ask(), ask()]);
  await system.indexed();
  const run = await ask();
  expect(run.steps.find(({ id }) => id === "search").target).toBe("policy.search@1.0.0");
  expect(run.output.reply).toBe("Appliances are covered for 12 months [1].\n\n[1] /policy/after-sales.md");
});
