import { OPS, type PDFPageProxy, Util } from "pdfjs-dist/legacy/build/pdf.mjs";
import { type Box, boxOf, IDENTITY, type Rules, type Transform } from "../geometry.js";
import { type Glyph, TEXT_STATE, Typesetter } from "./glyphs.js";
import { boundsOf, edgesOf, subpathsOf } from "./paths.js";
import { clipped, filledStrokes, joinDashes, overtyped, penStrokes, type Stroke, texturedStrokes } from "./strokes.js";
import { type Figure, figureOf } from "./tick-boxes.js";

const RULE_THICKNESS_MAX = 2.5;
const PICTURE_OPERATORS = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
const PATTERN = "pattern";
const EVERYWHERE: Box = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };

interface Drawing {
  rules: Rules;
  strokes: Stroke[];
  pictures: Box[];
  figures: Figure[];
  glyphs: Glyph[];
}

function isPale(colour: string): boolean {
  return /^#(?:[ef].){3}$/.test(colour);
}

function overlapOf(one: Box, other: Box): Box {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  return { left, top, right: Math.min(one.right, other.right), bottom: Math.min(one.bottom, other.bottom) };
}

/** Where a page's lines, pictures and characters are painted. */
export async function readDrawing(page: PDFPageProxy, view: Transform): Promise<Drawing> {
  const { fnArray, argsArray } = await page.getOperatorList();
  const typesetter = new Typesetter(page);
  const drawing: Drawing = {
    rules: { horizontal: [], vertical: [] },
    strokes: [],
    pictures: [],
    figures: [],
    glyphs: typesetter.glyphs,
  };
  const initial = { ...TEXT_STATE, matrix: view, lineWidth: 1, stroke: "", fill: "", clip: EVERYWHERE };
  const saved: Array<typeof initial> = [];
  let state = { ...initial };
  let isAnnotation = false;
  const addStrokes = (strokes: Stroke[]): void => {
    for (const stroke of strokes) drawing.strokes.push(...clipped(stroke, state.clip));
  };
  fnArray.forEach((operator, order) => {
    const args = argsArray[order] ?? [];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push({ ...state });
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) state = saved.pop() ?? { ...initial };
    if (operator === OPS.transform) state.matrix = Util.transform(state.matrix, args);
    if (operator === OPS.paintFormXObjectBegin && args[0]) state.matrix = Util.transform(state.matrix, args[0]);
    if (operator === OPS.beginAnnotation) {
      state = { ...initial, matrix: Util.transform(Util.transform(view, args[2] ?? IDENTITY), args[3] ?? IDENTITY) };
      isAnnotation = true;
    }
    if (operator === OPS.setLineWidth) state.lineWidth = args[0];
    if (operator === OPS.setStrokeRGBColor) state.stroke = args[0];
    if (operator === OPS.setFillRGBColor) state.fill = args[0];
    if (operator === OPS.setFillColorN) state.fill = PATTERN;
    if (PICTURE_OPERATORS.includes(operator)) {
      const box = boxOf([0, 0, 1, 1], state.matrix);
      drawing.pictures.push(box);
      addStrokes(texturedStrokes(box, order));
    }
    if (!isAnnotation) typesetter.apply(operator, args, state, order);
    if (operator !== OPS.constructPath || !args[1]?.[0]?.length) return;
    const subpaths = subpathsOf(args[1][0], state.matrix);
    if (fnArray[order - 1] === OPS.clip || fnArray[order - 1] === OPS.eoClip)
      state.clip = overlapOf(state.clip, boundsOf(subpaths.flat()));
    if (args[0] === OPS.endPath) return;

    const isStroked = args[0] !== OPS.fill && args[0] !== OPS.eoFill;
    const isWhite = (isStroked ? state.stroke : state.fill) === "#ffffff";
    const pen = state.lineWidth * Math.hypot(state.matrix[2] ?? 0, state.matrix[3] ?? 1);
    const isSolid = args[0] !== OPS.stroke && args[0] !== OPS.closeStroke && !isPale(state.fill);
    for (const points of isWhite ? [] : subpaths) {
      if (isStroked) addStrokes(penStrokes(points, pen, order));
      else addStrokes(state.fill === PATTERN ? texturedStrokes(boundsOf(points), order) : filledStrokes(points, order));
    }
    if (isAnnotation) return;
    for (const points of subpaths) {
      const figure = figureOf(points, isStroked, isSolid);
      if (figure) drawing.figures.push(figure);
    }
    // A rule is a stroked edge, or a filled shape as thin as one.
    for (const { left, right, top, bottom } of subpaths.flatMap(isStroked ? edgesOf : (points) => [boundsOf(points)])) {
      const [isFlat, isNarrow] = [bottom - top <= RULE_THICKNESS_MAX, right - left <= RULE_THICKNESS_MAX];
      if (isFlat && !isNarrow) drawing.rules.horizontal.push({ at: (top + bottom) / 2, from: left, to: right });
      if (isNarrow && !isFlat) drawing.rules.vertical.push({ at: (left + right) / 2, from: top, to: bottom });
    }
  });
  return { ...drawing, strokes: [...joinDashes(drawing.strokes), ...overtyped(drawing.glyphs)] };
}
