import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { IngestSettings } from "../../../contracts/knowledge/document.js";
import { nameRulesOf } from "../../../contracts/knowledge/masking.js";
import { publicName } from "../../../ingest/masking/paths.js";
import { readDocument } from "../../../ingest/pipeline.js";
import { loadTeam } from "../../../team/load.js";
import { importTeamModule } from "../../../team/source/modules.js";
import { scratchFolder } from "../../knowledge/office.js";
import { examplesIn } from "../../support/doc-examples.js";
import { writeFiles } from "../../support/system.js";

const dir = await scratchFolder();
afterAll(() => rm(dir, { recursive: true, force: true }));
const source = examplesIn("extending.md")["masking.ts"];
await writeFiles(dir, { "masking.ts": source });
const badge = { name: "badge", placeholder: "[BADGE]", labels: ["Badge ID", "工号"] };
const locker = { name: "locker", placeholder: "[LOCKER]", labels: ["Locker"], pattern: /\d{3}/ };
const RULES = [...Object.values(await importTeamModule(join(dir, "masking.ts"))), badge, locker];

function read(text, { name = "note.md", masking = RULES, ...settings } = {}) {
  return readDocument({ name, bytes: Buffer.from(text) }, IngestSettings.parse(settings), { masking });
}

test.each([
  ["Ask E700007 or E700008, on 13812345678.", "Ask [STAFF_NUMBER] or E700008, on [PHONE]."],
  ["请找Ｅ７００００７办理。", "请找[STAFF_NUMBER]办理。"],
  ["Bluebird ships in May.", "[PROJECT] ships in May."],
  ["Diagnosis: type 2 diabetes, mild. Review in May.", "Diagnosis: [DIAGNOSIS]. Review in May."],
  ["診斷：哮喘，科室：内科", "診斷：[DIAGNOSIS]，科室：内科"],
  ["诊断（初步）：哮喘。", "诊断（初步）：[DIAGNOSIS]。"],
  ["A diagnosis is needed for sick leave.", "A diagnosis is needed for sick leave."],
  ["Diagnosis:\n\nAsthma\n\nRest for a week.", "Diagnosis:\n[DIAGNOSIS]\nRest for a week."],
  ["Her badge ID is K-20417 now.\n\nK-20417 opens door 4.", "Her badge ID is [BADGE] now.\n[BADGE] opens door 4."],
  ["Locker 417 is hers. Room 417 is not.", "Locker [LOCKER] is hers. Room 417 is not."],
])("%s", async (text, masked) => {
  expect((await read(text)).text).toBe(masked);
});

test.each([
  ["Ward,Diagnosis,Days\nA,Asthma,3\nB,Gout,4", "Ward | Diagnosis | Days\nA | [DIAGNOSIS] | 3\nB | [DIAGNOSIS] | 4"],
  ["Badge ID,Team\n4471,Sales\n4472,Legal", "Badge ID | Team\n[BADGE] | Sales\n[BADGE] | Legal"],
  ["工号,4471\n部门,财务", "工号 | [BADGE]\n部门 | 财务"],
  ["Ward,A\nDiagnosis,Asthma\nDays,3", "Ward | A\nDiagnosis | [DIAGNOSIS]\nDays | 3"],
])("in the table %j", async (csv, masked) => {
  expect((await read(csv, { name: "list.csv" })).text).toBe(masked);
});

test("a rule reaches the title, the fields and the name, and says what it masked", async () => {
  const text =
    "---\ntitle: Review of E700007\nauthor: Bluebird desk\nurl: https://hr.example/E700007\n---\nE700007 did well.";
  const document = await read(text, { name: "E700007_review.md" });
  expect(JSON.stringify(document)).not.toMatch(/700007|Bluebird/);
  expect(document).toMatchObject({ title: "Review of [STAFF_NUMBER]", masked: { STAFF_NUMBER: 1 } });
  expect(document.warnings[0].message).toContain("1 [STAFF_NUMBER] value (line");
});

test("an allowed value stays", async () => {
  expect((await read("Ask E700007 or E700014.", { allowedContacts: ["E700007"] })).text).toBe(
    "Ask E700007 or [STAFF_NUMBER].",
  );
});

test.each([
  ["E700008_review.pdf", "[STAFF_NUMBER]_review"],
  ["bluebird plan.pdf", "[PROJECT] plan"],
  ["工号4471_13812345678.pdf", "工号[BADGE]_[PHONE]"],
  ["diagnosis: gout.pdf", "diagnosis: [DIAGNOSIS]"],
])("the name %s is masked from the manifest alone, once", async (name, stem) => {
  const rules = JSON.parse(JSON.stringify(nameRulesOf(RULES)));
  const shown = await publicName(name, rules);
  expect([
    shown.slice(0, -10),
    await publicName(shown, rules),
    await publicName(await publicName(name), rules),
  ]).toEqual([stem, shown, shown]);
});

test.each([
  ["throws", { find: (text) => JSON.parse(text) }],
  ["returns nothing", { find() {} }],
  ["is async", { find: async () => [] }],
  ["returns words", { find: (text) => [text] }],
  ["runs past the text", { find: () => [{ start: 0, end: 999 }] }],
  ["turns a span round", { find: () => [{ start: 2, end: 1 }] }],
  ["forgets to return from its check", { pattern: /secret/, check() {} }],
  ["finds in the name what inNames does not", { find: (text) => (text === "note.md" ? [{ start: 0, end: 4 }] : []) }],
])("a rule that %s fails the file, and quotes none of it", async (_name, rule) => {
  const error = await read("A secret.", { masking: [{ name: "own", placeholder: "[OWN]", ...rule }] }).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: "MASKING_FAILED", message: expect.not.stringContaining("secret") });
});

async function teamWith(rules, more = "") {
  const config = `import * as rules from "./masking.ts";\nexport default { name: "office", masking: Object.values(rules), ${more} };`;
  await writeFiles(dir, { "masking.ts": rules, "bureau.config.ts": config });
  return loadTeam(dir);
}

test("the revision follows what a rule uses, and nothing else", async () => {
  const revisionOf = async (...given) => (await teamWith(...given)).manifest.masking.revision;
  const first = await revisionOf(source);
  expect(await revisionOf(`${source}\nconst unused = 1;`, 'timeZone: "Asia/Shanghai"')).toBe(first);
  expect(await revisionOf(source.replace("% 7", "% 9"))).not.toBe(first);
  expect(await revisionOf(source.replace("{Ll}+", "{Ll}*"))).not.toBe(first);
});

test("a mistake in a rule is named with its file and line", async () => {
  await expect(teamWith(source.replace("[DIAGNOSIS]", "hidden"))).rejects.toThrow(/masking\.ts:10.*placeholder/s);
  await expect(teamWith(source.replace(/ {2}inNames.*\n/, ""))).rejects.toThrow(/masking\.ts:18.*inNames/s);
});
