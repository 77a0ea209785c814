import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test } from "vitest";
import { writeErrorOf } from "../../bus/connection/servers.js";
import { eventually } from "../support/system.js";
import { publish, startTeam } from "./team.js";

/** A stand-in for a machine's wrong clock: the process's own is off by what a file says. */
const SHIFT_CLOCK = `
  import { readFileSync } from "node:fs";
  const now = Date.now;
  const read = () => Number(readFileSync(new URL(".offset", import.meta.url), "utf8"));
  let offset = read();
  setInterval(() => { offset = read(); }, 20).unref();
  Date.now = () => now() + offset;
`;

test("a gateway with a wrong clock decides and signs nothing, from its start or after a jump, and says why", async () => {
  const team = await startTeam({ deadline: "10m", audit: { checkpointEvery: "1s" } });
  onTestFinished(team.stop);
  const setOffset = (ms: number) => writeFileSync(join(team.dir, ".offset"), String(ms), { flag: "r+" });
  writeFileSync(join(team.dir, ".offset"), "3600000");
  writeFileSync(join(team.dir, ".shift.mjs"), SHIFT_CLOCK);
  const held = await team.start("write", { tag: "held", gate: "held" });
  const { runId: waiting } = await team.run("approval", { tag: "approved" });
  const { url } = await team.addGateway({ NODE_OPTIONS: `--import ${pathToFileURL(join(team.dir, ".shift.mjs"))}` });
  const ready = () => team.http("GET", "/ready", { url });

  const expectIdle = async () => {
    const problems = [expect.stringMatching(/clock is 3600 s ahead of the broker's/)];
    await expect.poll(ready, { timeout: 60_000 }).toMatchObject({ status: 503, body: { problems } });
    expect(await team.run("read", { tag: "refused" }, { url })).toMatchObject({ status: 503, code: "CLOCK_SKEWED" });
    expect((await team.http("GET", "/v1/audit/export", { url })).body.code).toBe("CLOCK_SKEWED");
    const runs = await Promise.all(Array.from({ length: 20 }, () => team.run("write", { tag: "other" })));
    expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(["succeeded"]));
  };
  await expectIdle();
  setOffset("0000000");
  await eventually(async () => (await ready()).status === 200);
  expect((await team.run("read", { tag: "mended" }, { url })).status).toBe("succeeded");
  setOffset(3_600_000);
  await expectIdle();

  team.open("held");
  expect((await team.until(held)).status).toBe("succeeded");
  expect((await team.until(waiting, () => true)).status).toBe("needs_human_review");
  const { streams } = await jetstreamManager(await team.asGateway());
  const { last_seq } = (await streams.info("EVENTS")).state;
  for (let seq = 1; seq <= last_seq; seq++) {
    const message = await streams.getMessage("EVENTS", { seq });
    const body = message.json();
    expect(body.at ?? body.events[0].at).toBeLessThan(message.time.getTime() + 2000);
  }
});

test("when another program fills the disk, readiness says so, and the system recovers once there is room", async ({
  skip,
}) => {
  const team = await startTeam({});
  await team.halt();
  rmSync(team.dataDir, { recursive: true });
  mkdirSync(team.dataDir);
  const isMounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=96m", "tmpfs", team.dataDir]).status === 0;
  onTestFinished(async () => {
    await team.halt();
    if (isMounted) spawnSync("umount", ["--lazy", team.dataDir]);
    await team.stop();
  });
  skip(!isMounted, "it needs the right to mount a small disk");
  await team.launch();
  const ready = () => team.http("GET", "/ready").catch(() => undefined);
  const open = await team.start("write", { tag: "open", gate: "open", value: "x".repeat(100_000) });
  await team.awaitNote("open");
  const [shop, watcher] = [await team.asClient("shop"), await team.asGateway()];

  // This writes the gateway's index, which shares the disk. Were that to fail first, the gateway would append nothing.
  await team.http("GET", "/v1/runs");
  const { broker } = team.dev().pids;
  const filler = join(team.dataDir, "filler");
  expect(() => writeFileSync(filler, Buffer.alloc(100 * 2 ** 20))).toThrow("ENOSPC");
  await eventually(async () => (await ready())?.body.storage === "failing");
  expect((await ready())?.status).toBe(503);
  expect((await team.run("read", { tag: "refused" })).code).toBe("STORAGE_FULL");
  // Its result is a write that fails, after which the broker would take no other.
  team.open("open");
  publish(shop, "shop", "lost", "read", { tag: "x".repeat(100_000) }).catch(() => {});
  await eventually(async () => (await writeErrorOf(watcher).catch(() => undefined))?.includes("EVENTS"));
  // A stand-in for a broker that then answers no reads either, as it sometimes does.
  process.kill(broker, "SIGSTOP");
  try {
    await eventually(async () => /not confirmed/.test((await ready())?.body.problems.join()));
    expect((await team.run("read", { tag: "unanswered" })).code).toBe("STORAGE_FULL");
  } finally {
    process.kill(broker, "SIGCONT");
  }

  rmSync(filler);
  await eventually(() => (team.dev().pids.broker ?? broker) !== broker);
  expect((await team.until(open)).status).toBe("succeeded");
  await eventually(async () => (await ready())?.body.storage === "ok");
  expect((await team.run("write", { tag: "after" })).status).toBe("succeeded");
  // What is sent before the connection is back is dropped.
  await eventually(() =>
    shop.rtt().then(
      () => true,
      () => false,
    ),
  );
  await publish(shop, "shop", "after", "read", { tag: "over NATS" });
  await team.awaitNote("over NATS");
  expect(team.noted("open")).toHaveLength(1);
  expect((await ready())?.body.logTruncatedAt).toBeNull();
  expect((await team.cli("audit", "verify")).json.ok).toBe(true);
});
