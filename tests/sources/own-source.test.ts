import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadTeam } from "../../team/load.js";
import { examplesIn } from "../support/doc-examples.js";
import { writeFiles } from "../support/system.js";
import { startSite } from "../support/web-site.js";
import { syncing } from "./harness.js";

test("the manual's source pages through its listing, and reads only what changed", async () => {
  const listing = (id, revision, next) => JSON.stringify({ articles: [{ id, revision }], next });
  const text = (body) => (_, response) => response.end(body);
  const site = await startSite({
    "/articles": listing(1, "a", "/articles?page=2"),
    "/articles?page=2": listing(2, "a"),
    "/articles/1.md": text("One"),
    "/articles/2.md": text("Two"),
  });
  const dir = await mkdtemp(join(tmpdir(), "bureau-source-"));
  onTestFinished(() => Promise.all([site.stop(), rm(dir, { recursive: true })]));
  await writeFiles(dir, {
    "sources/faq.ts": examplesIn("extending.md")["sources/faq.ts"],
    "bureau.config.ts": `import { faq } from "./sources/faq.ts"; export default { name: "desk", sources: { faq: faq("${site.url}") } };`,
  });
  const { manifest, definition } = await loadTeam(dir);
  expect(manifest.roles["source-faq"]).toMatchObject({ network: [new URL(site.url).host], secrets: ["FAQ_TOKEN"] });

  const source = syncing(definition.sources.faq, { secrets: { FAQ_TOKEN: "open" } });
  await source.sync();
  expect(site.requests[0].headers.authorization).toBe("Bearer open");
  site.sent();
  site.pages.set("/articles?page=2", listing(2, "b")).set("/articles/2.md", text("Two again"));
  await source.sync();
  expect([site.sent().filter((path) => path.endsWith(".md")), source.text("/faq/2.md")]).toEqual([
    ["/articles/2.md"],
    "Two again",
  ]);
  site.pages.delete("/articles?page=2");
  expect([(await source.sync()).ok, source.paths()]).toEqual([false, ["/faq/1.md", "/faq/2.md"]]);
});
