import { OPS, type PDFPageProxy, Util } from "pdfjs-dist/legacy/build/pdf.mjs";
import { indexBy } from "../../../contracts/values/collections.js";
import { widthOf } from "../../text/clean.js";
import { IDENTITY, type Transform } from "../geometry.js";

/** One drawn character. pdf.js's own text has only the places of whole runs. */
export interface Glyph {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  /** Its place in the order of painting. */
  order: number;
}

interface Font {
  name?: string;
  fontMatrix?: Transform;
}

export function fontOf(page: PDFPageProxy, id: string): Font {
  return (page.commonObjs.has(id) && page.commonObjs.get(id)) || {};
}

/** The settings for text that are saved and restored with the rest of the graphics state. */
export const TEXT_STATE = { fontSize: 0, unit: 0.001, spacing: 0, wordSpacing: 0, scale: 1, rise: 0, leading: 0 };
type TextState = typeof TEXT_STATE;

type Shown = number | { unicode: string; width: number; isSpace: boolean } | null;

const SETTINGS = new Map<number, keyof TextState>([
  [OPS.setCharSpacing, "spacing"],
  [OPS.setWordSpacing, "wordSpacing"],
  [OPS.setTextRise, "rise"],
  [OPS.setLeading, "leading"],
]);

/** Follows a page's text operators, as section 9.4 of the PDF standard describes them. */
export class Typesetter {
  readonly glyphs: Glyph[] = [];
  private line = IDENTITY;
  private x = 0;

  constructor(private readonly page: PDFPageProxy) {}

  apply(operator: number, args: unknown[], state: TextState & { matrix: Transform }, order: number): void {
    const [first = 0, second = 0] = args as number[];
    const setting = SETTINGS.get(operator);
    if (setting) state[setting] = first;
    if (operator === OPS.setHScale) state.scale = first / 100;
    if (operator === OPS.setFont) {
      state.fontSize = second;
      state.unit = fontOf(this.page, args[0] as string).fontMatrix?.[0] ?? TEXT_STATE.unit;
    }
    if (operator === OPS.beginText) this.startLine(IDENTITY);
    if (operator === OPS.setTextMatrix) this.startLine(args[0] as Transform);
    if (operator === OPS.setLeadingMoveText) state.leading = -second;
    if (operator === OPS.moveText || operator === OPS.setLeadingMoveText) this.move(first, second);
    if (operator === OPS.nextLine) this.move(0, -state.leading);
    if (operator === OPS.showText) this.show(args[0] as Shown[], state, order);
  }

  private startLine(line: Transform): void {
    [this.line, this.x] = [line, 0];
  }

  private move(x: number, y: number): void {
    this.startLine(Util.transform(this.line, [1, 0, 0, 1, x, y]));
  }

  private show(shown: Shown[], state: TextState & { matrix: Transform }, order: number): void {
    const { fontSize, unit, spacing, wordSpacing, scale, rise } = state;
    const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = Util.transform(state.matrix, this.line);
    const size = Math.abs(fontSize) * Math.hypot(c, d);
    for (const glyph of shown) {
      if (typeof glyph === "number") this.x -= (glyph / 1000) * fontSize * scale;
      if (!glyph || typeof glyph === "number") continue;
      const width = glyph.width * unit * fontSize * scale;
      const [left, baseline] = [a * this.x + c * rise + e, b * this.x + d * rise + f];
      if (glyph.unicode.trim())
        this.glyphs.push({ text: glyph.unicode, left, right: left + a * width, baseline, size, order });
      this.x += width + (spacing + (glyph.isSpace ? wordSpacing : 0)) * scale;
    }
  }
}

type Run = Omit<Glyph, "order">;

/** A place may round either way. */
const NEARBY = [-0.05, 0.05].flatMap((x) => [-0.05, 0.05].map((y) => [x, y]));

/** Gives each UTF-16 unit of a run its glyph. Where the glyphs do not spell the run, they are taken as equally wide. */
export function createSpeller(glyphs: Glyph[]): (run: Run) => Array<Glyph | undefined> {
  const keyOf = (left: number, baseline: number): number => Math.round(left) * 1e5 + Math.round(baseline);
  const starts = indexBy(glyphs.entries(), ([, { left, baseline }]) => [keyOf(left, baseline)]);
  const spell = (text: string, start: number): Array<Glyph | undefined> | undefined => {
    const placed: Array<Glyph | undefined> = [];
    for (let next = start; placed.length < text.length; ) {
      if (text[placed.length] === " ") {
        placed.push(undefined);
        continue;
      }
      const glyph = glyphs[next++];
      if (!glyph) return undefined;
      const form = text.startsWith(glyph.text, placed.length) ? glyph.text : glyph.text.normalize("NFKC");
      if (!text.startsWith(form, placed.length)) return undefined;
      for (let unit = 0; unit < form.length; unit++) placed.push(glyph);
    }
    return placed;
  };
  return (run) => {
    const { text, left, baseline } = run;
    for (const [x = 0, y = 0] of NEARBY) {
      for (const [start] of starts.get(keyOf(left + x, baseline + y)) ?? []) {
        const placed = spell(text, start);
        if (placed) return placed;
      }
    }
    return spreadEvenly(run);
  };
}

function spreadEvenly(run: Run): Array<Glyph | undefined> {
  const characters = [...run.text];
  const step = (run.right - run.left) / widthOf(run.text);
  let right = run.left;
  return characters.flatMap((text) => {
    const left = right;
    right += step * widthOf(text);
    const glyph = { ...run, text, left, right, order: Infinity };
    return text === " " ? [undefined] : Array.from({ length: text.length }, () => glyph);
  });
}
