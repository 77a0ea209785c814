import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { BureauClient } from "../../client/client.js";
import { consumers } from "../../contracts/runtime/subjects.js";
import { freePorts, natsBinary } from "../support/broker.js";
import { findProgram } from "../support/programs.js";
import { bureau, eventually, ROOT } from "../support/system.js";
import { SCALED_OBJECT_STAND_IN, startApiServer, startProgram } from "./cluster.js";
import { documentsOf, render, startPod } from "./release.js";

let dir;
let running;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), "bureau-k8s-"));
  running = [];
});
afterEach(async () => {
  for (const each of running.reverse()) await each.stop();
  rmSync(dir, { recursive: true, force: true });
});

function needs(skip, ...programs) {
  const missing = programs.filter((program) => !findProgram(program));
  skip(missing.length > 0, `not on PATH: ${missing.join(", ")}`);
}

test("a real API server admits the chart under the restricted level, with no warning", async ({ skip }) => {
  needs(skip, "helm", "kubectl", "kube-apiserver", "etcd");
  const { text, objects, find } = await render(dir, { WITH_KNOWLEDGE: "1" }, [
    "models.claim=models",
    "gateway.archiveClaim=archive",
  ]);
  const { kubectl, stop } = await startApiServer(dir);
  running.push({ stop });
  const apply = (input) =>
    kubectl(
      ["apply", "-n", "post", "--validate=strict", "-f", "-"],
      typeof input === "string" ? input : JSON.stringify(input),
    );
  const labels = {
    "pod-security.kubernetes.io/enforce": "restricted",
    "pod-security.kubernetes.io/warn": "restricted",
  };
  apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "post", labels } });
  apply(SCALED_OBJECT_STAND_IN);
  // `kubectl wait` fails on a definition that has no conditions yet.
  await eventually(() => {
    const { status } = JSON.parse(kubectl(["get", "crd/scaledobjects.keda.sh", "--output=json"]));
    return status?.conditions?.some(({ type, status }) => type === "Established" && status === "True");
  });
  expect(apply(text).match(/ created$/gm)).toHaveLength(objects.length);

  const lax = structuredClone(find("Deployment", "post-worker-mailer"));
  delete lax.spec.template.spec.containers[0].securityContext;
  expect(() => apply(lax)).toThrow(/violate PodSecurity/);
});

test("each pod gets only its own secret and network", async ({ skip }) => {
  needs(skip, "helm");
  const { objects, find, out } = await render(dir, { WITH_KNOWLEDGE: "1" });
  for (const { metadata, spec } of objects.filter(({ kind }) => kind === "Deployment")) {
    const secrets = JSON.stringify(spec).match(/"post-(gateway|signing|apply|worker-[\w-]+)"/g);
    expect(secrets).toEqual([`"${metadata.name}"`]);
  }
  expect(Object.keys(find("Secret", "post-worker-mailer").stringData)).toEqual(["BUREAU_NATS_SEED", "LEDGER"]);
  expect(Object.keys(find("Secret", "post-worker-stamper").stringData)).toEqual(["BUREAU_NATS_SEED"]);
  expect(find("Deployment", "post-worker-mailer").spec.template.spec.terminationGracePeriodSeconds).toBeGreaterThan(90);
  const opens = (port) =>
    objects
      .filter(
        ({ kind, spec }) =>
          kind === "NetworkPolicy" &&
          spec.egress?.some(({ ports }) =>
            ports.some((each) => each.port <= port && port <= (each.endPort ?? each.port)),
          ),
      )
      .map(({ metadata }) => metadata.name);
  expect(opens(6333)).toEqual(["post-worker-indexer", "post-worker-librarian"]);
  expect(opens(443)).toEqual(["post-worker-mailer"]);
  expect(readFileSync(join(out, "k8s/qdrant.yaml"), "utf8")).toContain("name: post-worker-indexer,");
  for (const file of ["values.yaml", "nats-accounts.yaml", "nats.conf", "compose.yaml"]) {
    expect(readFileSync(join(out, file), "utf8")).not.toMatch(/SU[A-Z2-7]{56}|bureau_[\w-]{40}/);
  }
});

test("the Compose file is valid, keeps workers inside, and is current for the built-in team", async ({ skip }) => {
  needs(skip, "docker-compose");
  const out = join(dir, "deploy");
  const awkward = 'a "b" $HOME \\ #c';
  await bureau(["deploy", "--config", join(ROOT, "tests/teams/deploy"), "--out", out], { env: { LEDGER: awkward } });
  const { services, networks } = JSON.parse(
    execFileSync("docker-compose", ["-f", join(out, "compose.yaml"), "config", "--format", "json"]),
  );
  expect(Object.keys(services["worker-stamper"].networks).map((name) => networks[name].internal)).toEqual([true]);
  // Compose prints a literal dollar sign doubled.
  expect(services["worker-mailer"].environment.LEDGER).toBe(awkward.replace("$", () => "$$"));
  await bureau(["deploy"], { cwd: dir });
  expect(readFileSync(join(out, "compose.yaml"), "utf8")).toBe(readFileSync(join(ROOT, "deploy/compose.yaml"), "utf8"));
});

