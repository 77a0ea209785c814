import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import Database from "libsql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { startSystem } from "../support/system.js";

describe.skipIf(!CHROMIUM)("a keeper in the console (skipped where Chromium is not on PATH)", () => {
  let system;
  let browser;
  beforeAll(async () => {
    const files = {
      "office/rules.md": "# Office Rules\n\nLockers stand in the basement.\n\nThe canteen opens at noon.",
    };
    [system, browser] = await Promise.all([startSystem({ files }), launchBrowser()]);
    await system.cli("ingest", "office", "--to", "/office/");
  });
  afterAll(() => Promise.all([browser?.close(), system?.stop()]));

  async function open(path, options = {}) {
    const { url, clients } = system.dev();
    const page = await browser.newPage({ locale: "en-GB", ...options });
    page.setDefaultTimeout(60_000);
    await page.goto(`${url}${path}#token=${clients.admin.token}`);
    return page;
  }

  /** A stand-in for a night: a gateway keeps the broker's time, so the declines in its index are moved back instead. */
  async function passTheNight() {
    await system.http("GET", "/v1/answers/declined");
    await system.halt();
    const file = (await readdir(system.dataDir, { recursive: true })).find((name) => name.endsWith("index.db"));
    const index = new Database(join(system.dataDir, file));
    index.exec("UPDATE declines SET at = at - 86400000");
    index.close();
    await system.launch();
  }

  test("finds yesterday's commonest unanswered question, pins an answer, and gets it for a rewording", async () => {
    const asked = [
      "Is there a sauna?",
      "Where can I park my bike?",
      "where can I park my bike",
      "Is bike parking covered?",
    ];
    for (const question of asked) await system.run("ask", { question });
    await passTheNight();
    for (let times = 0; times < 4; times++) await system.run("ask", { question: "Who waters the plants?" });

    const page = await open("/ask");
    await page.getByRole("link", { name: "Unanswered" }).click();
    await page.locator("article").first().getByRole("heading", { name: "Who waters the plants?" }).waitFor();
    await page.getByRole("button", { name: "Yesterday" }).click();
    const commonest = page.locator("article").first();
    await commonest.getByRole("heading", { name: /where can I park my bike.*Asked 3×/i }).waitFor();
    await commonest.getByRole("button", { name: "Pin an answer" }).click();
    await page.getByRole("textbox", { name: "Answer", exact: true }).fill("In the <b>shed</b> behind building B.");
    await page.getByRole("button", { name: "Pin it" }).click();
    await commonest.getByText("Now answered").waitFor();
    await commonest.getByRole("button", { name: "Give it that answer" }).click();
    await commonest.getByText("Still open").waitFor({ state: "detached" });
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Get the golden case").click(),
    ]);
    expect(await readFile(await download.path(), "utf8")).toContain("Is bike parking covered?");

    await page.getByRole("link", { name: "Ask", exact: true }).click();
    await page.getByRole("textbox").fill("Where do I park a bicycle?");
    await page.keyboard.press("Enter");
    await page.getByText("In the <b>shed</b> behind building B.").waitFor();
    await page.getByText("A pinned answer, by admin.").waitFor();
  });

  test("picks a passage, sees it flagged, and removes it, in Chinese on a phone", async () => {
    const page = await open("/pinned", { locale: "zh-CN", viewport: { width: 375, height: 700 } });
    await page.getByRole("button", { name: "指定答案" }).click();
    await page.getByLabel("问题").fill("外套放哪里？");
    await page.getByRole("button", { name: "选取段落" }).click();
    await page.getByLabel("搜索段落").fill("lockers");
    await page.keyboard.press("Enter");
    await page.getByRole("radio", { name: /Lockers stand/ }).check();
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
    await page.getByRole("button", { name: "指定", exact: true }).click();
    await page.getByText("已生效").waitFor();
    expect((await system.run("ask", { question: "外套放在哪儿" })).output.answer).toBe(
      "Lockers stand in the basement. [1]",
    );

    await system.cli("documents", "deprecate", "/office/rules.md");
    await page.reload();
    const flagged = page.locator("article", { hasText: "待复核" });
    await flagged.getByText("已停用").waitFor();
    await flagged.getByRole("button", { name: "移除" }).click();
    await flagged.getByRole("button", { name: "确定移除" }).click();
    await flagged.waitFor({ state: "detached" });
  });
});
