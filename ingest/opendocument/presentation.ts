import { type Element, isTag } from "domhandler";
import type { Block, Content } from "../content/model.js";
import { htmlToBlocks } from "../html/blocks.js";
import { childOf, childrenOf } from "../office/archive.js";
import { type Box, inReadingOrder, isOnSlide, readDeck, type Shape, type Slide } from "../slides/deck.js";
import { type OpenDocument, TextReader } from "./text.js";

const POINTS: Record<string, number> = { cm: 72 / 2.54, mm: 72 / 25.4, in: 72, pc: 12, px: 0.75 };
const MARGINS = /^(page-number|date-time|footer|header|page)$/;

function pointsIn(length = ""): number {
  return Number.parseFloat(length) * (POINTS[length.slice(-2)] ?? 1);
}

function boxOf({ attribs }: Element): Box | undefined {
  const [left = 0, top = 0, width = 0, height = 0] = ["x", "y", "width", "height"].map((name) =>
    pointsIn(attribs[`svg:${name}`]),
  );
  return Number.isNaN(left + top + width + height)
    ? undefined
    : { left, top, right: left + width, bottom: top + height };
}

function around(boxes: Box[]): Box | undefined {
  return boxes.reduce<Box | undefined>(
    (all = boxes[0] as Box, { left, top, right, bottom }) => ({
      left: Math.min(all.left, left),
      top: Math.min(all.top, top),
      right: Math.max(all.right, right),
      bottom: Math.max(all.bottom, bottom),
    }),
    undefined,
  );
}

export function readPresentation(body: Element, file: OpenDocument, styleRoot: Element | undefined): Content {
  const { styles } = file;
  const masters = childrenOf(childOf(styleRoot, "master-styles"), "master-page");
  const slides = childrenOf(body, "page").map((page): Slide => {
    const reader = new TextReader(file);
    const blocksOf = (shape: Element): Block[] => htmlToBlocks({ children: reader.render(shape, {}) });
    const shapesIn = (parent: Element | undefined): Shape[] =>
      (parent?.children.filter(isTag) ?? []).flatMap((shape): Shape[] => {
        const { "presentation:class": role = "", "presentation:placeholder": isEmpty } = shape.attribs;
        if (!/^draw:|:annotation$/.test(shape.name) || MARGINS.test(role) || isEmpty === "true") return [];
        if (shape.name !== "draw:g") return [{ box: boxOf(shape), blocks: blocksOf(shape), isTitle: role === "title" }];
        const members = shapesIn(shape);
        return [{ box: around(members.flatMap(({ box }) => box ?? [])), blocks: inReadingOrder(members) }];
      });
    const master = masters.find(({ attribs }) => attribs["style:name"] === page.attribs["draw:master-page-name"]);
    const layout = styles.of("data", master?.attribs["style:page-layout-name"]);
    const [width, height] = ["width", "height"].map((side) => pointsIn(layout[`fo:page-${side}`]) || undefined);
    return {
      isHidden: styles.of("drawing-page", page.attribs["draw:style-name"])["presentation:visibility"] === "hidden",
      shapes: shapesIn(page).filter((shape) => shape.isTitle || isOnSlide(shape, width, height)),
      notes: inReadingOrder(shapesIn(childOf(page, "notes"))),
      unread: reader.unread,
      hasComments: reader.hasComments,
    };
  });
  return readDeck(slides);
}
