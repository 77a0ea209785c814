import { createRequire } from "node:module";
import { createCanvas, GlobalFonts, loadImage } from "@napi-rs/canvas";
import fc from "fast-check";
import { expect, test } from "vitest";
import { draw, pdf, read } from "../fixtures.js";

const font = createRequire(import.meta.url).resolve("pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf");
GlobalFonts.registerFromPath(font, "Print");

/** A white A4 page at 144 dots an inch. */
function picture(paint) {
  const canvas = createCanvas(1190, 1684);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, 1190, 1684);
  Object.assign(context, { fillStyle: "black", font: "24px Print", lineWidth: 2 });
  paint(context);
  return canvas;
}

const ENGLISH = "Staff who travel for more than three working days may borrow a laptop from the desk.";
const english = picture((context) => context.fillText(ENGLISH, 140, 900));
const random = fc.sample(fc.nat(1000), { seed: 1, numRuns: 3000, unbiased: true }).map((value) => value / 1000);

test("each page is judged alone: text is read, scans get OCR, and the rest is left out with a warning", async () => {
  // Drawn for this test, and skewed by one degree. It is a file because no package here has a Chinese font.
  const notice = await loadImage("tests/ingest/pdf/scanned-notice.png");
  const upsideDown = picture((context) => {
    context.setTransform(-1, 0, 0, -1, 1190, 1684);
    context.drawImage(english, 0, 0);
  });
  const scribbles = picture((context) => {
    for (let step = 0; step < 900; step++) {
      const [x, y] = [
        140 + (step % 300) * 3 + random[step] * 14,
        400 + Math.floor(step / 300) * 90 + random[step + 900] * 36,
      ];
      if (step % 300 === 0) context.moveTo(x, y);
      else context.lineTo(x, y);
    }
    context.stroke();
  });
  const specks = picture((context) => {
    for (let at = 0; at < 3000; at += 2) context.fillRect(random[at] * 1190, random[at + 1] * 1684, 3, 3);
  });
  const pages = [
    [draw.text("Typed cover.", 72, 200)],
    [picture((context) => context.drawImage(notice, 0, 0))],
    [scribbles],
    [specks],
    [],
    [upsideDown],
  ];
  const { text, warnings, validity, chunks } = await read("a.pdf", pdf(pages));

  expect(warnings.flatMap(({ code, locator }) => (locator ? [[locator.page, code]] : []))).toEqual([
    [2, "PAGE_OCR"],
    [3, "PAGE_UNREADABLE"],
    [4, "PAGE_UNREADABLE"],
    [5, "PAGE_BLANK"],
    [6, "PAGE_OCR"],
  ]);
  expect(text).toMatch(/^Typed cover\.\n第一条 ?住宿费按下表报销，咨询电话\[PHONE\]。\n/);
  expect(text).toContain(ENGLISH);
  expect(chunks.find(({ kind }) => kind === "table")).toMatchObject({
    text: "地区 | 职级 | 上限\n华北 | 经理 | 600\n华北 | 专员 | 400",
    locator: { page: 2 },
  });
  expect(validity.effective).toBe("2024-03-01");
});

test("a scan under a stamped line of real text is still read, and the stamp comes once", async () => {
  const { text } = await read("a.pdf", pdf([[english, draw.text("Received by the registry.", 72, 200)]]));
  expect(text).toBe(`Received by the registry.\n${ENGLISH}`);
});

test("without OCR models the text pages are read and the scan is named, and a file of scans is refused", async () => {
  const settings = { ocrModelFolder: "tests/ingest" };
  expect(await read("a.pdf", pdf([[draw.text("Typed.", 72, 200)], [english]]), settings)).toMatchObject({
    text: "Typed.",
    warnings: [{ code: "OCR_UNAVAILABLE", locator: { page: 2 } }],
  });
  await expect(read("a.pdf", pdf([[english]]), settings)).rejects.toMatchObject({ code: "OCR_UNAVAILABLE" });
});
