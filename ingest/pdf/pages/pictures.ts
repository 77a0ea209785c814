import { createCanvas, loadImage } from "@napi-rs/canvas";
import sharp from "sharp";
import { corrupt, tooLarge } from "../../content/refusals.js";
import { PICTURE_PIXELS } from "./scans.js";

/** Above A3 at 600 dots an inch, and what most phones take. */
const PIXELS_MAX = 120_000_000;
/** Less holds no line of print. */
const SIDE_MIN = 20;
/** A picture taller than this many widths, such as a long screenshot, is read in strips. */
const TALL = 2;
const STRIP_WIDTH = 1200;
const STRIPS_MAX = 100;
const SIGNATURE = /^(\x89PNG|\xff\xd8\xff|II[*+]|MM.[*+]|RIFF....WEBP)/s;

sharp.cache(false);

export interface Pictures {
  count: number;
  /** A page as PNG files, from the top down: upright, on white, and at the size that OCR reads. */
  strips(index: number): Promise<Buffer[]>;
}

function checkSize(width: number, height: number): void {
  if (width * height > PIXELS_MAX)
    throw tooLarge(`it has ${width} by ${height} pixels, and the limit is ${PIXELS_MAX} in all.`);
}

/** The one format that sharp does not read. */
async function bitmapAsPng(bytes: Buffer): Promise<Buffer> {
  checkSize(Math.abs(bytes.readInt32LE(18)), Math.abs(bytes.readInt32LE(22)));
  const image = await loadImage(bytes);
  const canvas = createCanvas(image.width, image.height);
  canvas.getContext("2d").drawImage(image, 0, 0);
  return canvas.toBuffer("image/png");
}

/** The row of pixels with the least ink, so that a cut there parts no line of text. */
function quietestRow(pixels: Buffer, rowBytes: number, from: number, to: number): number {
  let [best, least] = [to, Infinity];
  for (let row = from; row < to; row++) {
    let ink = 0;
    for (let at = row * rowBytes + 3; at < (row + 1) * rowBytes; at += 3)
      ink += Math.abs((pixels[at] ?? 0) - (pixels[at - 3] ?? 0));
    if (ink <= least) [best, least] = [row, ink];
  }
  return best;
}

export async function openPictures(file: Buffer): Promise<Pictures> {
  const opening = file.toString("latin1", 0, 12);
  // sharp would take other formats too, and SVG can name further files.
  if (!opening.startsWith("BM") && !SIGNATURE.test(opening))
    throw corrupt("it is no PNG, JPEG, TIFF, WebP or BMP picture.");
  const bytes = opening.startsWith("BM") ? await bitmapAsPng(file) : file;
  const open = (page: number) => sharp(bytes, { page, limitInputPixels: false, failOn: "error" });
  const { format, pages = 1 } = await open(0).metadata();
  return {
    // In the other formats they are the frames of an animation.
    count: format === "tiff" ? pages : 1,
    async strips(index) {
      const { width, height } = (await open(index).metadata()).autoOrient;
      checkSize(width, height);
      if (Math.min(width, height) < SIDE_MIN) return [];
      const size =
        height > width * TALL
          ? { width: STRIP_WIDTH, height: PICTURE_PIXELS * STRIPS_MAX }
          : { width: PICTURE_PIXELS, height: PICTURE_PIXELS };
      const { data, info } = await open(index)
        .autoOrient()
        .flatten({ background: "white" })
        .resize({ ...size, fit: "inside", withoutEnlargement: true })
        .toColourspace("srgb")
        .raw({ depth: "uchar" })
        .toBuffer({ resolveWithObject: true });
      const rowBytes = info.width * info.channels;
      const strips: Buffer[] = [];
      for (let top = 0; top < info.height; ) {
        const limit = top + PICTURE_PIXELS;
        const end =
          limit >= info.height
            ? info.height
            : quietestRow(data, rowBytes, limit - PICTURE_PIXELS / 4, limit - SIDE_MIN);
        const raw = { width: info.width, height: end - top, channels: info.channels };
        strips.push(
          await sharp(data.subarray(top * rowBytes, end * rowBytes), { raw })
            .png({ compressionLevel: 1 })
            .toBuffer(),
        );
        top = end;
      }
      return strips;
    },
  };
}
