import { expect, onTestFinished, test } from "vitest";
import { examplesIn } from "../../support/doc-examples.js";
import { eventually, startSystem, writeFiles } from "../../support/system.js";

const config = (rules) => `import { defineTeam } from "bureau";
import * as rules from "./masking.ts";
export default defineTeam({ name: "office", sources: { share: { folder: "./share", to: "/share/" } }, masking: [${rules}],
  ingest: { allowedContacts: ["help@acme.example"] } });`;

test("a team's rules mask names before they are recorded, and a new rule has documents read again", async () => {
  const files = {
    "masking.ts": examplesIn("extending.md")["masking.ts"],
    "bureau.config.ts": config("rules.staffNumber"),
    "docs/E700007/E700007_review.md": "# Review\n\nE700007 leads Bluebird this year.\n",
    "share/E700021.md": "# Lockers\n\nLockers are emptied on Fridays.\n",
    "share/E700028.bin": "not read",
    "docs/Nightjar plan.md": "# Plan\n\nNightjar starts in spring.\n",
  };
  const system = await startSystem({ files });
  onTestFinished(() => system.stop());
  const ingest = async () =>
    (await system.cli("ingest", "docs", "--to", "/docs/", "--prune")).json.documents.map(({ status }) => status);
  expect(await ingest()).toEqual(["added", "added"]);
  expect(await ingest()).toEqual(["unchanged", "unchanged"]);
  expect((await system.cli("inspect", "docs/E700007/E700007_review.md")).stdout).toContain("[STAFF_NUMBER] leads");

  const { body: file } = await system.http("POST", "/v1/files", {
    body: Buffer.from("Parking is free."),
    headers: { "content-type": "application/octet-stream" },
  });
  const sent = await system.run("ingest", { path: "/E700014.txt", file });
  expect(sent.output.path).toMatch(/^\/\[STAFF_NUMBER\]~\w{5}\.txt$/);
  const why = await system.run("why", { question: "Is parking free?", expect: { path: "/E700014.txt" } });
  expect(why.output.expected).toMatchObject({ fate: "quoted", source: sent.output.path });
  const title = "Parking for E700014: help@acme.example";
  const corrected = await system.run("knowledge.update@1", { path: "/E700014.txt", action: "correct", title });
  expect(corrected.output.title).toBe("Parking for [STAFF_NUMBER]: help@acme.example");
  expect((await system.cli("sync")).stdout).toContain("[STAFF_NUMBER]~");
  const { runs } = (await system.http("GET", "/v1/runs?limit=100")).body;
  const record = await Promise.all(runs.map(({ runId }) => system.until(runId)));
  expect(JSON.stringify(record)).toContain("[STAFF_NUMBER]_review");
  expect(JSON.stringify(record)).not.toMatch(/E7000/);

  const found = async () => JSON.stringify((await system.run("knowledge.search@1", { query: "leads starts" })).output);
  expect(await found()).toContain("Bluebird");
  await writeFiles(system.dir, { "bureau.config.ts": config("rules.staffNumber, rules.project") });
  await eventually(async () => !/Bluebird|Nightjar/.test(await found()));
  expect(await found()).toMatch(/\[PROJECT\] plan~/);
  expect(await ingest()).toEqual(["unchanged", "unchanged"]);
});
