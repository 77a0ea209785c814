import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, test } from "vitest";
import { scratchFolder } from "../office.js";

const PYTHON = fileURLToPath(new URL("../../../.venv/bin/python", import.meta.url));
const STAND_IN = fileURLToPath(new URL("qdrant/stand_in.py", import.meta.url));
const NO_QDRANT =
  "skipped: set QDRANT_URL, or run python3 -m venv .venv && .venv/bin/pip install -r tests/knowledge/stores/qdrant/requirements.txt";

async function startStandIn() {
  const [folder, qdrantApiKey] = [await scratchFolder(), randomUUID()];
  const child = spawn(PYTHON, [STAND_IN, folder, qdrantApiKey], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const [port] = await Promise.race([once(child.stdout, "data"), exited.then(() => [])]);
  if (!port) throw new Error("The Qdrant stand-in did not start");
  return {
    runtime: { qdrantUrl: `http://127.0.0.1:${Number(port)}`, qdrantApiKey },
    folder,
    async stop() {
      child.stdin.end();
      await exited;
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** On a server that someone lends, the tests drop their own collections and touch no others. */
function borrowServer(prefix) {
  const { QDRANT_URL: qdrantUrl, QDRANT_API_KEY: qdrantApiKey } = process.env;
  const address = `${qdrantUrl.replace(/\/$/, "")}/collections`;
  const headers = qdrantApiKey ? { "api-key": qdrantApiKey } : {};
  return {
    runtime: { qdrantUrl, qdrantApiKey },
    async stop() {
      const { result } = await (await fetch(address, { headers })).json();
      for (const { name } of result.collections) {
        if (name.startsWith(prefix)) await fetch(`${address}/${name}`, { method: "DELETE", headers });
      }
    },
  };
}

/** `suite` gets a function that gives the settings and runtime of an empty store, and the stand-in's folder. */
export function describeQdrant(suite) {
  const isLent = Boolean(process.env.QDRANT_URL);
  describe(isLent ? "Qdrant at QDRANT_URL" : "Qdrant stand-in", () => {
    if (!isLent && !existsSync(PYTHON)) return void test.skip(NO_QDRANT, () => {});
    const prefix = `test-${randomUUID().slice(0, 8)}-`;
    let server;
    let made = 0;
    beforeAll(async () => {
      server = isLent ? borrowServer(prefix) : await startStandIn();
    });
    afterAll(() => server?.stop());
    suite(
      () => ({ settings: { collection: prefix + made++ }, runtime: server.runtime, folder: server.folder }),
      prefix,
    );
  });
}

export function describeStores(suite) {
  describe("embedded store", () => suite(() => ({ settings: {}, runtime: {} })));
  describeQdrant(suite);
}
