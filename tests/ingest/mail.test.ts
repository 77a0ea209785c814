import { readFileSync } from "node:fs";
import CFB from "cfb";
import iconv from "iconv-lite";
import MailComposer from "nodemailer/lib/mail-composer";
import { describe, expect, test } from "vitest";
import { innerFilesDue } from "../../gateway/features/knowledge/rereader.js";
import { formatsRevision } from "../../ingest/formats/formats.js";
import { linesRead, read } from "./fixtures.js";

const saved = (name) => readFileSync(new URL(`saved/${name}`, import.meta.url));
const eml = (mail) =>
  new MailComposer({ from: "HR Office <hr@corp.example>", to: "Jane Doe <jane@corp.example>", ...mail })
    .compile()
    .build();

/** LibreOffice writes no .msg, so this one is built by Microsoft's [MS-OXMSG]. Keys are property tags. */
function msg(message) {
  const file = CFB.utils.cfb_new();
  const write = (folder, { attachments = [], inner, ...properties }, headerBytes) => {
    const fixed = [Buffer.alloc(headerBytes)];
    for (const [tag, value] of Object.entries(properties)) {
      if (typeof value === "number" || typeof value === "bigint") {
        const entry = Buffer.alloc(16);
        entry.writeUInt32LE(Number.parseInt(tag, 16));
        entry.writeBigUInt64LE(BigInt(value), 8);
        fixed.push(entry);
      } else
        CFB.utils.cfb_add(
          file,
          `${folder}/__substg1.0_${tag}`,
          typeof value === "string" ? Buffer.from(value, "utf16le") : value,
        );
    }
    CFB.utils.cfb_add(file, `${folder}/__properties_version1.0`, Buffer.concat(fixed));
    for (const [at, each] of attachments.entries()) write(`${folder}/__attach_version1.0_#0000000${at}`, each, 8);
    if (inner) write(`${folder}/__substg1.0_3701000D`, inner, 24);
  };
  write("", { "001A001F": "IPM.Note", ...message }, 32);
  return CFB.write(file, { type: "buffer" });
}

function storedRtf(rtf) {
  const header = Buffer.alloc(16);
  header.writeUInt32LE(rtf.length + 12);
  header.writeUInt32LE(rtf.length, 4);
  header.write("MELA", 8);
  return Buffer.concat([header, Buffer.from(rtf)]);
}

const html = '<p>Leave is <s>10</s>15 days. Ask hr@corp.example.</p><img src="cid:map">';
const letter = await eml({
  subject: "年假 rules",
  date: "Tue, 4 Mar 2025 01:00:00 +0800",
  text: "Leave is 10 15 days.",
  html,
  attachments: [
    { filename: "map.png", cid: "map", content: "x" },
    { filename: "13812345678 deck.pptx", content: saved("deck.pptx") },
    { filename: "films.zip", content: "x" },
    { filename: "broken.pdf", content: "x" },
    {
      filename: "Earlier.eml",
      contentType: "message/rfc822",
      content: await eml({ subject: "Earlier", text: "Ask early." }),
    },
  ],
});
const outlookLetter = msg({
  "0037001F": "年假 rules",
  "0C1A001F": "HR Office",
  "00390040": BigInt(Date.parse("2025-03-04T01:00:00Z") + 11_644_473_600_000) * 10_000n,
  "1000001F": "Leave is 10 15 days.",
  "10130102": Buffer.from(html),
  attachments: [
    { "3707001F": "map.png", "3712001F": "map", "37010102": Buffer.from("x") },
    { "3707001F": "13812345678 deck.pptx", "37010102": saved("deck.pptx") },
    { "3707001F": "films.zip", "37010102": Buffer.from("x") },
    { "3707001F": "broken.pdf", "37010102": Buffer.from("x") },
    { "3001001F": "Earlier", inner: { "0037001F": "Earlier", "1000001F": "Ask early." } },
  ],
});

test.each([
  [".eml", letter],
  [".msg", outlookLetter],
])("a %s file gives its HTML body and its attachments, masked, and names those not read", async (extension, bytes) => {
  const document = await read(`letter${extension}`, bytes);
  expect(document).toMatchObject({
    title: "年假 rules",
    origin: { author: "HR Office" },
    validity: { issued: expect.stringMatching(/^2025-03-0/) },
  });
  expect(document.chunks[0].text).toBe("Leave is 15 days. Ask [EMAIL].");
  expect(document.chunks.find(({ text }) => text.includes("twice a year")).locator).toEqual({
    attachment: "[PHONE] deck.pptx",
    slide: 2,
  });
  expect(document.chunks.at(-1)).toMatchObject({ text: "Ask early.", locator: { attachment: `Earlier${extension}` } });
  expect(document.warnings.filter(({ code }) => code === "PART_NOT_READ").map(({ message }) => message)).toEqual([
    'The attachment "films.zip" was not read. Its format is not supported.',
    expect.stringMatching(/"broken.pdf" was not read. The file is corrupt/),
  ]);
  expect(JSON.stringify(document)).not.toMatch(/13812345678|corp\.example|Jane|map\.png/);
});

