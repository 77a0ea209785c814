import { expect, test } from "vitest";
import { IngestSettings } from "../../../contracts/knowledge/document.js";
import { readDocument } from "../../../ingest/pipeline.js";
import { libraryOf } from "./notices.js";

test.for([
  ["NORTH QUAY FERRIES\nDECK SAFETY MANUAL\n\nWear a lifejacket.", "DECK SAFETY MANUAL"],
  ["DECK SAFETY MANUAL\nBOARDING RULES\n\nWear a lifejacket.", "DECK SAFETY MANUAL"],
  ["From: Fleet Office\nSubject: New lifejackets\n\nThey arrive in May.", "New lifejackets"],
  ["MEMORANDUM\n\nTo: All crews\nRe: New lifejackets\n\nThey arrive in May.", "New lifejackets"],
])("the title of %j", async ([text, title]) => {
  expect((await readDocument({ name: "a.txt", bytes: Buffer.from(text) }, IngestSettings.parse({}))).title).toBe(title);
});

const CHANGE = '"two ropes" is replaced by "three ropes".';

test.for([
  ["Deck Manual, Chapter 2: Mooring", "2.1", `# Revision 4 to the Deck Manual\nItem 1. In para 2.1, ${CHANGE}`],
  ["Crew Agreement", "Clause 1.", `# Side Letter No. 3 to the Crew Agreement\nIn Clause 1, ${CHANGE}`],
])("a notice reaches %s", async ([title, label, notice]) => {
  const rules = `# ${title}\n${label} Use two ropes at the bow.\n${label.replace(/1(?!.*1)/, "2")} Check each knot.`;
  const library = await libraryOf({ "/rules": rules, "/notice": notice });
  expect(await library.changes("/rules")).toEqual([expect.stringMatching(/^substitutes .*two ropes>three ropes$/)]);
});

test("a change to a lettered standard, which is no numbered clause, counts for its whole document", async () => {
  const library = await libraryOf({
    "/rules": "# Deck Standards\nD1 Use two ropes at the bow.",
    "/notice": `# Changes to the Deck Standards\nIn Standard D1, ${CHANGE}`,
  });
  expect(await library.changes("/rules")).toEqual(["unclear ?"]);
});
