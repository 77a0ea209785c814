import { type PDFPageProxy, Util } from "pdfjs-dist/legacy/build/pdf.mjs";
import { cleanText } from "../../text/clean.js";
import { inFont, tickBox } from "../../text/symbols.js";
import { BASELINE_EMS, boxOf, type Page, type Piece, type Transform } from "../geometry.js";
import { rowsOf } from "../rows.js";
import { readDrawing } from "./drawing.js";
import { createSpeller, fontOf, type Glyph } from "./glyphs.js";
import { attachMarks, piecesOf } from "./marks.js";
import { findStruck } from "./strikes.js";
import type { Stroke } from "./strokes.js";
import { withTickBoxes } from "./tick-boxes.js";

export interface TextLayer extends Page {
  /** The share of the page that pictures cover. */
  pictureShare: number;
  /** The same for pictures with no text on them, which are no background and no scan that was read before. */
  barePictureShare: number;
  /** Text set at a slant, as watermarks are. */
  slanted: string[];
  /** The text that was left out because a line strikes it. */
  struck: string;
  /** A line lies over some text, and may or may not strike it. */
  isStrikeUncertain: boolean;
}

export async function readTextLayer(page: PDFPageProxy): Promise<TextLayer> {
  const items = (await page.getTextContent()).items.flatMap((item) => ("str" in item && item.str.trim() ? [item] : []));
  const angleIn = (view: Transform, { transform }: { transform: Transform }): number => {
    const [a = 1, b = 0] = Util.transform(view, transform);
    return (Math.round((Math.atan2(b, a) * 180) / Math.PI) + 360) % 360;
  };
  // The page is turned so that most of its text is upright.
  const upright = page.getViewport({ scale: 1 }).transform;
  const weights = [0, 90, 180, 270].map((angle) =>
    items.reduce((sum, item) => sum + (angleIn(upright, item) === angle ? item.str.length : 0), 0),
  );
  const viewport = page.getViewport({
    scale: 1,
    rotation: (page.rotate + 360 - weights.indexOf(Math.max(...weights)) * 90) % 360,
  });
  const drawing = items.length > 0 ? await readDrawing(page, viewport.transform) : undefined;
  const layer: TextLayer = {
    number: page.pageNumber,
    width: viewport.width,
    height: viewport.height,
    pieces: [],
    rules: drawing?.rules ?? { horizontal: [], vertical: [] },
    sideways: [],
    slanted: [],
    struck: "",
    isStrikeUncertain: false,
    scanned: false,
    pictureShare: 0,
    barePictureShare: 0,
  };
  const spell = createSpeller(drawing?.glyphs ?? []);
  const runs: Array<{ piece: Piece; glyphs: Array<Glyph | undefined>; font?: string }> = [];
  for (const item of items) {
    const angle = angleIn(viewport.transform, item);
    const [, , c = 0, d = 0, left = 0, baseline = 0] = Util.transform(viewport.transform, item.transform);
    const size = Math.hypot(c, d) || item.height || 1;
    const font = fontOf(page, item.fontName).name;
    const [text, right, bold] = [item.str, left + item.width, /bold|black|heavy/i.test(font ?? "")];
    const piece: Piece = { text, left, right, y: baseline - size * BASELINE_EMS, size, bold };
    if (angle > 8 && angle < 352) (angle % 90 === 0 ? layer.sideways : layer.slanted).push(cleanText(text));
    else runs.push({ piece, font, glyphs: spell({ text, left, right, baseline, size }) });
  }
  const notes = await page.getAnnotations();
  const strokes = [...(drawing?.strokes ?? []), ...notes.flatMap((note) => struckBy(note, viewport.transform))];
  const glyphs = [...new Set(runs.flatMap((run) => run.glyphs))].filter((glyph) => glyph !== undefined);
  const { struck, striking, isUncertain } = findStruck(glyphs, strokes, layer.rules.vertical);
  layer.struck = glyphs.flatMap((glyph) => (struck.has(glyph) ? glyph.text : [])).join("");
  layer.isStrikeUncertain = isUncertain;
  layer.rules.horizontal = layer.rules.horizontal.filter(
    (rule) =>
      !striking.some(
        ({ at, from, to, swing = 0 }) => Math.abs(rule.at - at) <= swing / 2 + 0.25 && rule.from < to && rule.to > from,
      ),
  );
  const pieces = runs.flatMap((run) =>
    piecesOf(run.piece, run.glyphs, struck).map((piece) => ({ ...piece, text: withSymbols(piece.text, run.font) })),
  );
  const emptied = new Set(
    struck.size > 0
      ? rowsOf(pieces)
          .filter((row) => row.every(({ text }) => !text.trim()))
          .flat()
      : [],
  );
  const printed = attachMarks(pieces.filter((piece) => !emptied.has(piece)));
  const fields = notes.flatMap((note) => (note.subtype === "Widget" ? boxOf(note.rect, viewport.transform) : []));
  layer.pieces = [
    ...withTickBoxes(printed, drawing?.figures ?? [], fields),
    ...notes.flatMap((note) => typedOnTop(note, viewport.transform)),
  ];
  for (const { left, right, top, bottom } of drawing?.pictures ?? []) {
    const share = ((right - left) * (bottom - top)) / (viewport.width * viewport.height);
    const isOnIt = (piece: Piece): boolean =>
      piece.right > left && piece.left < right && piece.y > top && piece.y < bottom;
    layer.pictureShare += share;
    if (share > 0.02 && !layer.pieces.some(isOnIt)) layer.barePictureShare += share;
  }
  return layer;
}

