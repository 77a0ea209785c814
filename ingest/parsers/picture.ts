import type { Warning } from "../../contracts/knowledge/document.js";
import type { FormatContext } from "../../contracts/knowledge/format.js";
import type { Content } from "../content/model.js";
import { empty, tooLarge } from "../content/refusals.js";
import type { Page } from "../pdf/geometry.js";
import { pagesToBlocks } from "../pdf/layout/blocks.js";
import { stripMargins } from "../pdf/layout/margins.js";
import { loadOcr, recognise } from "../pdf/pages/ocr.js";
import { openPictures } from "../pdf/pages/pictures.js";
import { ocrWarning, PAGES_MAX, PICTURE_PIXELS, pagesLimited, warnerFor } from "../pdf/pages/scans.js";
import { widthOf } from "../text/clean.js";

/** A picture has no size on paper, and the layout's rules are made for A4. */
const PIXELS_PER_POINT = PICTURE_PIXELS / 842;
/** In columns. A logo or an icon says less than this. */
const TEXT_WIDTH_MIN = 20;

export async function parse(bytes: Buffer, { pagesMax, ocrModelFolder, progress }: FormatContext): Promise<Content> {
  const pictures = await openPictures(bytes);
  const count = Math.min(pictures.count, pagesMax ?? pictures.count);
  if (count > PAGES_MAX) throw tooLarge(`it has ${pictures.count} pages, and the limit is ${PAGES_MAX}.`);
  const pages: Page[] = [];
  const warnings: Warning[] = [];
  for (let number = 1; number <= count; number++) {
    const warn = warnerFor(number);
    const outcomes = new Set<string>();
    let linesLeftOut = 0;
    for (const strip of await pictures.strips(number - 1)) {
      const result = await recognise(await loadOcr(ocrModelFolder), strip, PIXELS_PER_POINT);
      outcomes.add(result.outcome);
      progress();
      if (result.outcome !== "read") continue;
      const { pieces, rules, width, height } = result;
      pages.push({ number, pieces, rules, width, height, sideways: [], scanned: true });
      linesLeftOut += result.linesLeftOut;
    }
    if (outcomes.has("read")) warnings.push(ocrWarning(warn, linesLeftOut));
    if (outcomes.has("unreadable"))
      warnings.push(warn("PAGE_UNREADABLE", "holds handwriting, noise or a picture, which was left out."));
    else if (!outcomes.has("read")) warnings.push(warn("PAGE_BLANK", "is blank."));
  }
  if (widthOf(pages.flatMap(({ pieces }) => pieces.map(({ text }) => text)).join("")) < TEXT_WIDTH_MIN)
    throw empty("it is a picture with no text, or with only a word or two, as a photo or a logo is.");
  const dropped = stripMargins(pages);
  return { ...pagesToBlocks(pages), dropped, warnings: [...warnings, ...pagesLimited(count, pictures.count)] };
}
