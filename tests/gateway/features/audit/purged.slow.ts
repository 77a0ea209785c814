import { rmSync } from "node:fs";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test } from "vitest";
import { Blobs } from "../../../../bus/blobs/blobs.js";
import { Streams } from "../../../../bus/connection/streams.js";
import { EventLog } from "../../../../bus/log/event-log.js";
import { heldKeys } from "../../../../gateway/features/audit/record/held-keys.js";
import { appendStub, doneRun, summaryOf } from "../../../../gateway/features/audit/record/stubs.js";
import { filesHolding, secret } from "../../../support/disk.js";
import { bureau, startSystem } from "../../../support/system.js";

test("an erasure is not ok while a block holds what 0.1.0 purged, and is once a restore has rewritten it", async () => {
  const env = { BUREAU_BACKUP_PASSPHRASE: "for this test" };
  const system = await startSystem({ team: "tests/teams/audit", env });
  onTestFinished(() => system.stop());
  const nc = await system.asGateway();
  const events = new EventLog(await Streams.open(nc), await Blobs.open(nc));
  const text = secret();
  // A run as the retention of 0.1.0 left it.
  for (const customer of ["ann", "ben"]) {
    const labels = { customer };
    const { runId } = await system.run("text.echo", { text }, { as: "shop", body: { labels } });
    await system.cli("audit", "checkpoint");
    const entries = await events.read(runId, 0, { confirmed: true });
    const summary = summaryOf(doneRun(runId, entries), entries);
    const stub = { ...summary, reason: "retention", by: "retention", archive: "gone.jsonl" };
    const [signer] = heldKeys(system.keyring().gateway(), undefined)();
    await appendStub(events, signer, entries.at(-1), stub, { key: customer, labels });
    await (await jetstreamManager(nc)).streams.purge("EVENTS", { filter: `bureau.event.${runId}`, keep: 1 });
  }
  const blamesBlocks = async (customer: string) =>
    (await system.cli("audit", "erase", "--label", `customer=${customer}`)).json.unfinished.join().includes("blocks");
  expect([await blamesBlocks("ann"), await blamesBlocks("ann")]).toEqual([true, true]);
  expect(filesHolding(text, system.dataDir).join()).toContain("EVENTS");

  await system.cli("backup", "saved");
  await system.halt();
  rmSync(system.dataDir, { recursive: true });
  const { stdout } = await bureau(["restore", join(system.dir, "saved")], { cwd: system.dir, env });
  expect(stdout).toContain("erased or revoked after that time is back");
  await system.launch();
  expect(await blamesBlocks("ben")).toBe(false);
  expect((await system.cli("audit", "erase", "--label", "customer=ann")).json.ok).toBe(true);
  expect(filesHolding(text, system.dataDir)).toEqual([]);
  expect((await system.cli("audit", "verify")).json.ok).toBe(true);
});
