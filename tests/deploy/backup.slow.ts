import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { publish } from "../gateway/runtime/spine.js";
import { collectOutcomes, eventually, ROOT, startSystem } from "../support/system.js";

const dir = mkdtempSync(join(tmpdir(), "bureau-backup-"));
let system;
afterAll(async () => {
  await system?.stop();
  rmSync(dir, { recursive: true, force: true });
});

test("a restore brings back runs, record and knowledge, and repeats no effect by itself", async () => {
  const [ledger, backup] = [join(dir, "ledger"), join(dir, "backup")];
  const sent = () => (existsSync(ledger) ? readFileSync(ledger, "utf8").trim().split("\n") : []);
  system = await startSystem({
    team: "tests/teams/deploy",
    env: { LEDGER: ledger, WITH_KNOWLEDGE: "1", BUREAU_BACKUP_PASSPHRASE: "for this test" },
  });
  await system.cli("ingest", join(ROOT, "examples/samples/policy/退换货政策.md"));
  const headers = { "idempotency-key": "done" };
  const finished = await system.run("post", { text: "done" }, { headers });
  await publish(await system.asClient("admin"), "admin", { workflow: "stamp", input: { text: "unread" } });
  await system.http("POST", "/v1/roles/mailer/pause");
  const atSend = await system.start("post", { text: "at-send" });
  await system.until(atSend, (run) => run.waitingFor[0]?.for === "paused");
  await system.http("POST", "/v1/roles/stamper/pause");
  const beforeSend = await system.start("post", { text: "before-send" });
  expect((await system.cli("backup", backup)).json.ok).toBe(true);

  // The system goes on after its backup, and is then lost.
  await system.cli("roles", "resume", "mailer", "stamper");
  await Promise.all([system.until(atSend), system.until(beforeSend)]);
  const { clients } = system.dev();
  await system.halt();
  expect((await system.cli("restore", backup)).json.error.code).toBe("SYSTEM_NOT_EMPTY");
  rmSync(system.dataDir, { recursive: true });
  cpSync(backup, join(dir, "damaged"), { recursive: true });
  truncateSync(join(dir, "damaged/EVENTS.tar.s2"), 100);
  expect((await system.cli("restore", join(dir, "damaged"))).json.error.code).toBe("BACKUP_INVALID");

  const { json } = await system.cli("restore", backup, "--keywords-only");
  expect(json).toMatchObject({
    ok: true,
    openRuns: 2,
    pausedRoles: ["mailer"],
    documents: [{ path: "/退换货政策.md" }],
  });
  await system.launch();
  expect(system.dev().clients).toEqual(clients);
  expect(await system.run("post", { text: "done" }, { headers })).toEqual(finished);
  expect((await system.run("ask", { question: "几天内可以无理由退货？" })).output.answer).toContain("七日");
  const outcomes = await collectOutcomes(await system.asClient("admin"), "admin");
  expect((await eventually(() => outcomes[0])).output.text).toBe("unread 1.0.0");

  await system.http("POST", "/v1/roles/stamper/resume");
  for (const runId of [atSend, beforeSend]) {
    const { reviews } = await system.until(runId, (run) => run.status === "needs_human_review");
    expect(reviews).toMatchObject([{ step: "send", reason: "unknown_outcome" }]);
    await system.http("POST", `/v1/reviews/${reviews[0].id}`, {
      as: "reviewer",
      body: { action: "correct", output: { text: "it had" } },
    });
    expect((await system.until(runId)).status).toBe("succeeded");
  }
  expect(sent().sort()).toEqual(["at-send 1.0.0", "before-send 1.0.0", "done 1.0.0"]);
  expect((await system.cli("audit", "verify")).json.ok).toBe(true);
  expect((await system.cli("audit", "replay", beforeSend)).json.ok).toBe(true);
  const doctor = await system.cli("doctor");
  expect(doctor.json.checks).toContainEqual(
    expect.objectContaining({ name: "role mailer", status: "warn", fix: "`bureau roles resume mailer`" }),
  );
});
