import { createRequire } from "node:module";
import { dirname } from "node:path";
import { PasswordException, PDFParse } from "pdf-parse";
import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import type { Warning } from "../../contracts/knowledge/document.js";
import type { FormatContext } from "../../contracts/knowledge/format.js";
import type { Content } from "../content/model.js";
import { corrupt, encrypted, tooLarge } from "../content/refusals.js";
import { pagesToBlocks } from "../pdf/layout/blocks.js";
import { stripMargins } from "../pdf/layout/margins.js";
import { type PageResult, readPage } from "../pdf/pages/pages.js";
import { PAGES_MAX, pagesLimited } from "../pdf/pages/scans.js";
import { cleanText } from "../text/clean.js";

const PAGES_BETWEEN_CLEANUPS = 16;
const library = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
export const SETTINGS = {
  // Without the character maps, Chinese in a font that is not embedded reads as nothing.
  cMapUrl: `${library}/cmaps/`,
  cMapPacked: true,
  standardFontDataUrl: `${library}/standard_fonts/`,
  wasmUrl: `${library}/wasm/`,
  isEvalSupported: false,
  verbosity: 0,
};

/** pdf-parse opens the file and draws its pages. The places and sizes of text come from the pdf.js under it. */
export async function parse(bytes: Buffer, { pagesMax, ocrModelFolder, progress }: FormatContext): Promise<Content> {
  // Each gets a copy, since pdf.js takes the bytes away from their owner.
  const file = new PDFParse({ ...SETTINGS, data: new Uint8Array(bytes) });
  let task: ReturnType<typeof getDocument> | undefined;
  try {
    const { total, info } = await file.getInfo();
    const count = Math.min(total, pagesMax ?? total);
    if (count > PAGES_MAX) throw tooLarge(`it has ${total} pages, and the limit is ${PAGES_MAX}.`);
    task = getDocument({ ...SETTINGS, data: new Uint8Array(bytes) });
    const document = await task.promise;
    const results: PageResult[] = [];
    for (let number = 1; number <= count; number++) {
      try {
        const page = await document.getPage(number);
        results.push(await readPage(page, file, ocrModelFolder));
        page.cleanup();
      } catch (error) {
        const message = `Page ${number} was left out: it is damaged (${messageOf(error)}).`;
        results.push({ warning: { code: "PAGE_DAMAGED", message, locator: { page: number } } });
      }
      // pdf.js keeps every font that it has met, and a file joined from many has new ones on each page.
      if (number % PAGES_BETWEEN_CLEANUPS === 0) await document.cleanup();
      progress();
    }
    const content = assemble(results);
    content.warnings.push(...pagesLimited(count, total));
    const property = (name: string): string | undefined =>
      typeof info?.[name] === "string" ? cleanText(info[name]) : undefined;
    return { ...content, author: property("Author"), modified: property("ModDate") ?? property("CreationDate") };
  } catch (error) {
    throw error instanceof PasswordException ? encrypted() : error;
  } finally {
    await Promise.all([file.destroy(), task?.destroy()]);
  }
}

function assemble(results: PageResult[]): Content & { warnings: Warning[] } {
  const pages = results.flatMap(({ page }) => page ?? []);
  const warnings = results.flatMap(({ warning, strikes = [] }) => (warning ? [warning, ...strikes] : strikes));
  const cause = (code: string): Warning | undefined =>
    pages.length === 0 ? warnings.find((warning) => warning.code === code) : undefined;
  const [unavailable, damaged] = [cause("OCR_UNAVAILABLE"), cause("PAGE_DAMAGED")];
  if (unavailable) throw codedError("OCR_UNAVAILABLE", unavailable.message);
  if (damaged) throw corrupt(damaged.message);
  const watermarks = results.flatMap(({ dropped }) => dropped ?? []);
  const lines = watermarks.reduce((sum, watermark) => sum + watermark.lines, 0);
  const dropped = [...stripMargins(pages), ...watermarks.slice(0, 1).map((first) => ({ ...first, lines }))];
  return { ...pagesToBlocks(pages), warnings, dropped };
}
