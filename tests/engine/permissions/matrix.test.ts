import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { KNOWLEDGE_ROLES } from "../../../team/compile/builtin.js";
import { startWebhook } from "../../gateway/features/alerts/servers.js";
import { draw, pdf } from "../../ingest/fixtures.js";
import { collectOutcomes, eventually, startSystem, type TestSystem, writeFiles } from "../../support/system.js";
import { generateTeam } from "./generated-team.js";

const SEED = 5;
const generated = generateTeam(SEED);
const roles = {
  ...generated.roles,
  skimmer: { calls: ["document.parse@1", "upload"], knowledge: { write: ["/inbox/"] }, limits: { pdfPages: 3 } },
  legal: { knowledge: { read: ["/contracts/"] } },
};
const clients = Object.fromEntries(Object.keys({ ...roles, ...KNOWLEDGE_ROLES }).map((role) => [role, { role }]));

let system: TestSystem;
let matrix;
let hook;
const cleanups = [];
beforeAll(async () => {
  hook = await startWebhook((cleanup) => cleanups.push(cleanup));
  const alerts = 'alerts: { channels: { ops: { type: "webhook", urlEnv: "HOOK" } } }, name: "generated"';
  const config = generated.config.replace('name: "generated"', alerts);
  const files = { "bureau.config.ts": config, "roles.yaml": stringify(roles), "clients.yaml": stringify(clients) };
  system = await startSystem({ files, env: { HOOK: hook.url } });
  ({ matrix } = (await system.cli("check")).json);
});
afterAll(async () => {
  await system?.stop();
  for (const cleanup of cleanups) cleanup();
});

describe(`a team generated from seed ${SEED}, on a real broker`, () => {
  const callsOf = (name) => matrix.find(({ role }) => role === name).calls.toSorted();
  const targets = () => callsOf("admin");

  test("its matrix says what was granted", () => {
    for (const [role, granted] of Object.entries(generated.granted)) expect(callsOf(role), role).toEqual(granted);
    expect(new Set(Object.values(generated.granted).flat()).size).toBeGreaterThan(5);
    expect(targets()).toEqual(expect.arrayContaining([...matrix.flatMap(({ serves }) => serves), "ask", "ingest"]));
  });

  test("a client of every role gets past the grant for exactly its row of skills and workflows", async () => {
    for (const { role } of matrix) {
      const nc = await system.asClient(role);
      const outcomes = await collectOutcomes(nc, role);
      for (const workflow of targets()) {
        await nc.request(`bureau.submit.${role}`, JSON.stringify({ workflow, labels: { workflow } }), {
          timeout: 60_000,
        });
      }
      const byTarget = () => new Map(outcomes.map(({ labels, error }) => [labels.workflow, error?.details?.rule]));
      await eventually(() => byTarget().size === targets().length);
      expect(
        targets().filter((target) => byTarget().get(target) !== `roles.${role}.calls`),
        role,
      ).toEqual(callsOf(role));
      await nc.close();
    }
  });

  test("so does the code of every role that serves", async () => {
    for (const role of generated.servers) {
      const { output } = await system.run(`${role}.a`, { targets: targets() });
      expect(
        targets().filter((_, at) => output[at] !== `roles.${role}.calls`),
        role,
      ).toEqual(callsOf(role));
    }
  });

  test("every worker and client reaches its own subjects, and no other", async () => {
    const kinds = ["submit", "api", "work", "task", "event", "outcome", "push", "done", "progress", "alert"];
    const subjectsOf = (name) => [
      ...kinds.map((kind) => `bureau.${kind}.${name}`),
      `$JS.API.CONSUMER.MSG.NEXT.TASKS.${name}`,
    ];
    const subjects = matrix.flatMap(({ role }) => subjectsOf(role));
    const gateway = await system.asGateway();
    const heard = new Set();
    // It is not JSON, so whatever receives it refuses it.
    const probe = "{probe";
    const callback = (_, message) => void (message.string() === probe && heard.add(message.subject));
    for (const subject of ["bureau.>", "$JS.API.CONSUMER.MSG.NEXT.>"]) gateway.subscribe(subject, { callback });
    await gateway.flush();
    const reachedBy = async (nc) => {
      heard.clear();
      for (const subject of subjects) nc.publish(subject, probe, { reply: "nobody" });
      await nc.flush();
      await gateway.flush();
      return [...heard].sort();
    };
    for (const { role, serves } of matrix) {
      expect(await reachedBy(await system.asClient(role))).toEqual([`bureau.api.${role}`, `bureau.submit.${role}`]);
      if (serves.length === 0) expect(system.dev().roles).not.toHaveProperty(role);
      else
        expect(await reachedBy(await system.asRole(role))).toEqual([
          `$JS.API.CONSUMER.MSG.NEXT.TASKS.${role}`,
          `bureau.work.${role}`,
        ]);
    }
  });
});

describe("with the built-in skills", () => {
  const upload = async (body, as = "admin") => (await system.http("POST", "/v1/files", { as, body })).body;
  const ingest = async (path, text) =>
    expect((await system.run("ingest", { path, file: await upload(text) })).status).toBe("succeeded");

  test("a role with pdfPages: 3 gets three pages and a warning, and admin all five", async () => {
    const words = ["apples", "boats", "candles", "drums", "engines"];
    const bytes = pdf(
      words.map((word, at) => [draw.text(`The shop keeps all of its ${word} in the back room.`, 72, 200 + at * 40)]),
    );
    const parse = async (as) => {
      const { runId, output } = await system.run(
        "document.parse",
        { name: "stock.pdf", file: await upload(bytes, as) },
        { as },
      );
      const { body } = await system.http("GET", `/v1/runs/${runId}/files/${output.parsed.$blob}`, { as });
      return { found: words.filter((word) => body.includes(word)), warnings: JSON.stringify(output.warnings) };
    };
    expect(await parse("skimmer")).toEqual({ found: words.slice(0, 3), warnings: expect.stringMatching(/3 of/) });
    expect(await parse("admin")).toEqual({ found: words, warnings: expect.not.stringMatching(/3 of/) });
  });

  test("ctx.knowledge is bound to the role's paths, even when admin calls", async () => {
    await ingest("/policy/parking.md", "# Parking\n\nVisitors may use the parking garage on weekdays.");
    await ingest("/hr/parking.md", "# Staff parking\n\nDirectors have reserved places in the parking garage.");
    expect((await system.run("knowledge.search", { query: "parking garage" })).output.results).toHaveLength(2);
    expect((await system.run("blue.look", { query: "parking garage" })).output).toEqual(["/policy/parking.md"]);
  });

  test("a document is refused, with an alert, once its required role loses access", async () => {
    const path = "/contracts/lease.md";
    await ingest(path, "---\nrequiredRoles: [legal]\n---\n# Lease\n\nThe warehouse lease runs for twelve years.");
    const search = () => system.run("knowledge.search", { query: "warehouse lease" });
    expect((await search()).output.results[0].source).toBe(path);

    await writeFiles(system.dir, { "roles.yaml": stringify({ ...roles, legal: {} }) });
    const refused = await eventually(async () => (await search()).error);
    expect(refused.details).toEqual({ rule: "documents.requiredRoles", saw: { path, missing: ["legal"] } });
    expect((await system.run("knowledge.get", { path })).details.rule).toBe("documents.requiredRoles");
    const alert = await eventually(() => hook.requests.find(({ body }) => body.kind === "required_role_missing"));
    expect(alert.body.alerts[0].message).toContain(`${path} needs legal`);
  });
});
