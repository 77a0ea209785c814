import { afterAll, beforeAll, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { bureau, startSystem } from "../support/system.js";

const files = {
  "bureau.config.ts": `export default {
    name: "office",
    roles: { hr: { calls: ["knowledge.update@1", "knowledge.get@1"], knowledge: { read: ["/hr/"], write: ["/hr/"] } } },
    clients: { hr: { role: "hr" } },
  };`,
  "docs/hr/leave.md": "# 休假办法\n\n第一条 员工每年享有年假十天。\n\n第二条 婚假为三天。\n",
  "docs/board/memo.md": "# 会议纪要\n\n一、食堂九点关门。\n\n二、带薪休息增加到十五天。\n",
};
const PATH = "/hr/leave.md";
const LINK = ["--clause", "第一条", "--notice", "/board/memo.md", "--notice-clause", "二"];

let system;
beforeAll(async () => {
  system = await startSystem({ files });
  await system.cli("ingest", "docs");
});
afterAll(() => system?.stop());

const answer = async () => (await system.run("ask", { question: "员工每年享有年假几天？" })).output.answer;
const documents = async (...args) => {
  const { stdout, stderr } = await bureau(["documents", ...args], { cwd: system.dir });
  return stdout + stderr;
};

test.skipIf(!CHROMIUM)("a keeper corrects a title, a region and an amendment on a phone, and drops them", async () => {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ locale: "en-GB", viewport: { width: 375, height: 800 } });
    const { url, clients } = system.dev();
    await page.goto(`${url}/documents?path=${PATH}#token=${clients.admin.token}`);
    const save = async (form) => {
      await form.getByLabel("Reason").fill("checked");
      await form.getByLabel("Reason").press("Enter");
    };
    await page.getByText("Correct the dates").click();
    await page.getByRole("textbox", { name: "Title" }).fill("深圳休假办法");
    await page.getByRole("textbox", { name: "Region" }).fill("Shenzhen");
    await save(page.locator("details form").first());
    await page.getByText("Region: 深圳市").waitFor();
    await page.getByRole("heading", { name: "深圳休假办法" }).waitFor();

    await page.getByText("Correct an amendment").click();
    await page.getByLabel("The other document").selectOption("/board/memo.md");
    await page.getByLabel("Its clause").selectOption({ label: "二、带薪休息增加到十五天。" });
    await page.getByLabel("What it does").selectOption("replaces");
    await page.getByLabel("This document's clause").selectOption({ label: "第一条 员工每年享有年假十天。" });
    await save(page.locator("details form").last());
    await page.getByRole("note").getByText("十五天").waitFor();
    expect(await answer()).toContain("十五天");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);

    await documents("correct", "/board/memo.md", "--region", "440300");
    await page.goto(`${url}/compare?regions=440300`);
    await page.getByText("Replaced 第一条 (会议纪要)").waitFor();
    await page.goto(`${url}/documents?path=${PATH}`);

    for (const what of ["replaces", "Title", "Region"]) {
      const drop = page.getByRole("button", { name: new RegExp(`^Drop.*${what}`) });
      await drop.click();
      await drop.waitFor({ state: "detached" });
    }
    expect(await answer()).not.toContain("十五天");
  } finally {
    await browser.close();
  }
});

test("corrections from the command line reach a cached answer, hide their notice, and go with its erasure", async () => {
  expect(await answer()).not.toContain("十五天");
  expect(await documents("correct", PATH, ...LINK, "--as", "hr")).toContain("OUT_OF_SCOPE");
  expect(await documents("correct", PATH, "--region", "深圳", "--title", "办法 13812345678")).toContain(
    "title 办法 [PHONE], region 440300",
  );
  expect(await documents("correct", PATH, ...LINK, "--reason", "board minute")).toContain("corrected links 1");
  await system.cli("reindex", "--all");
  expect(await answer()).toContain("十五天");
  expect(await documents("show", PATH)).toMatch(
    /Corrected: \/board\/memo.md 二、 amends 第一条, by admin on .*: board minute/,
  );
  const hidden = await documents("show", PATH, "--as", "hr", "--json");
  expect(hidden).toContain('"amends"');
  expect(hidden).not.toMatch(/board|十五天/);

  const updates = async () => {
    const { runs } = (await system.http("GET", "/v1/runs?limit=200")).body;
    return JSON.stringify(await Promise.all(runs.map(({ runId }) => system.http("GET", `/v1/runs/${runId}`))));
  };
  expect(await updates()).toContain("board minute");
  expect((await system.cli("documents", "erase", "/board/memo.md")).json.unfinished).toEqual([]);
  expect(await updates()).not.toMatch(/board minute|13812345678/);
  await system.cli("ingest", "docs");
  expect(await answer()).not.toContain("十五天");
  expect((await system.cli("documents", "show", PATH)).json).toMatchObject({ region: "440300", linkCorrections: [] });
});
