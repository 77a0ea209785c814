import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function waitFor(probe) {
  for (const giveUpAt = Date.now() + 120_000; Date.now() < giveUpAt; await sleep(20)) {
    const value = await (async () => probe())().catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${probe}`);
}

function owned(child) {
  const exited = once(child, "exit");
  return { pid: child.pid, stop: () => Promise.all([exited, child.kill()]) };
}

export function startProgram(program, args, env = {}) {
  return owned(spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "inherit"] }));
}

/** Runs a module's `work` export in a process of its own. */
export async function startWorkerOf(moduleUrl, settings) {
  const child = fork(fileURLToPath(new URL("child.mjs", import.meta.url)), [moduleUrl, JSON.stringify(settings)]);
  await once(child, "message");
  return owned(child);
}

/** Nothing for a process that has ended, such as one that Redis forked. Its time then counts as its parent's. */
function statOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
    return { parent: fields[1], cpuMs: (fields[11] + fields[12] + fields[13] + fields[14]) * 10 };
  } catch {
    return undefined;
  }
}

/** Linux only. */
export function cpuMsOf(pid) {
  return statOf(pid)?.cpuMs ?? 0;
}

function childrenOf(pid) {
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && statOf(name)?.parent === Number(pid));
}

function familyOf(pid) {
  return [pid, ...childrenOf(pid).flatMap(familyOf)];
}

/**
 * Linux only. Adds to what `work` returns the microseconds of CPU that each of its `runs` took: `cpuUs` in this process
 * and all under it, and `cpuUsOf` in each named process and all under that.
 */
export async function withCpu(pids, work) {
  const families = [process.pid, ...Object.values(pids)].map(familyOf);
  const used = () => [...families, [process.pid]].map((family) => family.reduce((sum, pid) => sum + cpuMsOf(pid), 0));
  const before = used();
  const result = await work();
  const [cpuUs, ...each] = used().map((ms, at) => Math.round(((ms - before[at]) * 1000) / result.runs));
  const names = [...Object.keys(pids), "client"];
  return { ...result, cpuUs, cpuUsOf: Object.fromEntries(names.map((name, at) => [name, each[at]])) };
}

/** Linux only: the most that the process has had in memory. */
export function peakMbOf(pid) {
  return Math.round(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);
}
