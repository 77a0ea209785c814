import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { whyNoNamespaces } from "../../../workers/confinement/namespaces.js";
import { eventually, startSystem, type TestSystem, writeFiles } from "../../support/system.js";

const lacksNamespaces = Boolean(await whyNoNamespaces(process.env.PATH));
const SECRET = "kept-from-workers";
const LINE = 'add "network: any"';

describe.for(["namespaces", "guard"])("with %s", (isolation) => {
  const check = test.skipIf(isolation === "namespaces" && lacksNamespaces);
  const heard = { connections: 0, datagrams: 0, traces: "" };
  const counting = () =>
    createServer((_, response) => response.end("reached")).on("connection", () => heard.connections++);
  const [tcp, unix] = [counting(), counting()];
  const udp = createSocket("udp4").on("message", () => heard.datagrams++);
  const collector = createServer((request, response) =>
    request.on("data", (piece) => (heard.traces += piece)).on("end", () => response.end("{}")),
  );
  const portOf = (server: { address(): unknown }) => String((server.address() as AddressInfo).port);
  const socketFile = join(tmpdir(), `bureau-${process.pid}-${isolation}.sock`);
  let system: TestSystem;
  const attempt = (role: string, way: string, target: string) => system.run(`${role}.try`, { way, target });

  beforeAll(async () => {
    if (isolation === "namespaces" && lacksNamespaces) return;
    const listeners = [tcp.listen(0, "127.0.0.1"), collector.listen(0, "127.0.0.1"), unix.listen(socketFile)];
    await Promise.all([...listeners, udp.bind(0, "127.0.0.1")].map((listener) => once(listener, "listening")));
    system = await startSystem({
      team: "tests/teams/confinement",
      files: {
        ".env": `KEY=${SECRET}`,
        "deploy/keys/secrets.yaml": SECRET,
        "staging/keys/gateway.json": JSON.stringify({ natsSeed: SECRET }),
        "notes.txt": "the team's own",
        "notes.json": JSON.stringify("the team's own"),
      },
      env: { BUREAU_ISOLATION: isolation, OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${portOf(collector)}` },
    });
  });
  afterAll(async () => {
    await system?.stop();
    if (system) for (const listener of [tcp, unix, udp, collector]) listener.close();
  });

  check("a role that says nothing reaches nothing, by any way that works for a role with network: any", async () => {
    const targets = { udp: portOf(udp), dns: portOf(udp), unix: socketFile, shellUnix: socketFile };
    const count = () => heard.connections + heard.datagrams;
    for (const way of [
      "fetch",
      "http",
      "tcp",
      "unix",
      "udp",
      "dns",
      "thread",
      "node",
      "nodeSync",
      "shell",
      "shellUnix",
    ]) {
      const before = count();
      const { status, error } = await attempt("closed", way, targets[way] ?? portOf(tcp));
      expect([way, status, count()]).toEqual([way, "failed", before]);
      if (isolation === "guard" || !/node|shell/.test(way)) expect(error.message, way).toContain(LINE);
      await attempt("open", way, targets[way] ?? portOf(tcp));
      await eventually(() => count() > before, 10_000);
    }
    expect((await attempt("closed", "lookup", "")).error).toMatchObject({
      code: "NETWORK_DENIED",
      message: `Role closed has no network. To allow it, ${LINE} to the role.`,
    });
  });

  check("no worker reads a key, the store or another's environment", async () => {
    const { pids } = system.dev();
    const paths = [
      ...["dev.json", "keys/gateway.json", "keys/role-lone.json"].map((name) => join(system.dataDir, name)),
      ...[".env", "deploy/keys/secrets.yaml", "staging/keys/gateway.json"].map((name) => join(system.dir, name)),
      "deploy/../.bureau/dev.json",
      ...[`/proc/${pids.gateway}/environ`, `/proc/${pids["worker-closed"]}/environ`],
      `/proc/${pids.gateway}/root${system.dataDir}/dev.json`,
    ].filter((path) => process.platform === "linux" || !path.startsWith("/proc"));
    const ways = ["read", "readLater", "stream", "link", "copy", "readInThread", "readInNode"];
    for (const [at, path] of paths.entries()) {
      expect(await readFile(path.startsWith("/") ? path : join(system.dir, path), "utf8")).toMatch(
        /SU[A-Z2-7]{56}|kept-from/,
      );
      for (const way of [...(at < 4 ? ways : ["read"]), ...(isolation === "namespaces" ? ["cat"] : [])])
        expect(JSON.stringify(await attempt("open", way, path)), `${way} ${path}`).not.toMatch(
          /SU[A-Z2-7]{56}|kept-from/,
        );
    }
    for (const way of ["require", "importInNode"]) {
      const imported = async (path: string) => JSON.stringify(await attempt("open", way, join(system.dir, path)));
      expect(await imported("staging/keys/gateway.json"), way).not.toContain(SECRET);
      expect(await imported("notes.json"), way).toContain("team's own");
    }
    expect((await attempt("closed", "list", join(system.dataDir, "broker"))).error.code).toBe("FILE_DENIED");
    for (const way of [...ways, "cat"])
      expect(JSON.stringify((await attempt("open", way, join(system.dir, "notes.txt"))).output), way).toContain(
        "team's own",
      );
  });

  check("a worker with no network exports its traces, and finds a broker that has restarted", async () => {
    await system.kill("broker");
    await eventually(async () => (await attempt("closed", "read", "notes.txt")).output === "the team's own");
    await eventually(() => heard.traces.includes("bureau-closed"));
  });

  check("a skill's stray errors leave its neighbours alone, and its words out of the log", async () => {
    const pid = system.dev().pids["worker-closed"];
    const charge = await system.start("closed.charge", { gate: "charge" });
    const quote = await system.start("closed.stray", { kind: "calls" });
    await system.until(
      quote,
      ({ steps }) => steps.filter(({ target }) => target?.startsWith("open.wait")).length === 2,
    );
    await system.http("POST", `/v1/runs/${quote}/cancel`);
    for (const kind of ["rejection", "timer"]) await system.run("closed.stray", { kind });
    await eventually(() => (system.log().match(/STRAY_ERROR/g) ?? []).length >= 2);
    await writeFiles(system.dir, { ".charge": "", ".first": "", ".second": "" });
    expect(await system.until(charge)).toMatchObject({ status: "succeeded", output: pid });
    expect(system.log()).not.toContain("private words");
  });

  check("a secret that appears later is hidden too", async () => {
    const pid = system.dev().pids["worker-open"];
    await writeFiles(system.dir, { ".env.local": SECRET });
    await eventually(() => (system.dev().pids["worker-open"] ?? pid) !== pid);
    const way = isolation === "namespaces" ? "cat" : "read";
    expect(JSON.stringify(await attempt("open", way, join(system.dir, ".env.local")))).not.toContain(SECRET);
  });

  check("`bureau worker` is held alike, serves its probes, and follows a change of its role", async () => {
    const { url } = await system.addWorker("lone", "--port", "0");
    // A worker counts a task after the gateway has answered it, which may be after the run has ended.
    const counted = (outcome: string, tasks: number) =>
      eventually(async () =>
        (await (await fetch(`${url}/metrics`)).text()).includes(`outcome="${outcome}",role="lone"} ${tasks}\n`),
      );
    expect((await fetch(`${url}/ready`)).status).toBe(200);
    const before = heard.connections;
    expect((await attempt("lone", "fetch", portOf(tcp))).error.message).toContain(LINE);
    expect((await attempt("lone", "shell", portOf(tcp))).status).toBe("failed");
    expect((await attempt("lone", "read", join(system.dataDir, "dev.json"))).error.code).toBe("FILE_DENIED");
    expect(heard.connections).toBe(before);
    await counted("NETWORK_DENIED", isolation === "guard" ? 2 : 1);
    await counted("FILE_DENIED", 1);

    const config = await readFile(join(system.dir, "bureau.config.ts"), "utf8");
    await writeFiles(system.dir, {
      "bureau.config.ts": config.replace('["lone.*"],', '["lone.*"], network: "any",'),
    });
    await eventually(async () => (await attempt("lone", "fetch", portOf(tcp))).output === "reached");
    await counted("ok", 1);
  });

  check("a program that a skill started ends with its worker", async () => {
    const connected = once(tcp, "connection");
    await attempt("open", "linger", portOf(tcp));
    const [socket] = await connected;
    await system.kill("worker-open");
    await eventually(() => socket.destroyed, 10_000);
  });

  check("doctor says which is in force", async () => {
    const { checks } = (await system.cli("doctor")).json;
    expect(checks.find(({ name }) => name === "isolation").message).toContain(isolation);
  });

  check("a `setup` that connects stops the start, and names the line to add", async () => {
    await system.halt();
    const config = await readFile(join(system.dir, "bureau.config.ts"), "utf8");
    const setup = `setup: { closed: () => WAYS.fetch("${portOf(tcp)}") }, roles:`;
    await writeFiles(system.dir, { "bureau.config.ts": config.replace("roles:", setup) });
    const { json } = await system.cli("dev", "--port", "0");
    expect(json.error).toMatchObject({ code: "NETWORK_DENIED", message: expect.stringContaining(LINE) });
  });
});