/** Symbol fonts put their bullets and tick boxes in the private use area, or in the place of letters. */
function withSymbols(text: string, font = ""): string {
  const name = font.replace(/^[A-Z]{6}\+/, "");
  // LibreOffice sets the codes of a symbol font that it lacks in its own.
  const isStandIn = name === "OpenSymbol" && /^[\uf020-\uf0ff ]+$/.test(text);
  const fonts = isStandIn ? ["Wingdings", "Wingdings 2"] : /dings/i.test(name) ? [name] : [];
  const shown = fonts.map((each) => inFont(text, each)).find((each) => /[☑☒☐□✓✗]/.test(each));
  return shown ?? text.replace(/^[\uf020-\uf0ff](?= |$)/, "•");
}

type Annotation = Awaited<ReturnType<PDFPageProxy["getAnnotations"]>>[number];

/** What was filled into a form or typed over the page is shown to every reader, yet is no part of the page's text. */
function typedOnTop(note: Annotation, view: Transform): Piece[] {
  const isField = note.subtype === "Widget" && !note.hidden && !note.password;
  const isBox = isField && (note.checkBox || note.radioButton);
  const typed = isField
    ? /^(Tx|Ch)$/.test(note.fieldType) && note.fieldValue
    : note.subtype === "FreeText" && note.contentsObj?.str;
  const isTicked =
    note.fieldValue && note.fieldValue !== "Off" && note.fieldValue === (note.exportValue ?? note.buttonValue);
  const text = isBox ? tickBox(Boolean(isTicked)) : cleanText([typed || ""].flat().join(", "));
  if (!text) return [];
  const { left, right, top, bottom } = boxOf(note.rect, view);
  const size = note.defaultAppearanceData?.fontSize || 10;
  return [{ text, left: left + 2, right, y: Math.min((top + bottom) / 2, top + size), size, bold: false }];
}

/** A reviewer's strike-out names the boxes of the text that it strikes. */
function struckBy({ subtype, quadPoints, rect }: Annotation, view: Transform): Stroke[] {
  if (subtype !== "StrikeOut") return [];
  const corners = Array.from({ length: (quadPoints?.length ?? 0) / 8 }, (_, at) =>
    [0, 1, 6, 7].map((offset) => quadPoints[at * 8 + offset]),
  );
  return (corners.length > 0 ? corners : [rect]).map((each) => {
    const { left, right, top, bottom } = boxOf(each, view);
    return { at: (top + bottom) / 2, from: left, to: right, thickness: 0, order: Infinity };
  });
}
