import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { endpointOf, Webhook } from "../../../../contracts/team/webhook.js";
import { chartValuesOf } from "../../../../deploy/containers/chart-values.js";
import { processSecretsOf } from "../../../../deploy/containers/secrets.js";
import { Pace, TRIES_AT_ONCE } from "../../../../gateway/features/webhooks/pace.js";
import { postOutcome } from "../../../../gateway/features/webhooks/post-outcome.js";
import { checkRelease } from "../../../../team/release.js";
import { teamOf } from "../../../engine/harness.js";
import { newSecret, startReceiver } from "./receiver.js";

const SECRET = newSecret();
const declared = { urlEnv: "HOOK", secretEnv: "SECRET" };
const teamWith = (webhook) => teamOf({ clients: { portal: { role: "admin", webhook } } });

describe("a try", () => {
  async function post(answer?, { secret = SECRET, timeoutMs = 30_000, address = (url) => url } = {}) {
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    if (answer) receiver.answer = answer;
    const endpoint = endpointOf(Webhook.parse(declared), { HOOK: address(receiver.url, receiver), SECRET: secret });
    const message = { id: "msg_1", body: '{"output":"你好"}' };
    return { result: await postOutcome(endpoint, message, timeoutMs, new AbortController().signal), ...receiver };
  }

  test("verifies with the specification's library, under either secret of a rotation and no other", async () => {
    const next = newSecret();
    const { result, requests } = await post(undefined, { secret: `${next} ${SECRET}` });
    expect(result).toEqual({});
    for (const secret of [SECRET, next]) expect(requests[0].verify(secret)).toEqual({ output: "你好" });
    expect(() => requests[0].verify(newSecret())).toThrow("No matching signature");
  });

  test("follows no redirect", async () => {
    const { result, requests } = await post((response) => response.writeHead(307, { location: "/other" }).end());
    expect([result, requests.length]).toEqual([{ failure: "answered 307" }, 1]);
  });

  test.each([407, 421])("is one request, and names the status %i", async (status) => {
    const { result, requests } = await post((response) => response.writeHead(status).end());
    expect([result, requests.length]).toEqual([{ failure: `answered ${status}` }, 1]);
  });

  test("fails when the receiver hangs up, or switches protocols", async () => {
    const upgrade = (response) => response.writeHead(101, { connection: "upgrade", upgrade: "other" }).end();
    for (const answer of [upgrade, (response) => response.destroy()])
      expect((await post(answer)).result.failure).toMatch(/^no connection/);
  });

  test("does not wait for a body that never ends, and hangs up", async () => {
    let closed: unknown;
    const { result } = await post((response) => {
      closed = once(response, "close");
      response.writeHead(200).write("x".repeat(1e6));
    });
    expect(result).toEqual({});
    await closed;
  });

  test("ends when no answer comes in time", async () => {
    expect((await post(() => {}, { timeoutMs: 50 })).result).toEqual({ failure: "no answer in time" });
  });

  test("reads Retry-After as seconds or as a date, and takes 410 as final", async () => {
    const resultOf = async (status, said) =>
      (await post((response) => response.writeHead(status, { "retry-after": said }).end())).result;
    expect(await resultOf(429, "120")).toEqual({ failure: "answered 429", retryAfterMs: 120_000 });
    const { retryAfterMs } = await resultOf(503, new Date(Date.now() + 3_600_000).toUTCString());
    expect(Math.round(retryAfterMs / 600_000)).toBe(6);
    expect(await resultOf(410, "soon")).toEqual({ failure: "answered 410", isFinal: true });
  });

  test("that cannot connect says nothing of the address", async () => {
    const address = (url, receiver) => {
      receiver.stop();
      return `${url.replace("//", "//me:hunter2@")}?token=hunter2`;
    };
    expect((await post(undefined, { address })).result).toEqual({ failure: "no connection: ECONNREFUSED" });
  });
});

