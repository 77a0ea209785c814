import type { Warning } from "../../../contracts/knowledge/document.js";

export const PAGES_MAX = 5000;
/** The longer side of a page's picture: 170 dots an inch on A4. */
export const PICTURE_PIXELS = 2000;

export type Warn = (code: string, what: string) => Warning;

export function warnerFor(page: number): Warn {
  return (code, what) => ({ code, message: `Page ${page} ${what}`, locator: { page } });
}

export function ocrWarning(warn: Warn, linesLeftOut: number): Warning {
  const unclear = linesLeftOut > 0 ? ` Unclear lines left out: ${linesLeftOut}.` : "";
  return warn(
    "PAGE_OCR",
    `was read by OCR, which can mistake figures, reads struck-out text as live, and misses tick boxes.${unclear}`,
  );
}

export function pagesLimited(count: number, total: number): Warning[] {
  const message = `Only the first ${count} of ${total} pages were read.`;
  return count < total ? [{ code: "PAGES_LIMITED", message, locator: { page: count + 1 } }] : [];
}
