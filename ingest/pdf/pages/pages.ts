import type { PDFParse } from "pdf-parse";
import type { PDFPageProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import { isBureauError } from "../../../contracts/errors/errors.js";
import type { Dropped, Warning } from "../../../contracts/knowledge/document.js";
import { withoutSpaces } from "../../text/clean.js";
import type { Page, Piece } from "../geometry.js";
import type { Recognition } from "./ocr.js";
import { ocrWarning, PICTURE_PIXELS, type Warn, warnerFor } from "./scans.js";
import { readTextLayer, type TextLayer } from "./text-layer.js";

const PICTURE_SHARE_WORTH_A_WARNING = 0.1;
const PICTURE_SHARE_OF_A_SCAN = 0.4;

export interface PageResult {
  page?: Page;
  warning?: Warning;
  dropped?: Dropped;
  strikes?: Warning[];
}

/** Judges one page: its text layer is read, or its picture is, or a warning says why neither was. */
export async function readPage(
  source: PDFPageProxy,
  renderer: PDFParse,
  ocrModelFolder?: string | null,
): Promise<PageResult> {
  const layer = await readTextLayer(source);
  const warn = warnerFor(layer.number);
  const strikes: Warning[] = [];
  if (layer.struck) strikes.push(warn("STRUCK_TEXT", "has text that is struck out, which was left out."));
  if (layer.isStrikeUncertain)
    strikes.push(
      warn("STRIKE_UNCERTAIN", "has a line over some text. It was taken for a rule, and the text was read."),
    );
  return { ...(await judge(layer, warn, renderer, ocrModelFolder)), strikes };
}

async function judge(layer: TextLayer, warn: Warn, renderer: PDFParse, models?: string | null): Promise<PageResult> {
  const locator = { page: layer.number };

  const [sample] = layer.slanted;
  const dropped: Dropped | undefined = sample
    ? { reason: "watermark", lines: layer.slanted.length, sample, locator }
    : undefined;
  // Struck text counts, or OCR would read a page of it back in.
  const text = textOf(layer.pieces) + layer.struck;
  const isSound = text.length > 0 && !isGarbled(text);
  if (isSound && !isStampedScan(layer, text)) {
    const hasPicture = layer.barePictureShare > PICTURE_SHARE_WORTH_A_WARNING;
    return {
      page: layer,
      dropped,
      warning: hasPicture ? warn("PICTURES_NOT_READ", "has a picture that was not read.") : undefined,
    };
  }

  const page = isSound ? layer : undefined;
  const fate = page ? "has a picture that was not read" : "was left out";
  let result: Recognition;
  try {
    const { loadOcr, recognise } = await import("./ocr.js");
    const service = await loadOcr(models);
    const scale = PICTURE_PIXELS / Math.max(layer.width, layer.height);
    const { pages } = await renderer.getScreenshot({ partial: [layer.number], scale, imageDataUrl: false });
    result = await recognise(service, pages[0]?.data ?? new Uint8Array(), scale);
  } catch (error) {
    if (!isBureauError(error)) throw error;
    return { page, dropped, warning: warn(error.code, `${fate}: it needs OCR. ${error.message}`) };
  }
  if (result.outcome === "read") {
    // The picture shows the text layer too, so it is worth having only if it says more.
    if (page && textOf(result.pieces).length < text.length * 1.2) return { page, dropped };
    const { rules, width, height, linesLeftOut } = result;
    const isAligned = page && !result.turned && Math.abs(width - page.width) < 2;
    const pieces = isAligned
      ? [...page.pieces, ...result.pieces.filter((read) => !isAmong(page.pieces, read))]
      : result.pieces;
    return {
      page: {
        number: layer.number,
        width,
        height,
        pieces,
        rules,
        sideways: [],
        scanned: true,
      },
      warning: ocrWarning(warn, linesLeftOut),
    };
  }
  if (result.outcome === "blank" && !page) return { warning: warn("PAGE_BLANK", "is blank.") };
  return {
    page,
    dropped,
    warning: warn("PAGE_UNREADABLE", `${fate}: it holds handwriting, noise or a picture, and no clear print.`),
  };
}

function textOf(pieces: Piece[]): string {
  return withoutSpaces(pieces.map(({ text }) => text).join(""));
}

/** Where the text layer has the words, its exact ones are kept. */
function isAmong(exact: Piece[], read: Piece): boolean {
  const overlap = ({ left, right, y, size }: Piece): number =>
    Math.abs(y - read.y) < size ? Math.max(0, Math.min(right, read.right) - Math.max(left, read.left)) : 0;
  return exact.reduce((sum, piece) => sum + overlap(piece), 0) > (read.right - read.left) / 2;
}

/** A font with no table of characters gives control, private or accented codes in place of its text. */
function isGarbled(text: string): boolean {
  const unmapped = text.match(/[\p{Cc}\p{Co}\p{Cn}\ufffd]/gu)?.length ?? 0;
  const symbols = text.match(/[\u00a1-\u00ff!"#$&'*+;<=>?@^`{}~\\]/g)?.length ?? 0;
  return unmapped > text.length * 0.2 || (text.length > 30 && unmapped + symbols > text.length * 0.4);
}

/** Scanners and portals stamp a line of real text on the picture of a page, and writers paste one under their own. */
function isStampedScan({ pictureShare, barePictureShare }: TextLayer, text: string): boolean {
  return (text.length < 150 ? pictureShare : barePictureShare) > PICTURE_SHARE_OF_A_SCAN;
}
