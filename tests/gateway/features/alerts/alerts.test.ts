import { randomUUID } from "node:crypto";
import { jetstreamManager } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import pMap from "p-map";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, type TestContext, test, vi } from "vitest";
import { type Alert, AlertSettings, alertSecretNames } from "../../../../contracts/team/alerts.js";
import { startAlerts } from "../../../../gateway/features/alerts/alerts.js";
import type { Digest } from "../../../../gateway/features/alerts/digest.js";
import { startTestBroker, type TestBroker } from "../../../support/broker.js";
import { startMailServer, startWebhook } from "./servers.js";

let shared: TestBroker;
beforeAll(async () => {
  shared = await startTestBroker();
});
afterAll(() => shared.stop());

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const smtp = { type: "smtp", from: "bureau@example.com", to: ["ops@example.com"] };
const webhook = { type: "webhook" };

function alert(fields: Partial<Alert> = {}): Alert {
  const cause = "breaker:orders.history@1.0.0";
  return { format: 1, id: randomUUID(), at: 0, kind: "breaker_open", cause, message: "It failed", ...fields };
}

/** Channel names are unique to the test, so that tests can share a broker. */
function team(context: TestContext, channels: [object, string][], groupWindow = 100, broker = shared) {
  const prefix = `t${randomUUID().slice(0, 8)}`;
  const logs: string[] = [];
  const settings = AlertSettings.parse({
    groupWindow,
    channels: Object.fromEntries(
      channels.map(([each], index) => [`${prefix}-${index}`, { ...each, urlEnv: `URL_${index}` }]),
    ),
  });
  const secrets = Object.fromEntries(channels.map(([, url], index) => [`URL_${index}`, url]));
  const waiting = async (index = 0) => {
    const jsm = await jetstreamManager(broker.nc);
    const { state } = await jsm.streams.info("ALERTS", { subjects_filter: `bureau.alert.${prefix}-${index}.*` });
    return Object.values(state.subjects ?? {}).reduce((sum, count) => sum + count, 0);
  };
  return {
    logs,
    waiting,
    drained: (index = 0) => until(async () => expect(await waiting(index)).toBe(0)),
    async gateway() {
      const log = pino({}, { write: (line: string) => logs.push(line) });
      const alerts = await startAlerts({ nc: await broker.asGateway(), settings, secrets, log });
      context.onTestFinished(alerts.stop);
      return alerts;
    },
  };
}

