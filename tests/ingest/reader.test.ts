import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { ParsedDocument } from "../../contracts/knowledge/document.js";
import { formatOf } from "../../ingest/formats/formats.js";
import { createReader } from "../../ingest/reader.js";
import { docx, draw, pdf, read, word, xlsx, zip } from "./fixtures.js";

describe("a refusal names its cause", async () => {
  const page = [[draw.text("Hello.", 72, 200)]];
  const secret = `<${"ab".repeat(32)}>`;
  const locked = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${secret} /U ${secret} >>`;
  const compound = (stream) => Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(stream, "utf16le")]);
  const bomb = Buffer.from(zip({ "word/document.xml": randomBytes(2 ** 19) }));
  bomb.writeUInt32LE(2 ** 28 + 1, bomb.indexOf("PK\x01\x02") + 24);

  test.each([
    ["locked.pdf", "ENCRYPTED", /password/, pdf(page, { trailer: locked })],
    ["locked.docx", "ENCRYPTED", /password/, compound("EncryptedPackage")],
    ["locked.xlsx", "ENCRYPTED", /password/, compound("EncryptedPackage")],
    ["nothing.md", "EMPTY", /no bytes/, ""],
    ["spaces.txt", "EMPTY", /no readable text/, "\ufeff \n\u3000\n"],
    ["app.html", "EMPTY", /no readable text/, "<div id=app></div><script>start()</script>"],
    ["blank.docx", "EMPTY", /no readable text/, docx(word.paragraph(""))],
    ["blank.xlsx", "EMPTY", /no readable text/, await xlsx({ Sheet1: [] })],
    ["blank.pdf", "EMPTY", /Page 1 is blank/, pdf([[]])],
    ["cut.pdf", "CORRUPT", /PDF/, pdf(page).subarray(0, 60)],
    ["download.pdf", "CORRUPT", /web page/, "<!DOCTYPE html><p>Please sign in.</p>"],
    ["cut.docx", "CORRUPT", /DOCX/, docx(word.paragraph("Hello.")).subarray(0, 400)],
    ["letter.xlsx", "CORRUPT", /no workbook/, docx(word.paragraph("Hello."))],
    ["binary.txt", "CORRUPT", /binary/, Buffer.from([137, 80, 78, 71, 0, 0, 0, 13])],
    ["quote.csv", "CORRUPT", /line 2/, 'a,b\n1,"2\n3,4'],
    ["roles.md", "CORRUPT", /front matter.*line \d/, "---\nrequired_roles: [a\n---\nText."],
    ["bomb.docx", "TOO_LARGE", /unpacks to over 256 MB/, bomb],
    ["deep.html", "TOO_LARGE", /nests/, "<div>".repeat(5000)],
    ["old.docx", "UNSUPPORTED", /97-2003/, compound("WordDocument")],
    ["slides.ppt", "UNSUPPORTED", /\.docx/, "x"],
  ])("%s: %s", async (name, cause, message, content) => {
    await expect(read(name, content)).rejects.toMatchObject({
      code: `DOCUMENT_${cause}`,
      message: expect.stringMatching(message),
    });
  });
});

describe("a reader, with its real child process", () => {
  let reader;
  afterEach(() => reader.close());
  const file = (name, content) => ({ name, bytes: Buffer.from(content) });
  const good = file("退货 政策（终稿）.TXT", "七日内可退。");
  const huge = file("huge.md", "- a *b* c\n\n".repeat(1_500_000));
  const outcomes = async (files) =>
    (await Promise.allSettled(files.map((each) => reader.read(each)))).map(
      ({ value, reason }) => value?.title ?? reason.code,
    );

  test("reads every sample, Chinese file names included, into a valid document", async () => {
    reader = createReader();
    const paths = readdirSync("examples/samples", { recursive: true, encoding: "utf8" }).filter((name) =>
      formatOf(name),
    );
    expect(paths.length).toBeGreaterThan(5);
    for (const path of paths) {
      const document = await reader.read(file(basename(path), readFileSync(`examples/samples/${path}`)));
      const faults = ParsedDocument.parse(document).warnings.filter(({ code }) => code !== "VALUES_MASKED");
      expect(faults, path).toEqual([]);
    }
  });

  test("a bad file stops no other", async () => {
    reader = createReader({ fileBytesMax: 100 });
    expect(await outcomes([file("a.txt", "\0"), file("b.txt", "x".repeat(101)), good])).toEqual([
      "DOCUMENT_CORRUPT",
      "DOCUMENT_TOO_LARGE",
      "退货 政策（终稿）",
    ]);
  });

  test("a file that passes the memory cap is refused, and the next is read", async () => {
    reader = createReader({ parseMemoryMb: 256 });
    await expect(reader.read(huge)).rejects.toMatchObject({
      code: "DOCUMENT_TOO_LARGE",
      message: expect.stringContaining("256 MB"),
    });
    expect((await reader.read(good)).text).toBe("七日内可退。");
  });

  test("a file that passes the time cap is refused, and the next has a turn of its own", async () => {
    reader = createReader({ parseTimeout: "1ms" });
    expect(await outcomes([huge, huge])).toEqual(["DOCUMENT_TIMEOUT", "DOCUMENT_TIMEOUT"]);
  });

  test("an abort ends one read in mid-parse, and closing ends the rest", async () => {
    reader = createReader();
    // Held to the end, since Node 20 may collect a time-out that only `AbortSignal.any` refers to.
    const signal = AbortSignal.timeout(300);
    await expect(reader.read(huge, { signal })).rejects.toMatchObject({ name: "TimeoutError" });
    expect(signal.aborted).toBe(true);
    expect((await reader.read(good)).text).toBe("七日内可退。");
    const pending = outcomes([huge, good]);
    await reader.close();
    expect(await pending).toEqual(["READER_CLOSED", "READER_CLOSED"]);
  });
});
