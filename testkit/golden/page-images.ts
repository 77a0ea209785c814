import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Warning } from "../../contracts/knowledge/document.js";

/** Keeps a picture of each PDF page that the reader had something to say about, such as that it needed OCR. */
export async function keepPageImages(file: string, path: string, warnings: Warning[], outDir: string): Promise<void> {
  const numbers = [...new Set(warnings.flatMap(({ locator }) => locator?.page ?? []))];
  if (numbers.length === 0 || !/\.pdf$/i.test(file)) return;
  const [{ PDFParse }, { SETTINGS }] = await Promise.all([import("pdf-parse"), import("../../ingest/parsers/pdf.js")]);
  const renderer = new PDFParse({ ...SETTINGS, data: new Uint8Array(await readFile(file)) });
  try {
    const { pages } = await renderer.getScreenshot({ partial: numbers, scale: 2, imageDataUrl: false });
    const dir = join(outDir, "pages", path);
    await mkdir(dir, { recursive: true });
    for (const { pageNumber, data } of pages) await writeFile(join(dir, `${pageNumber}.png`), data);
  } finally {
    await renderer.destroy();
  }
}