describe.concurrent("delivery", () => {
  test("a storm of 1,000 through two gateways is a few messages that count each alert once", async (context) => {
    const hook = await startWebhook<Digest>(context.onTestFinished);
    const windowMs = 2_000;
    const { gateway, drained } = team(context, [[webhook, hook.url]], windowMs);
    const gateways = [await gateway(), await gateway()];
    const started = Date.now();
    for (let batch = 0; batch < 20; batch++) {
      const alerts = Array.from({ length: 50 }, () => alert());
      await Promise.all(gateways.flatMap(({ raise }) => alerts.map(raise)));
    }
    await drained();
    const digests = hook.requests.map(({ body }) => body);
    expect(digests.reduce((sum, { count }) => sum + count, 0)).toBe(1_000);
    expect(digests.length).toBeLessThanOrEqual(1 + (Date.now() - started) / windowMs);
    expect(Math.max(...digests.map(({ alerts }) => alerts.length))).toBe(5);
  });

  test("the first alert of each cause waits for no window, and the second does", async (context) => {
    const hook = await startWebhook<Digest>(context.onTestFinished);
    const { gateway, drained, waiting } = team(context, [[webhook, hook.url]], 3_600_000);
    const { raise } = await gateway();
    const first = alert({ cause: "one", runId: "r1", at: 5 });
    await raise(first);
    await drained();
    await raise(alert({ cause: "one" }));
    await raise(alert({ cause: "two" }));
    await until(async () => expect([hook.requests.length, await waiting()]).toEqual([2, 1]));
    expect(hook.requests.map(({ body }) => body.cause)).toEqual(["one", "two"]);
    expect(hook.requests[0].body).toEqual({
      format: 1,
      title: "[Bureau] Circuit breaker open: one",
      kind: "breaker_open",
      cause: "one",
      count: 1,
      firstAt: 5,
      lastAt: 5,
      alerts: [first],
    });
  });

  test("channels that hang block no other, and get their alert from the next gateway", async (context) => {
    const [hung, live] = [await startWebhook(context.onTestFinished), await startWebhook(context.onTestFinished)];
    const box = await startMailServer(context.onTestFinished);
    hung.answer = () => {};
    box.state = "silent";
    const { gateway, drained, waiting } = team(context, [
      [webhook, hung.url],
      [smtp, box.url],
      [webhook, live.url],
    ]);
    const first = await gateway();
    await first.raise(alert());
    await drained(2);
    await until(() => expect([hung.requests.length, box.connections]).toEqual([1, 1]));
    await first.stop();
    expect([await waiting(0), await waiting(1)]).toEqual([1, 1]);

    hung.answer = live.answer;
    box.state = "up";
    await gateway();
    await Promise.all([drained(0), drained(1)]);
    expect([hung.requests.length, box.mails.length, live.requests.length]).toEqual([2, 1, 1]);
  });

  test.for([
    ["json", 500, "", "answered 500"],
    ["json", 302, "", "answered 302"],
    ["wecom", 200, '{"errcode":45009,"errmsg":"api freq out of limit"}', "errcode 45009"],
    ["wecom", 200, "<html>Sign in</html>", "no errcode"],
  ] as const)("a %s webhook that answers %i %s is tried again", async ([format, status, body, reason], context) => {
    const hook = await startWebhook(context.onTestFinished);
    const accept = hook.answer;
    hook.answer = (response) => {
      hook.answer = accept;
      response.writeHead(status, { location: hook.url }).end(body);
    };
    const { gateway, drained, logs } = team(context, [
      [{ ...webhook, format }, hook.url.replace("//", "//me:hunter2%40@")],
    ]);
    await (await gateway()).raise(alert());
    await drained();
    expect(hook.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill(`Basic ${btoa("me:hunter2@")}`),
    );
    expect(logs.join()).toContain(reason);
    expect(logs.join()).not.toContain("hunter2");
  });

  test("a message that a channel always refuses does not hold up other causes", async (context) => {
    const hook = await startWebhook<Digest>(context.onTestFinished);
    hook.answer = (response) => response.writeHead(hook.requests.at(-1)?.body.cause === "bad" ? 400 : 200).end();
    const { gateway, waiting } = team(context, [[webhook, hook.url]]);
    const { raise } = await gateway();
    for (const cause of ["bad", "good"]) await raise(alert({ cause }));
    await until(async () => expect(await waiting()).toBe(1));
    expect(hook.requests.filter(({ body }) => body.cause === "good")).toHaveLength(1);
  });

  test("after the broker is killed, waiting alerts go out and old ones are not repeated", async (context) => {
    const broker = await startTestBroker();
    context.onTestFinished(broker.stop);
    const jsm = await jetstreamManager(broker.nc);
    // So that only Bureau's own memory can stop a repeat.
    await jsm.streams.update("ALERTS", { duplicate_window: nanos(100) });
    const box = await startMailServer(context.onTestFinished);
    const { gateway, drained, logs } = team(context, [[smtp, box.url]], 100, broker);
    const first = await gateway();
    const sent = alert({ cause: "sent" });
    await first.raise(sent);
    await first.raise(alert({ kind: "document_expired", cause: "/a.pdf" }));
    await drained();
    box.state = "busy";
    await first.raise(alert({ cause: "waiting" }));
    await until(() => expect(logs.join()).toContain("could not be delivered"));
    await first.stop();
    await broker.kill();
    await broker.restart();

    box.state = "up";
    await until(() => broker.nc.flush());
    const second = await gateway();
    await second.raise(sent);
    await drained();
    // As if the week for which ids are remembered had passed.
    await jsm.streams.purge("KV_alerts");
    await second.raise(alert({ kind: "document_expired", cause: "/a.pdf" }));
    await drained();
    expect(box.mails.map(({ subject }) => subject?.split(": ")[1]).sort()).toEqual(["/a.pdf", "sent", "waiting"]);
    expect(logs.join()).not.toContain("hunter2");
  });

  test("refusals reach only a channel that lists them, and every alert is logged", async (context) => {
    const [all, security] = [
      await startWebhook<Digest>(context.onTestFinished),
      await startWebhook<Digest>(context.onTestFinished),
    ];
    const { gateway, drained, logs } = team(context, [
      [webhook, all.url],
      [{ ...webhook, kinds: ["denied"] }, security.url],
    ]);
    const { raise } = await gateway();
    await raise(alert({ kind: "denied" }));
    await raise(alert({ kind: "dead_letter" }));
    await Promise.all([drained(0), drained(1)]);
    expect([all, security].map(({ requests }) => requests.map(({ body }) => body.kind))).toEqual([
      ["dead_letter"],
      ["denied"],
    ]);
    expect(logs.map((line) => JSON.parse(line).kind)).toEqual(["denied", "dead_letter"]);

    const silent = team(context, []);
    await (await silent.gateway()).raise(alert({ runId: "r1" }));
    expect(JSON.parse(silent.logs[0])).toMatchObject({ level: 40, runId: "r1", msg: "It failed" });
  });
});

