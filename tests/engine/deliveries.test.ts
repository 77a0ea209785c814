import { describe, expect, test } from "vitest";
import { RunReplay } from "../../audit/replay.js";
import { isSettled } from "../../engine/run/due-times.js";
import { testTeam } from "../../testkit/index.js";
import { Office, skill, teamOf } from "./harness.js";

const HOUR = 3_600_000;
const webhook = { url: "https://portal.example/outcomes", secretEnv: "PORTAL_SECRET" };
const definition = (portal = { webhook }) => ({
  name: "test",
  knowledge: false,
  skills: [skill("greet", { run: () => ({ text: "Hello" }) })],
  roles: { clerk: { serves: ["*"] }, upstream: { calls: ["*"] } },
  clients: { portal: { role: "upstream", ...portal } },
  workflows: { vetted: { steps: { gate: { review: { message: "Well?" } } } } },
});
const team = await teamOf(definition());

function finished(as = "portal") {
  const run = new Office(team).submit("greet", {}, { as });
  run.succeed("$");
  return run;
}
const types = ({ events }) => events.map(({ type }) => type);
const claim = (run) => types(run.office.execute(run.id, { type: "claim-delivery", data: {} }));
const resend = (run) => run.office.execute(run.id, { type: "resend", data: { by: "admin" } });
function attempt(run) {
  expect(claim(run)).toEqual(["webhook.attempted"]);
  const { seq, claim: claimed } = run.state.delivery;
  return (result = {}) =>
    types(run.office.execute(run.id, { type: "settle-delivery", data: { seq, claim: claimed, ...result } }));
}
const FAILURE = { failure: "answered 500" };

test("the decision that ends a run records the debt, which keeps the run from being removed until it is paid", () => {
  const run = finished();
  expect(
    run.office.chains
      .get(run.id)
      .at(-1)
      .map(({ type }) => type)
      .slice(-2),
  ).toEqual(["run.succeeded", "webhook.queued"]);
  expect(isSettled(run.state)).toBe(false);
  expect(attempt(run)()).toEqual(["webhook.delivered"]);
  expect(run.view().webhook).toMatchObject({ id: `msg_${run.id}_${run.view().seq}`, status: "delivered", attempts: 1 });
  expect(isSettled(run.state)).toBe(true);
  expect(claim(run)).toEqual([]);
});

test("a client without a webhook has nothing more on its record", () => {
  const run = finished("admin");
  expect(run.events().at(-1).type).toBe("run.succeeded");
  expect(() => resend(run)).toThrow(/has no webhook/);
});

test("one gateway has each try, until its lease lapses, and its late failure then counts for nothing", () => {
  const run = finished();
  const first = attempt(run);
  run.office.now += 12_999;
  expect(claim(run)).toEqual([]);
  run.office.now += 1;
  const second = attempt(run);
  expect(first(FAILURE)).toEqual([]);
  expect(second()).toEqual(["webhook.delivered"]);
  expect(second()).toEqual([]);
});

test("pauses double up to an hour, for seven days. Then it is given up with an alert, can be sent again, and replays", () => {
  const run = finished();
  const { office } = run;
  const [startedAt, pauses, { id }] = [office.now, [], run.view().webhook];
  while (attempt(run)(FAILURE)[0] === "webhook.failed") {
    pauses.push(run.state.delivery.dueAt - office.now);
    office.now = run.state.delivery.dueAt;
  }
  expect([pauses.slice(0, 3), Math.max(...pauses), office.now - startedAt]).toEqual([
    [1000, 2000, 4000],
    HOUR,
    168 * HOUR,
  ]);
  expect(run.view().webhook).toMatchObject({ status: "abandoned", reason: "answered 500" });
  expect(office.alerts).toMatchObject([{ kind: "dead_letter", cause: "dead_letter:webhook:portal" }]);
  expect(isSettled(run.state)).toBe(true);

  expect([types(resend(run)), types(resend(run))]).toEqual([["webhook.queued"], []]);
  attempt(run)();
  expect(run.view().webhook).toMatchObject({ id, status: "delivered" });
  const replay = new RunReplay(run.id, () => team.manifest);
  expect(office.chains.get(run.id).flatMap((commit) => replay.add(commit) ?? [])).toEqual([]);
});

