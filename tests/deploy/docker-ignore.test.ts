import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import dockerignore from "@balena/dockerignore";
import { expect, onTestFinished, test } from "vitest";
import { withSecretsIgnored } from "../../deploy/containers/docker-ignore.js";
import { bureau, ROOT, writeFiles } from "../support/system.js";

const SECRETS = [
  ...[".env", ".env.production", "skills/.env", "deploy/keys/secrets.yaml", "ops/keys/env/gateway.env", "tls.key"],
  ...[".bureau/dev.json", ".bureau-restored/keys/gateway.json", "data/dev.json", "data/broker/broker.json"],
  ...["data/broker/jetstream/BUREAU/streams/EVENTS/msgs/1.blk", "data/archive/2026-01-01-a.jsonl"],
  ...["backups/monday/backup.json", "monday/EVENTS.tar.s2", "monday/keys.sealed", "monday/keys/gateway.json"],
];
const NEEDED = ["package.json", ".npmrc", "bureau.config.ts", "skills/orders.ts", "vendor/bureau-0.1.0.tgz"];

/** The files that a builder would send, by a port of Docker's own matcher. */
function sent(ignoreFile: string, files: string[]) {
  return dockerignore({ ignorecase: false }).add(readFileSync(ignoreFile, "utf8")).filter(files);
}

test("this repository's image gets its sources and no secret", () => {
  const file = join(ROOT, ".dockerignore");
  const sources = [
    "bus/connection/keys.ts",
    "deploy/keyring.ts",
    "deploy/backup/sealed-keys.ts",
    "deploy/containers/secrets.ts",
  ];
  expect(sent(file, [...SECRETS, ...sources])).toEqual(sources);
  expect(withSecretsIgnored(readFileSync(file, "utf8"))).toBe(readFileSync(file, "utf8"));
});

test("deploy adds to every ignore file that a builder may prefer, keeps the team's lines, and overrules its exceptions", async () => {
  const dir = mkdtempSync(join(tmpdir(), "bureau-ignore-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const own = "private\r\n!deploy/**\r\n!.env";
  await writeFiles(dir, {
    "bureau.config.ts": 'export default { name: "shop", knowledge: false };',
    ".dockerignore": `${withSecretsIgnored("drafts")}${own}`,
    ".containerignore": own,
    "deploy/Dockerfile.dockerignore": "**/keys\n",
  });
  expect((await bureau(["deploy", "--force"], { cwd: dir })).code).toBe(0);
  for (const name of [".dockerignore", ".containerignore"])
    expect(sent(join(dir, name), [...SECRETS, ...NEEDED, "private/notes.md"])).toEqual(NEEDED);
  expect(sent(join(dir, ".dockerignore"), ["drafts/a.md"])).toEqual([]);
  expect(existsSync(join(dir, "deploy/Dockerfile.dockerignore"))).toBe(false);
});