describe("character sets", () => {
  const gbk = (text) => iconv.encode(text, "gbk");
  const wrapped = String.raw`{\rtf1\ansi\ansicpg936\fromhtml1 {\*\htmltag <p>}\'c4\'ea\'bc\'d9{\*\htmltag <s>}x{\*\htmltag </s></p>}}`;

  test.each([
    [
      "stated.eml",
      `Subject: =?gb2312?B?${gbk("通知").toString("base64")}?=\nContent-Type: text/plain; charset=gb2312\nContent-Transfer-Encoding: base64\n\n${gbk("年假").toString("base64")}`,
    ],
    ["unstated.eml", gbk("Subject: 通知\r\n\r\n年假")],
    ["unstated-base64.eml", `Subject: 通知\nContent-Transfer-Encoding: base64\n\n${gbk("年假").toString("base64")}`],
    ["called-ascii.eml", gbk("Subject: 通知\nContent-Type: text/plain; charset=us-ascii\n\n年假")],
    ["called-western.eml", "Subject: 通知\nContent-Type: text/plain; charset=iso-8859-1\n\n年假"],
    ["unclosed.eml", "Subject: 通知\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n年假\n--b\n"],
    ["marked.eml", "\ufeffSubject: 通知\n\n年假"],
    ["ansi.msg", msg({ "3FFD0003": 936, "0037001E": gbk("通知"), "1000001E": gbk("年假") })],
    ["html-in-rtf.msg", msg({ "0037001F": "通知", "10090102": storedRtf(wrapped) })],
    [
      "rtf.msg",
      msg({ "0037001F": "通知", "10090102": storedRtf(String.raw`{\rtf1\ansicpg936 \'c4\'ea\'bc\'d9{\strike x}}`) }),
    ],
  ])("%s", async (name, content) => {
    expect(await linesRead(name, content)).toEqual(["通知", "年假"]);
  });

  test("an attachment's name in GBK", async () => {
    const part = 'Content-Disposition: attachment; filename="年假.txt"\n\nText.';
    const mail = gbk(`Content-Type: multipart/mixed; boundary=b\n\n--b\n${part}\n--b--\n`);
    expect(await linesRead("a.eml", mail)).toEqual(["年假.txt", "Text."]);
  });

  test.each(["Größe", "Ações «à vista» ····"])("%s stays Western", async (text) => {
    const mail = Buffer.from(`Content-Type: text/plain; charset=iso-8859-1\n\n${text}`, "latin1");
    expect(await linesRead("a.eml", mail)).toEqual([text]);
  });
});

test("the day is the sender's, and a sender with no name is masked", async () => {
  const { origin } = await read("a.eml", "From: jane@corp.example\nDate: Tue, 4 Mar 2025 01:00:00 +0800\n\nHello.");
  expect(origin).toMatchObject({ author: "[EMAIL]", modified: "2025-03-04" });
});

test("a quoted Chinese sender is masked, and a long name leaves no part of a number", async () => {
  const attachments = [{ filename: `${"x".repeat(190)} 13812345678 notes.txt`, content: "Text." }];
  const document = await read("a.eml", await eml({ text: "发件人: 王小明 <w@corp.example>", attachments }));
  expect(document.text).toContain("Text.");
  expect(JSON.stringify(document)).not.toMatch(/王小明|1381234/);
});

test("a message with attachments is read again when the formats change", async () => {
  const unread = await eml({ text: "Text.", attachments: [{ filename: "a.faq", content: "x" }] });
  expect((await read("a.eml", unread)).holdsFiles).toBe(true);
  expect((await read("a.eml", await eml({ text: "Text." }))).holdsFiles).toBeUndefined();
  const faq = (version) => [{ name: "faq", version, extensions: [".faq"] }];
  const isDue = (reading, own) => Boolean(innerFilesDue({ path: "/a.eml", parser: "email@1.0.0", reading }, own));
  const reading = { formats: formatsRevision(faq("1.0.0")) };
  expect([faq("1.0.0"), faq("1.1.0"), undefined].map((own) => isDue(reading, own))).toEqual([false, true, true]);
  expect(isDue({}, faq("1.1.0"))).toBe(false);
});

test("a .msg file whose sectors or entries run in a loop is refused", async () => {
  for (const field of [76, 48]) {
    const bytes = Buffer.from(outlookLetter);
    const start = (bytes.readUInt32LE(field) + 1) * 512;
    await expect(read("a.msg", bytes.fill(0, start, start + 512))).rejects.toThrow("it is damaged");
  }
});

test("messages are followed only so deep", async () => {
  let mail = "Subject: Level 20\n\nText.";
  for (let level = 19; level >= 0; level--) mail = `Subject: Level ${level}\nContent-Type: message/rfc822\n\n${mail}`;
  const { text, warnings } = await read("a.eml", mail);
  expect(text.match(/Level \d+/g).at(-1)).toBe("Level 8");
  expect(warnings).toMatchObject([{ code: "PART_NOT_READ", message: expect.stringContaining("over 8 deep") }]);
});

test.each([
  ["a.eml", "CORRUPT", "Just some words."],
  ["a.eml", "CORRUPT", "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nThe cap is 45"],
  ["a.msg", "CORRUPT", saved("policy.doc")],
  ["a.eml", "ENCRYPTED", "Subject: x\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nAAAA"],
  ["a.msg", "ENCRYPTED", msg({ "001A001F": "IPM.Note.SMIME" })],
])("%s is refused as %s", async (name, cause, content) => {
  await expect(read(name, content)).rejects.toMatchObject({ code: `DOCUMENT_${cause}` });
});