describe.concurrent("text", () => {
  test("a cause stays text in a mail's headers, and one bad recipient stops nothing", async (context) => {
    const box = await startMailServer(context.onTestFinished);
    const { gateway, drained, logs } = team(context, [
      [{ ...smtp, to: ["ops@example.com", "gone@example.com"] }, box.url],
    ]);
    await (await gateway()).raise(
      alert({ cause: "退货政策\r\nBcc: other@example.com", message: "<b>已过期</b>\r\n.\r\n", runId: "r1" }),
    );
    await drained();
    expect(box.mails).toHaveLength(1);
    const [{ subject, bcc, html, text, recipients }] = box.mails;
    expect(subject).toBe("[Bureau] Circuit breaker open: 退货政策 Bcc: other@example.com");
    expect({ bcc, html, recipients }).toEqual({ recipients: ["ops@example.com"] });
    expect(text).toContain("1970-01-01T00:00:00.000Z run r1: <b>已过期</b> .");
    expect(logs.join()).toContain("refused some recipients");
  });

  test("a cause that looks like an encoded word is not decoded", async (context) => {
    const box = await startMailServer(context.onTestFinished);
    const { gateway, drained } = team(context, [[smtp, box.url]]);
    await (await gateway()).raise(alert({ cause: "=?utf-8?q?other?=" }));
    await drained();
    expect(box.mails[0].subject).toBe("[Bureau] Circuit breaker open: = ?utf-8?q?other?=");
  });

  test("a password goes in clear to no other machine, unless the address says so", async (context) => {
    // Another loopback address stands in for another machine.
    const [strict, lax] = await Promise.all([0, 1].map(() => startMailServer(context.onTestFinished, "127.0.0.2")));
    const { gateway, drained } = team(context, [
      [smtp, strict.url],
      [smtp, `${lax.url}?requireTLS=false`],
    ]);
    await (await gateway()).raise(alert());
    await drained(1);
    await until(() => expect(strict.connections).toBeGreaterThan(1));
    expect([strict.mails.length, lax.mails.length]).toEqual([0, 1]);
  });

  test("Slack gets no mention, link or formatting", async (context) => {
    const hook = await startWebhook(context.onTestFinished);
    const { gateway, drained } = team(context, [[{ ...webhook, format: "slack" }, hook.url]]);
    await (await gateway()).raise(alert({ cause: "<!channel>", message: "R&D <@U1>" }));
    await drained();
    expect(hook.requests[0].body).toMatchObject({
      text: "[Bureau] Circuit breaker open: &lt;!channel&gt;\n\n1970-01-01T00:00:00.000Z: R&amp;D &lt;@U1&gt;",
      mrkdwn: false,
    });
  });

  test("WeCom gets the count within 2,048 bytes, cut between characters", async (context) => {
    const hook = await startWebhook<{ text: { content: string } }>(context.onTestFinished);
    const { gateway, drained } = team(context, [[{ ...webhook, format: "wecom" }, hook.url]]);
    const stopped = await gateway();
    await stopped.stop();
    const alerts = Array.from({ length: 1_001 }, (_, n) =>
      alert({ message: "<@all>期😀".repeat(n < 5 ? 100_000 : 1) }),
    );
    // Each write is flushed, and the last of a thousand at once could time out.
    await pMap(alerts, stopped.raise, { concurrency: 20 });
    await gateway();
    await drained();
    const { content } = hook.requests[0].body.text;
    expect(content).toMatch(/^\[Bureau] Circuit breaker open \(1001 times\).*…$/s);
    expect(content).not.toMatch(/[<\uFFFD\p{Surrogate}]/u);
    expect(Buffer.byteLength(content)).toBeGreaterThan(2_040);
    expect(Buffer.byteLength(content)).toBeLessThanOrEqual(2_048);
  });
});

describe("mistakes", () => {
  test.for([
    ["", "ALERT_SECRET_MISSING"],
    ["hunter2", "ALERT_SECRET_INVALID"],
    ["smtp://hunter2@127.0.0.1:1", "ALERT_SECRET_INVALID"],
  ])("the webhook address %j is refused at start, and not repeated", async ([url, code], context) => {
    const error = await team(context, [[webhook, url]])
      .gateway()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ code, message: expect.stringContaining("URL_0") });
    expect(error.message).not.toContain("hunter2");
  });

  test("settings name variables, refuse an address in their place, and survive a second parse", () => {
    const settings = AlertSettings.parse({ groupWindow: "2m", channels: { ops: { ...webhook, urlEnv: "HOOK" } } });
    expect(AlertSettings.parse(settings)).toEqual({ ...settings, groupWindow: 120_000 });
    expect(alertSecretNames(settings)).toEqual(["HOOK"]);
    expect(() => AlertSettings.parse({ channels: { ops: { ...webhook, urlEnv: "https://example.com" } } })).toThrow(
      "not its value",
    );
  });

  test("an alert that is malformed or cannot be stored is refused", async (context) => {
    const hook = await startWebhook(context.onTestFinished);
    const broker = await startTestBroker({ provision: false });
    context.onTestFinished(broker.stop);
    const { raise } = await team(context, [[webhook, hook.url]], 100, broker).gateway();
    await expect(raise(alert({ cause: "" }))).rejects.toMatchObject({ code: "ALERT_INVALID" });
    await expect(raise(alert())).rejects.toMatchObject({ code: "ALERT_NOT_STORED", retryable: true });
  });
});
