import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createClient } from "../../client/index.js";
import { requestFor } from "../../client/request.js";
import { ROUTES } from "../../client/routes.js";
import { ROOT } from "../support/system.js";

test("a field goes into the path, the query or the body", () => {
  expect(requestFor("runs.list", { label: ["a=1", "b=二"], before: undefined }).path).toBe(
    "/v1/runs?label=a%3D1&label=b%3D%E4%BA%8C",
  );
  expect(requestFor("roles.pause", { role: "a/b?", reason: "why" })).toMatchObject({
    method: "POST",
    path: "/v1/roles/a%2Fb%3F/pause",
    body: '{"reason":"why"}',
  });
  expect(() => requestFor("constructor", {})).toThrow("No operation is called");
});

test.each([
  ["runs.get", { runId: "r" }, 2],
  ["runs.cancel", { runId: "r" }, 2],
  ["runs.start", { workflow: "w", key: "k" }, 2],
  ["runs.start", { workflow: "w" }, 1],
  ["reviews.decide", { reviewId: "r.1", action: "approve" }, 1],
])("%s with %j is sent %i times when the first answer is lost", async (name, input, times) => {
  let sent = 0;
  const standIn = async () => (++sent === 1 ? Promise.reject(new Error("lost")) : Response.json({ code: "none" }));
  const client = createClient({ url: "http://127.0.0.1", token: "t", fetch: standIn });
  const { code } = await client.call(name, input).catch((error) => error);
  expect([sent, code]).toEqual([times, times === 1 ? "GATEWAY_UNREACHABLE" : "none"]);
});

test("the built client has the declared routes, and loads no library", async () => {
  expect((await import("#dist/client/routes.js")).ROUTES).toEqual(ROUTES);
  // Node may read nothing but the build, so an import from node_modules would fail.
  const readable = ["dist/*", "package.json"].map((path) => `--allow-fs-read=${join(ROOT, path)}`);
  const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  const load = (file) => execFileSync(process.execPath, [flag, ...readable, join(ROOT, file)], { stdio: "pipe" });
  expect(() => load("dist/client/index.js")).not.toThrow();
  expect(() => load("dist/contracts/api/operations.js")).toThrow();
});