test.each([
  [90_000, 90_000],
  [10, 1000],
  [1000 * HOUR, 24 * HOUR],
])("a Retry-After of %i ms gives a pause of %i", (retryAfterMs, pause) => {
  const run = finished();
  attempt(run)({ ...FAILURE, retryAfterMs });
  expect(run.state.delivery.dueAt - run.office.now).toBe(pause);
});

test("an outcome behind a dead address is given up without a try, but only when its time is over", () => {
  const run = finished();
  const expire = () => types(run.office.execute(run.id, { type: "expire-delivery", data: { reason: "answered 502" } }));
  expect(expire()).toEqual([]);
  run.office.now += 168 * HOUR;
  expect(expire()).toEqual(["webhook.abandoned"]);
});

describe("nothing is sent", () => {
  test("to a client that is revoked before the run ends, or while the outcome waits", () => {
    const waiting = finished();
    const { office } = waiting;
    const running = office.submit("greet", {}, { as: "portal" });
    attempt(waiting)(FAILURE);
    office.clients.set("portal", null);
    running.cancel("admin");
    expect(running.view("admin").webhook).toBeUndefined();
    claim(waiting);
    expect(waiting.view("admin").webhook).toMatchObject({ status: "dropped", reason: "revoked" });
    expect(() => resend(waiting)).toThrow(/revoked/);
  });

  test("to a webhook that the team has removed", async () => {
    const run = finished();
    run.office.deploy(await teamOf(definition({})));
    claim(run);
    expect(run.view().webhook).toMatchObject({ status: "dropped", reason: "undeclared" });
  });
});

test("a final outcome takes the place of the news of a review, whose late success does not pass for its own", () => {
  const run = new Office(team).submit("vetted", {}, { as: "portal" });
  expect(run.view().webhook.id).toBe(`msg_${run.id}_${run.view().seq}`);
  const ofReview = attempt(run);
  run.review("approve");
  ofReview();
  expect(run.view().webhook).toMatchObject({ id: `msg_${run.id}_${run.view().seq}`, status: "pending", attempts: 0 });
});

test("the test kit shows what would be sent", async () => {
  const kit = await testTeam(definition());
  const greeted = await kit.run("greet", {}, { as: "portal" });
  await kit.run("greet");
  await kit.review((await kit.run("vetted", {}, { as: "portal" })).reviews[0].id, { action: "reject" });
  expect(kit.webhooks()).toMatchObject([
    { client: "portal", id: greeted.webhook.id, body: { runId: greeted.runId, output: { text: "Hello" } } },
    { body: { status: "needs_human_review" } },
    { body: { status: "failed", error: { code: "REVIEW_REJECTED" } } },
  ]);
});

describe("an erasure", () => {
  const drop = (run) => types(run.office.execute(run.id, { type: "drop-delivery", data: {} }));

  test("drops what is owed between two tries, and not during one", () => {
    const run = finished();
    const settle = attempt(run);
    expect(drop(run)).toEqual([]);
    settle(FAILURE);
    expect([drop(run), isSettled(run.state)]).toEqual([["webhook.dropped"], true]);
    run.office.advance(HOUR);
    expect(claim(run)).toEqual([]);
  });

  test("waits out the lease of a try that a resend has overtaken", () => {
    const run = finished();
    attempt(run)(FAILURE);
    run.office.advance(1000);
    attempt(run);
    resend(run);
    run.office.advance(12_999);
    expect(drop(run)).toEqual([]);
    run.office.advance(1);
    expect(drop(run)).toEqual(["webhook.dropped"]);
  });

  test("leaves the news of a run that still waits for a person", () => {
    const run = new Office(team).submit("vetted", {}, { as: "portal" });
    expect([drop(run), run.state.delivery.status]).toEqual([[], "pending"]);
  });
});
