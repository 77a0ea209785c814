import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { examplesIn } from "../../../support/doc-examples.js";
import { eventually, startSystem, type TestSystem, writeFiles } from "../../../support/system.js";
import { command, page, sourcesFound, statuses } from "./office.js";

const example = examplesIn("extending.md")["formats/faq.ts"];
let system: TestSystem;
const ingest = (path: string) => command(system, "ingest", path, "--to", "/kb/", "--json");

beforeAll(async () => {
  const logo = sharp({ create: { width: 200, height: 80, channels: 3, background: "navy" } });
  system = await startSystem({
    files: {
      "bureau.config.ts":
        'import { faqFormat } from "./formats/faq.ts"; export default { name: "desk", formats: [faqFormat] };',
      "formats/faq.ts": example,
      "kb/parking.faq": JSON.stringify({ title: "Parking", entries: [{ question: "Where?", answer: "On level 3." }] }),
      "kb/lunch.md": page("Lunch", "The canteen opens at noon."),
      "kb/logo.png": await logo.png().toBuffer(),
    },
  });
});
afterAll(() => system?.stop());

test("a folder's own formats are found, and a logo fails only when it is named", async () => {
  const { code, json } = await ingest("kb");
  expect([code, statuses({ json })]).toEqual([
    0,
    { "/kb/logo.png": "skipped", "/kb/lunch.md": "added", "/kb/parking.faq": "added" },
  ]);
  expect((await ingest("kb/logo.png")).json).toMatchObject({
    ok: false,
    documents: [{ error: { code: "DOCUMENT_EMPTY" } }],
  });
});

test("a raised version has its documents read again, and no others", async () => {
  const raised = example.replace("1.0.0", "1.1.0").replace("{answer}", "{answer} Bring a permit.");
  await system.reloadAfter(() => writeFiles(system.dir, { "formats/faq.ts": raised }));
  await eventually(() => system.log().includes("Stored documents were read again"));
  expect(system.log()).toContain('"read":1,"failed":0');
  expect(await sourcesFound(system, "permit")).toEqual(["/kb/parking.faq"]);
});
