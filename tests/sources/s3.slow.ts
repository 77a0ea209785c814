import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import pMap from "p-map";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findProgram } from "../support/programs.js";
import { eventually, startSystem } from "../support/system.js";
import { startSite } from "../support/web-site.js";
import { syncing } from "./harness.js";

const MINIO = findProgram("minio");
const KEY = { accessKeyId: "bureau-test", secretAccessKey: "a-secret-for-the-test" };
const REGION = "eu-west-1";

describe.skipIf(!MINIO)("a bucket on a real S3 server (skipped where minio is not on PATH)", () => {
  let [dir, server, endpoint, secrets] = [];
  const client = new AwsClient({ ...KEY, service: "s3", region: REGION, retries: 0 });
  const send = async (method, key, body, headers) => {
    const response = await client.fetch(`${endpoint}/policies/${key.split("/").map(encodeURIComponent).join("/")}`, {
      method,
      body,
      headers,
    });
    expect(response.status).toBeLessThan(300);
  };
  const bucket = (s3, more = {}) => syncing({ s3, to: "/policy/" }, { secrets: { ...secrets, ...more } });

  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), "bureau-s3-"));
    const spare = await startSite();
    await spare.stop();
    endpoint = spare.url;
    secrets = {
      AWS_ACCESS_KEY_ID: KEY.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey,
      AWS_ENDPOINT_URL: endpoint,
    };
    const env = {
      HOME: dir,
      MINIO_ROOT_USER: KEY.accessKeyId,
      MINIO_ROOT_PASSWORD: KEY.secretAccessKey,
      MINIO_SITE_REGION: REGION,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
    };
    server = spawn(MINIO, ["server", join(dir, "data"), "--quiet", "--address", new URL(endpoint).host], {
      env,
      stdio: "ignore",
    });
    await eventually(() =>
      client.fetch(`${endpoint}/policies`, { method: "PUT" }).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
  });
  afterAll(async () => {
    await Promise.all([once(server, "exit"), server.kill("SIGKILL")]);
    await rm(dir, { recursive: true });
  });

  test("it follows every page of the listing, finds the region, and fetches only what changed", async () => {
    await pMap(Array(1010).keys(), (n) => send("PUT", `many/${n}.md`, `Text ${n}`), { concurrency: 8 });
    await send("PUT", "many-more/0.md", "Outside the prefix");
    const source = bucket("s3://policies/many");
    expect(await source.sync()).toMatchObject({ ok: true, counts: { added: 1010 } });
    await Promise.all([
      send("PUT", "many/999.md", "New"),
      send("PUT", "many/5.md", "Text 5"),
      send("DELETE", "many/7.md"),
    ]);
    source.restart();
    expect((await source.sync()).counts).toMatchObject({ updated: 1, deleted: 1, unchanged: 1008 });
    expect(source.calls.sort()).toEqual(["document.parse", "knowledge.delete", "knowledge.index"]);
  });

  test("keys are read as people name them", async () => {
    const names = ["a b+c (1)&=%20#?.md", "休假/年假's 规定.txt"];
    for (const name of [...names, ".DS_Store", "film.mp4"]) await send("PUT", `odd 名+/${name}`, name);
    await send("PUT", "odd 名+/scan", "%PDF", { "content-type": "application/pdf" });
    const source = bucket("s3://policies/odd 名+/");
    expect((await source.sync()).leftOut.map(({ path }) => path)).toEqual(["/policy/film.mp4"]);
    expect(source.paths()).toEqual([names[0], "scan.pdf", names[1]].map((name) => `/policy/${name}`));
    expect(names.map((name) => source.text(`/policy/${name}`))).toEqual(names);
  });

  test("a wrong key, no key and a wrong bucket are each named", async () => {
    const why = async (...given) => (await bucket(...given).sync()).error.message;
    expect(await why("s3://policies", { AWS_SECRET_ACCESS_KEY: "wrong" })).toContain("SignatureDoesNotMatch");
    expect(await why("s3://policies", { AWS_ACCESS_KEY_ID: "" })).toContain("No key is set");
    expect(await why("s3://polices")).toContain("NoSuchBucket");
  });

  test("a team names only the bucket, and the usual variables give the rest", async () => {
    await send("PUT", "2026/leave.md", "# Leave\n\nAnnual leave is 20 days a year.");
    const config =
      'export default { name: "office", sources: { bucket: { s3: "s3://policies/2026/", to: "/policy/" } } };';
    const system = await startSystem({ files: { "bureau.config.ts": config }, env: secrets });
    try {
      expect((await system.cli("sync", "bucket")).code).toBe(0);
      const { citations } = (await system.run("ask", { question: "How many days of annual leave?" })).output;
      expect(citations[0]).toMatchObject({ source: "/policy/leave.md", address: "s3://policies/2026/leave.md" });
      expect(system.log()).not.toContain(KEY.secretAccessKey);
    } finally {
      await system.stop();
    }
  });
});
