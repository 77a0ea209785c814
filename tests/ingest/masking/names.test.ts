import { expect, test } from "vitest";
import { createReader } from "../../../ingest/reader.js";
import { defaultCacheDir } from "../../../knowledge/encoders/cache-dir.js";
import { prepareEncoder } from "../../../knowledge/encoders/weights/prepare.js";
import { read } from "../fixtures.js";

const nerModel = "dslim/bert-base-NER";
const LETTER = [
  "---\nauthor: Margaret O'Neill\n---",
  "## Claims",
  "Margaret O'Neill of Northwind in Boston approves claims. José Álvarez pays them, and Peter Hall audits them.",
  "| Step | Owner |\n| - | - |\n| Pay | Álvarez, José |",
].join("\n\n");

test("names stay unless a model is named", async () => {
  expect((await read("a.md", LETTER)).text).toContain("Margaret O'Neill");
});

test("a real model's names are masked everywhere, but for allowed ones", { timeout: 300_000 }, async ({ skip }) => {
  const model = await prepareEncoder(
    { model: nerModel, task: "token-classification" },
    { cacheDir: defaultCacheDir() },
  ).catch((error) =>
    error.code === "MODEL_UNAVAILABLE"
      ? skip(`${nerModel} cannot be downloaded here: ${error.message}`)
      : Promise.reject(error),
  );
  const document = await read("a.md", LETTER, { nerModel, nerModelFolder: model.dir, allowedContacts: ["Peter Hall"] });
  expect(document.text).toContain(
    "[NAME] of Northwind in Boston approves claims. [NAME] pays them, and Peter Hall audits them.",
  );
  expect(JSON.stringify(document)).not.toMatch(/Margaret|Neill|José|lvarez/);
});

test("a model that does not load refuses the file, so that no name gets through", async () => {
  const refusal = { code: "NER_UNAVAILABLE" };
  await expect(read("a.md", LETTER, { nerModel, nerModelFolder: "tests/ingest" })).rejects.toMatchObject(refusal);
  expect(() => createReader({ nerModel })).toThrow(expect.objectContaining(refusal));
});
