import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { startSystem } from "../support/system.js";

const POLLING = `steps:
  poll: { skill: procurement.remind@1, input: { order: a }, repeat: { every: "\${round < 5 ? '0s' : '1d'}" }, unless: got }
  got: { waitFor: { signal: delivered } }
  late: { waitFor: { signal: delivered, timeout: 1ms, onTimeout: continue } }`;

describe.skipIf(!CHROMIUM)("a waiting run in the console (skipped where Chromium is not on PATH)", () => {
  let system;
  let browser;
  beforeAll(async () => {
    const files = { "workflows/polling.yaml": POLLING };
    [system, browser] = await Promise.all([startSystem({ team: "examples/laptop", files }), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser?.close(), system?.stop()]));

  async function open(workflow, input, waits, locale = "en-GB") {
    const runId = await system.start(workflow, input);
    await system.until(
      runId,
      ({ waitingFor }) => waitingFor.filter(({ until }) => Date.parse(until) > Date.now() + 60_000).length === waits,
    );
    const { url, clients } = system.dev();
    const page = await browser.newPage({ locale });
    page.setDefaultTimeout(60_000);
    await page.goto(`${url}/runs/${runId}#token=${clients.admin.token}`);
    await page.locator(".node").first().waitFor();
    return {
      page,
      runId,
      nodes: async () => (await page.locator(".node").allInnerTexts()).map((text) => text.replace(/\s+/g, " ")),
    };
  }

  test("says what each step waits for, and follows the signal", async () => {
    const { page, runId, nodes } = await open("laptop", { employee: "li" }, 2);
    expect(await nodes()).toEqual(expect.arrayContaining(["delivered Waiting · Signal", "patience Waiting · Sleep"]));
    await page.getByText(/delivered waits for the signal delivered, until \d+ \w+ 20/).waitFor();
    await system.http("POST", `/v1/runs/${runId}/signals/delivered`, { as: "procurement", body: { serial: "S1" } });
    await page.getByText("li@example.com").first().waitFor();
    await page.getByText("delivered (procurement)").waitFor();
    await expect
      .poll(nodes, { timeout: 60_000 })
      .toEqual(expect.arrayContaining(["patience Skipped · Sleep", "remind Skipped"]));
  });

  test("shows a loop's latest rounds, and a wait that timed out", async () => {
    const { nodes } = await open("polling", {}, 2);
    expect(await nodes()).toEqual(
      expect.arrayContaining(["poll +2 more Waiting · Loop", "poll#5 it", "late Timed out · Signal"]),
    );
  });

  test("shows the waits of code, in Chinese too", async () => {
    const { page, nodes } = await open("laptops.request", { employee: "wu" }, 2, "zh-CN");
    expect(await nodes()).toEqual(expect.arrayContaining(["signal:delivered 等待中 · 信号", "sleep 等待中 · 休眠"]));
    await page.getByText("正在等待信号 delivered").waitFor();
  });

  test("counts the waits in its metrics", async () => {
    const { body } = await system.http("GET", "/metrics");
    for (const line of [
      'bureau_signals_total{workflow="laptop",client="procurement"} 1',
      'bureau_waits_total{workflow="laptop",by="signal"} 1',
      'bureau_waits_total{workflow="polling",by="timeout"} 1',
      'bureau_runs_waiting{workflow="polling"} 1',
      "bureau_timer_lag_seconds 0",
    ])
      expect(body.split("\n")).toContain(line);
  });
});