describe("an address's pace", () => {
  const failure = { failure: "answered 500" };

  test("is kept while only a few outcomes fail, however often", () => {
    const pace = new Pace();
    for (let at = 0; at < 100; at++) pace.note(`run${at % 3}`, failure, at);
    expect(pace.room(100)).toBe(TRIES_AT_ONCE);
  });

  test("falls to one probe each 30 s while it is down, and is back after one success", () => {
    const pace = new Pace();
    for (let at = 0; at < TRIES_AT_ONCE; at++) pace.note(`run${at}`, failure, 0);
    const probes = [];
    for (let second = 0; second < 100; second++) {
      if (pace.room(second * 1000) === 0) continue;
      probes.push([second, pace.room(second * 1000)]);
      pace.note("probe", failure, second * 1000);
    }
    expect(probes).toEqual([1, 3, 7, 15, 31, 61, 91].map((second) => [second, 1]));
    pace.note("probe", {}, 100_000);
    expect(pace.room(100_000)).toBe(TRIES_AT_ONCE);
  });

  test("stops for as long as a busy receiver asks", () => {
    const pace = new Pace();
    pace.note("run", { failure: "answered 429", retryAfterMs: 5000 }, 0);
    expect([pace.room(4999), pace.room(5000)]).toEqual([0, TRIES_AT_ONCE]);
  });
});

describe("a declared webhook", () => {
  test.each([
    [{ url: "http://portal.example/in" }, /plain http/],
    [{ url: "http://127.0.0.1.portal.example/in" }, /plain http/],
    [{ url: "ftp://portal.example/in" }, /starts with https/],
    [{ url: "https://portal.example/in?token=hunter2" }, /urlEnv/],
    [{ url: "https://me:hunter2@portal.example/in" }, /urlEnv/],
    [{ url: "https://portal.example/in", urlEnv: "HOOK" }, /either url or urlEnv/],
    [{}, /either url or urlEnv/],
    [{ urlEnv: "HOOK", secretEnv: "whsec_hunter2+=" }, /not its value/],
  ])("%j is refused at load, and not repeated", async (webhook, reason) => {
    const { message } = await teamWith({ secretEnv: "SECRET", ...webhook }).catch((error) => error);
    expect(message).toMatch(reason);
    expect(message).not.toContain("hunter2");
  });

  test.each([{ url: "http://localhost:8080/in" }, { url: "http://portal/in", allowHttp: true }])(
    "%j loads",
    async (webhook) => {
      expect((await teamWith({ secretEnv: "SECRET", ...webhook })).manifest.clients.portal.webhook).toMatchObject(
        webhook,
      );
    },
  );

  test.each([
    [{}, "HOOK and SECRET are not set"],
    [{ HOOK: "http://portal.example/hunter2", SECRET }, "HOOK is refused: plain http"],
    [{ HOOK: "https://portal.example", SECRET: "hunter2" }, "SECRET must hold"],
    [{ HOOK: "https://portal.example", SECRET: `${SECRET} hunter2` }, "SECRET must hold"],
  ])("with the variables %j is warned of by name", async (variables, said) => {
    const { ok, problems } = await checkRelease(await teamWith(declared), variables);
    expect([ok, problems]).toMatchObject([
      true,
      [{ code: "WEBHOOK_UNUSABLE", message: expect.stringContaining(said) }],
    ]);
    expect(JSON.stringify(problems)).not.toContain("hunter2");
  });

  test("gives a deployed gateway its variables and a way out", async () => {
    const team = await teamWith(declared);
    const { variables, missing } = processSecretsOf(team, { gateway: () => "seed" }, { SECRET, OTHER: "x" });
    expect([variables, missing]).toEqual([{ gateway: { BUREAU_NATS_SEED: "seed", SECRET } }, ["HOOK"]]);
    expect(chartValuesOf(team, "image").gateway).toEqual({ network: "any" });
  });
});
