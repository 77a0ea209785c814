import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parserDue } from "../../gateway/features/knowledge/rereader.js";
import { formatOfMediaType } from "../../ingest/formats/formats.js";
import { publicName } from "../../ingest/masking/paths.js";
import { loadTeam } from "../../team/load.js";
import { pinBuiltins } from "../../team/lock/pins.js";
import { checkRelease } from "../../team/release.js";
import { openReader } from "../../workers/builtin/parser.js";
import { lockGuard } from "../../workers/lock-guard.js";
import { examplesIn } from "../support/doc-examples.js";
import { writeFiles } from "../support/system.js";
import { mistakesIn } from "../team/folders.js";
import { read } from "./fixtures.js";

const example = examplesIn("extending.md")["formats/faq.ts"];

async function folderWith(source) {
  const dir = await mkdtemp(join(tmpdir(), "bureau-format-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  const config = 'import { faqFormat } from "./formats/faq.ts"; export default { name: "desk", formats: [faqFormat] };';
  await writeFiles(dir, { "formats/faq.ts": source, "bureau.config.ts": config });
  return dir;
}

test("the manual's format is read in the child process, masked, and only at the version that its worker knows", {
  timeout: 60_000,
}, async () => {
  const dir = await folderWith(example);
  const team = await loadTeam(dir);
  expect(team.manifest.formats).toEqual([{ name: "faq", version: "1.0.0", extensions: [".faq"] }]);
  const [reader, late] = await Promise.all([0, 1].map(() => openReader(team.ingest, {}, team)));
  onTestFinished(() => Promise.all([reader.close(), late.close()]));
  const faq = { title: "Parking", entries: [{ question: "Who helps?", answer: "Call 13812345678." }] };
  const file = { name: "a.FAQ", bytes: Buffer.from(JSON.stringify(faq)) };
  expect(await reader.read(file)).toMatchObject({
    title: "Parking",
    parser: "faq@1.0.0",
    text: "Who helps?\nCall [PHONE].",
  });
  await expect(reader.read({ ...file, bytes: Buffer.from("{") })).rejects.toMatchObject({ code: "DOCUMENT_CORRUPT" });
  await writeFiles(dir, { "formats/faq.ts": example.replace("1.0.0", "1.1.0") });
  await expect(late.read(file)).rejects.toThrow("changed since");
});

test("a mistake is named with its file and line", async () => {
  const mistakesWith = async (from, to) => mistakesIn(loadTeam(await folderWith(example.replace(from, to))));
  expect(await mistakesWith('".faq"', '"faq"')).toEqual([
    expect.stringMatching(/^faq.ts:\d DEFINITION_INVALID .*use a dot/),
  ]);
  expect(await mistakesWith('"faq"', '"pdf"')).toEqual([expect.stringMatching(/^faq.ts:\d NAME_TAKEN/)]);
});

const ledger = { name: "ledger", version: "1.1.0", extensions: [".csv"], mediaTypes: ["text/x-ledger"] };

describe("what a format returns", () => {
  const readBy = (parse) => read("a.csv", "Tea is free.", {}, { formats: [{ ...ledger, read: parse }] });

  test.each([
    ["Markdown", () => "Tea is ~~not~~ free.", "Tea is free."],
    ["HTML", async () => ({ html: "<p>Tea is <s>not</s> free." }), "Tea is free."],
    [
      "blocks",
      () => [
        { kind: "paragraph", text: " Fees:\u200b\n" },
        {
          kind: "table",
          rows: [
            ["a", "b"],
            ["1", "2"],
          ],
        },
      ],
      "Fees:\na | b\n1 | 2",
    ],
    ["another format's reading", (bytes, context) => context.read("inner.txt", bytes), "Tea is free."],
  ])("may be %s", async (_, parse, text) => {
    expect(await readBy(parse)).toMatchObject({ text, parser: "ledger@1.1.0" });
  });

  test.each([
    [() => undefined, "FORMAT_FAULTY"],
    [() => [{ kind: "paragraph", text: 5 }], "FORMAT_FAULTY"],
    [() => "", "DOCUMENT_EMPTY"],
    [(bytes, context) => context.read("again.csv", bytes), "DOCUMENT_TOO_LARGE"],
  ])("%s is refused as %s", async (parse, code) => {
    await expect(readBy(parse)).rejects.toMatchObject({ code });
  });

  test("keeps the roles that an inner file requires", async () => {
    const inner = Buffer.from("---\nrequired_roles: [legal]\n---\nText.");
    expect((await readBy((_, context) => context.read("a.md", inner))).requiredRoles).toEqual(["legal"]);
  });
});

test.each([
  ["/a.md", "markdown@2.0.0", [ledger], undefined],
  ["/a.csv", "ledger@1.0.0", [ledger], "ledger@1.1.0"],
  ["/a.csv", "ledger@1.2.0", [ledger], undefined],
  ["/a.csv", "csv@2.0.0", [ledger], "ledger@1.1.0"],
  ["/a.csv", "ledger@1.1.0", undefined, "csv@2.0.0"],
  ["/a.faq", "faq@1.0.0", undefined, undefined],
])("whether %s, read by %s, is read again", (path, parser, formats, due) => {
  expect(parserDue({ path, parser }, formats)).toBe(due);
});

test("a media type finds its format, and a masked name keeps a team's extension", async () => {
  expect(
    ["Text/X-Ledger; charset=gbk", "text/csv", "video/mp4"].map((type) => formatOfMediaType(type, [ledger])?.name),
  ).toEqual(["ledger", "csv", undefined]);
  const shown = await publicName("13812345678.faq");
  expect([shown, await publicName(shown)]).toEqual([expect.stringMatching(/^\[PHONE\]~\w{5}\.faq$/), shown]);
});

test("a lock from before a format was added still passes, and the parser works under it", async () => {
  const team = await loadTeam(await folderWith(example));
  const {
    parsers: { pptx: _, ...parsers },
    models,
  } = pinBuiltins(team.definition);
  const lock = { format: 1, skills: {}, documents: {}, parsers, models };
  expect((await checkRelease({ ...team, lock })).problems).toMatchObject([
    { severity: "warning", code: "LOCK_OUTDATED" },
  ]);
  expect((await lockGuard({ name: "parser", code: team, log: {} }))(lock)).toBe(true);
});
