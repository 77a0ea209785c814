import { readFileSync } from "node:fs";
import sharp from "sharp";
import { expect, test } from "vitest";
import { read } from "./fixtures.js";

const scan = readFileSync(new URL("pdf/scanned-notice.png", import.meta.url));
const plain = (width, height, background = "white") => sharp({ create: { width, height, channels: 3, background } });
const ROW = "华北 | 经理 | 600";

async function bitmap() {
  const { data, info } = await sharp(scan)
    .flip()
    .toColourspace("srgb")
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const header = Buffer.alloc(54);
  header.write("BM");
  for (const [at, value] of [
    [2, 54 + data.length],
    [10, 54],
    [14, 40],
    [18, info.width],
    [22, info.height],
    [26, 0x200001],
  ])
    header.writeUInt32LE(value, at);
  return Buffer.concat([header, data]);
}

test.each([
  ["a.png", () => scan],
  ["a.webp", () => sharp(scan).webp().toBuffer()],
  ["a.bmp", bitmap],
  // Mirrored as well as turned, which OCR alone could not undo.
  [
    "turned.jpg",
    () =>
      sharp(scan)
        .rotate(90)
        .flop()
        .toBuffer()
        .then((turned) => sharp(turned).withMetadata({ orientation: 7 }).jpeg().toBuffer()),
  ],
])("%s is read as a scan is", async (name, make) => {
  const { text, warnings } = await read(name, await make());
  expect(text.split("\n")).toContain(ROW);
  expect(text).toContain("[PHONE]");
  expect(warnings[0]).toMatchObject({ code: "PAGE_OCR", locator: { page: 1 } });
});

test("each page of a TIFF is judged alone, up to the role's limit", async () => {
  const { width, height } = await sharp(scan).metadata();
  const pages = [await plain(width, height).png().toBuffer(), scan, scan];
  const tiff = await sharp(pages, { join: { animated: true } })
    .tiff({ compression: "lzw" })
    .toBuffer();
  const { chunks, warnings } = await read("a.tiff", tiff, {}, { pdfPagesMax: 2 });
  expect(chunks.find(({ text }) => text.includes(ROW)).locator).toEqual({ page: 2 });
  expect(warnings.slice(0, 3).map(({ code }) => code)).toEqual(["PAGE_BLANK", "PAGE_OCR", "PAGES_LIMITED"]);
});

test("a long screenshot is read in strips", async () => {
  const { width } = await sharp(scan).metadata();
  const long = await plain(width, 12_000)
    .composite([{ input: scan, top: 10_000, left: 0 }])
    .png()
    .toBuffer();
  expect((await read("a.png", long)).text).toContain(ROW);
});

test("a photo, an icon, another format and too many pixels are refused", async () => {
  const huge = (await bitmap()).fill(0x7f, 18, 26);
  const refusals = [
    await plain(800, 600, "teal").jpeg().toBuffer(),
    await plain(16, 16).png().toBuffer(),
    "<svg/>",
    scan.subarray(0, 3000),
    huge,
  ];
  const codes = [];
  for (const content of refusals)
    codes.push(await read("a.png", content).catch(({ code }) => code.replace("DOCUMENT_", "")));
  expect(codes).toEqual(["EMPTY", "EMPTY", "CORRUPT", "CORRUPT", "TOO_LARGE"]);
});