test("KEDA watches a role's queue and lanes, and only the queue of a role with a cap on calls", async ({ skip }) => {
  needs(skip, "helm");
  const { find } = await render(dir, { STAMP_CAP: "5" });
  const watched = (role) =>
    find("ScaledObject", `post-worker-${role}`).spec.triggers.map(({ metadata }) => metadata.consumer);
  expect([watched("mailer"), watched("stamper")]).toEqual([["mailer", consumers.lanes("mailer")], ["stamper"]]);
});

test("the rendered processes run over TLS, show KEDA their backlog, and upgrade and roll back under load", async ({
  skip,
}) => {
  needs(skip, "helm", "openssl");
  const [port, monitor] = await freePorts(2);
  const settings = [`nats.url=tls://localhost:${port}`];
  const old = await render(dir, { STAMP_VERSIONS: "1.0.0" }, settings);
  const [cert, key] = [join(dir, "tls.crt"), join(dir, "tls.key")];
  execFileSync(
    "openssl",
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      "/CN=localhost",
      "-addext",
      "subjectAltName=DNS:localhost",
      "-out",
      cert,
      "-keyout",
      key,
    ],
    { stdio: "pipe" },
  );
  const [{ config }] = documentsOf(readFileSync(join(old.out, "nats-accounts.yaml"), "utf8"));
  const listening = {
    host: "127.0.0.1",
    port,
    http: `127.0.0.1:${monitor}`,
    tls: { cert_file: cert, key_file: key },
    // The NATS chart gives no memory store unless told to.
    jetstream: { store_dir: dir, max_memory_store: 0, ...config.jetstream.merge },
  };
  writeFileSync(join(dir, "nats.conf"), JSON.stringify({ ...listening, ...config.merge }));
  running.push(startProgram(await natsBinary(), ["--config", join(dir, "nats.conf")]));
  const jsz = () =>
    fetch(`http://127.0.0.1:${monitor}/jsz?accounts=true&consumers=true`).then(
      (answer) => answer.json(),
      () => undefined,
    );
  await eventually(jsz);

  const start = async (release, kind, name) => {
    const pod = await startPod(dir, release, kind, name);
    running.push(pod);
    await pod.ready();
    return pod;
  };
  await startPod(dir, old, "Job", "post-apply");
  const gateway = await start(old, "StatefulSet", "post-gateway");
  let otherGateway = await start(old, "StatefulSet", "post-gateway");
  await start(old, "Deployment", "post-worker-mailer");
  const { token } = JSON.parse(old.find("Secret", "post-apply").stringData["client-admin.json"]);
  const client = new BureauClient({ url: gateway.url, token });

  const first = client.run("post", { text: "first" });
  const { account, stream, consumer } = old.find("ScaledObject", "post-worker-stamper").spec.triggers[0].metadata;
  const lag = async () => {
    const named = (list, name) => list.find((each) => each.name === name);
    const found = named(
      named(named((await jsz()).account_details, account).stream_detail, stream).consumer_detail,
      consumer,
    );
    return found.num_pending + found.num_ack_pending;
  };
  expect(await eventually(lag)).toBe(1);
  const live = { BUREAU_URL: gateway.url, BUREAU_TOKEN: token };
  const dropping = await render(dir, { STAMP_VERSIONS: "2.0.0", ...live }, settings);
  expect(dropping.refusal).toMatchObject({
    code: "VERSION_IN_USE",
    details: { dropped: [{ skill: "stamp@1.0.0", runs: 1 }] },
  });
  const next = await render(dir, { STAMP_VERSIONS: "1.0.0,2.0.0", ...live }, settings);
  const oldStamper = await start(old, "Deployment", "post-worker-stamper");
  const runs = [await first];

  let isLoaded = true;
  const lanes = Array.from({ length: 6 }, async (_, lane) => {
    for (let n = 0; isLoaded; n++) runs.push(await client.run("post", { text: `${lane}-${n}` }));
  });
  const count = (version) => runs.filter(({ output }) => output?.text.endsWith(version)).length;
  await eventually(() => count("1.0.0") > 20);
  await startPod(dir, next, "Job", "post-apply");
  const newStamper = await start(next, "Deployment", "post-worker-stamper");
  await otherGateway.stop();
  otherGateway = await start(next, "StatefulSet", "post-gateway");
  await eventually(() => count("2.0.0") > 20);
  await oldStamper.stop();

  await startPod(dir, old, "Job", "post-apply");
  // Before an old worker is back, which would hand their tasks back at random, each time for twice as long.
  await eventually(async () => !JSON.stringify(await client.call("deployment.needs", {})).includes("2.0.0"));
  await start(old, "Deployment", "post-worker-stamper");
  await newStamper.stop();
  const before = count("1.0.0");
  await eventually(() => count("1.0.0") > before + 20);
  isLoaded = false;
  await Promise.all(lanes);

  expect(
    runs.filter(({ status, steps }) => status !== "succeeded" || steps.some(({ attempts }) => attempts !== 1)),
  ).toEqual([]);
  expect(readFileSync(join(dir, "ledger"), "utf8").trim().split("\n").sort()).toEqual(
    runs.map(({ output }) => output.text).sort(),
  );
  const events = await Promise.all(runs.map(({ runId }) => client.call("runs.events", { runId })));
  expect(JSON.stringify(events)).toContain("version_missing");
});
