import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { eventually, startSystem } from "../support/system.js";
import { page as html, startSite } from "../support/web-site.js";

describe.skipIf(!CHROMIUM)("a synced site in the console (skipped where Chromium is not on PATH)", () => {
  let [system, browser, site] = [];
  beforeAll(async () => {
    site = await startSite({
      "/": html("Help", "Welcome to the help desk.", ["refunds", "old", "<b>x"]),
      "/refunds": html("Refunds", "A refund is paid within 14 days of the return."),
    });
    const config = `export default { name: "shop", sources: { help: { web: "${site.url}/", to: "/help/", every: "1s" } } };`;
    [system, browser] = await Promise.all([startSystem({ files: { "bureau.config.ts": config } }), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser?.close(), system?.stop(), site?.stop()]));

  async function open(path, options = {}) {
    const page = await browser.newPage({ locale: "en-GB", ...options });
    page.setDefaultTimeout(60_000);
    await page.goto(`${system.dev().url}${path}#token=${system.dev().clients.admin.token}`);
    return page;
  }

  test("a page that is edited, and then deleted, changes the answer with no command", async () => {
    const page = await open("/ask");
    const answered = (pattern) =>
      eventually(async () => {
        await page.reload();
        await page.getByRole("textbox").fill("Within how many days is a refund paid?");
        await page.keyboard.press("Enter");
        await page
          .getByText(/A refund is paid within|Not found/)
          .first()
          .waitFor();
        return pattern.test(await page.locator("main").innerText());
      });
    await answered(/14 days/);
    expect(await page.getByRole("link", { name: `${site.url}/refunds` }).getAttribute("href")).toBe(
      `${site.url}/refunds`,
    );
    site.pages.set("/refunds", html("Refunds", "A refund is paid within 30 days of the return."));
    await answered(/30 days/);
    site.pages.delete("/refunds");
    await answered(/Not found/);
  });

  test("the Sources page lists what was left out, and says why a sync failed, at phone width in Chinese too", async () => {
    const page = await open("/sources");
    await page.getByText("Left out (3)").click();
    await page.getByText(`${site.url}/old: it answered 404`).waitFor();
    site.pages.delete("/");
    await page.getByRole("button", { name: "Sync now" }).click();
    await page.getByText(`${site.url}/: it answered 404.`).waitFor();

    const phone = await open("/sources", { locale: "zh-CN", viewport: { width: 375, height: 700 } });
    await phone.getByRole("button", { name: "立即同步" }).waitFor();
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  });
});
