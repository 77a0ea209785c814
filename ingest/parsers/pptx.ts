import { type Element, isTag } from "domhandler";
import { getOrInsert } from "../../contracts/values/collections.js";
import type { Block, Content } from "../content/model.js";
import { corrupt } from "../content/refusals.js";
import { PICTURES } from "../content/unread.js";
import { parseMarkup } from "../html/dom.js";
import {
  attributeOf,
  childOf,
  childrenOf,
  findAll,
  localName,
  mainPartOf,
  type OfficeParts,
  propertiesOf,
  relationsOf,
  unpack,
} from "../office/archive.js";
import { diagramLines } from "../office/drawings.js";
import { type Box, inReadingOrder, isOnSlide, readDeck, type Shape, type Slide } from "../slides/deck.js";
import { tableBlocks, textBlocks } from "../slides/powerpoint-text.js";

const FRAME_KINDS = Object.entries({ chart: "charts", oleObj: "embedded objects" });
const MARGINS = /^(sldNum|dt|ftr|hdr)$/;

/** A slide, a layout or a master. */
interface Part {
  root: Element | undefined;
  relations: ReturnType<typeof relationsOf>;
}

function partReader(parts: OfficeParts): (path: string) => Part {
  return (path) => ({
    root: parseMarkup(parts.get(path) ?? "", { xmlMode: true }).children.find(isTag),
    relations: relationsOf(parts, path),
  });
}

function pathOf({ relations }: Part, type: string): string {
  return relations.find((relation) => relation.type === type)?.path ?? "";
}

function treeOf({ root }: Part): Element | undefined {
  return childOf(childOf(root, "cSld"), "spTree");
}

/** Each kind of shape names this element after itself. */
function settingsOf(shape: Element): Element | undefined {
  return shape.children.filter(isTag).find(({ name }) => localName(name).startsWith("nv"));
}

function placeholderOf(shape: Element): { type: string; idx: string } | undefined {
  const stated = childOf(childOf(settingsOf(shape), "nvPr"), "ph")?.attribs;
  return stated && { type: stated.type?.replace("ctrTitle", "title") ?? "body", idx: stated.idx ?? "0" };
}

function boxOf(shape: Element | undefined): Box | undefined {
  const frame = childOf(childOf(shape, "spPr") ?? childOf(shape, "grpSpPr") ?? shape, "xfrm");
  const [offset, size] = [childOf(frame, "off")?.attribs, childOf(frame, "ext")?.attribs];
  if (!offset || !size) return undefined;
  const [left, top] = [Number(offset.x), Number(offset.y)];
  return { left, top, right: left + Number(size.cx), bottom: top + Number(size.cy) };
}

function readSlide(slide: Part, shared: (path: string) => Part, parts: OfficeParts): Pick<Slide, "shapes" | "unread"> {
  const layout = shared(pathOf(slide, "slideLayout"));
  const master = shared(pathOf(layout, "slideMaster"));
  const unread: string[] = [];

  function textShape(shape: Element): Shape[] {
    const own = placeholderOf(shape);
    if (MARGINS.test(own?.type ?? "")) return [];
    const modelIn = (part: Part, key: "type" | "idx", value: string | undefined): Element | undefined =>
      own && childrenOf(treeOf(part), "sp").find((each) => placeholderOf(each)?.[key] === value);
    const kind = own?.type === "title" ? "title" : "body";
    const models = [
      (own?.idx !== "0" && modelIn(layout, "idx", own?.idx)) || modelIn(layout, "type", own?.type),
      modelIn(master, "type", kind),
    ];
    const lists = models.map((model) => childOf(childOf(model, "txBody"), "lstStyle"));
    const ofMaster =
      own?.type === "subTitle" ? undefined : own && childOf(childOf(master.root, "txStyles"), `${kind}Style`);
    const blocks = textBlocks(childOf(shape, "txBody"), [...lists, ofMaster]);
    if (childOf(childOf(shape, "spPr"), "blipFill")) unread.push(PICTURES);
    if (findAll(shape, "oMath").length > 0) unread.push("formulas");
    return [{ blocks, box: [shape, ...models].map(boxOf).find(Boolean), isTitle: own?.type === "title" }];
  }

  function frameBlocks(frame: Element): Block[] {
    const [[table], [diagram]] = [findAll(frame, "tbl"), findAll(frame, "relIds")];
    if (table) return tableBlocks(table);
    const data = parts.get(slide.relations.find(({ id }) => id === attributeOf(diagram, "dm"))?.path ?? "");
    if (data) return diagramLines(data).map((text) => ({ kind: "paragraph", text, locator: {} }));
    unread.push(FRAME_KINDS.find(([name]) => findAll(frame, name).length > 0)?.[1] ?? "damaged diagrams");
    return [];
  }

  function shapesIn(parent: Element | undefined): Shape[] {
    return (parent?.children.filter(isTag) ?? []).flatMap((shape): Shape[] => {
      const name = localName(shape.name);
      if (/^(1|true)$/.test(childOf(settingsOf(shape), "cNvPr")?.attribs.hidden ?? "")) return [];
      if (name === "sp") return textShape(shape);
      if (name === "AlternateContent") return shapesIn(childOf(shape, "Choice"));
      if (name === "grpSp") return [{ box: boxOf(shape), blocks: inReadingOrder(shapesIn(shape)) }];
      if (name === "graphicFrame") return [{ box: boxOf(shape), blocks: frameBlocks(shape) }];
      if (name === "contentPart") unread.push("ink drawings");
      const isRecording = name === "pic" && ["videoFile", "audioFile"].some((kind) => findAll(shape, kind).length > 0);
      if (name === "pic") unread.push(isRecording ? "recordings" : PICTURES);
      return [];
    });
  }

  return { shapes: shapesIn(treeOf(slide)), unread };
}

export function parse(bytes: Buffer): Content {
  const parts = unpack(bytes);
  const partAt = partReader(parts);
  const known = new Map<string, Part>();
  const shared = (path: string): Part => getOrInsert(known, path, () => partAt(path));
  const main = partAt(mainPartOf(parts, "presentation"));
  const paths = new Map(main.relations.map(({ id, path }) => [id, path]));
  const [width, height] = ["cx", "cy"].map((side) => Number(childOf(main.root, "sldSz")?.attribs[side]) || undefined);
  const slides = childrenOf(childOf(main.root, "sldIdLst"), "sldId").map(({ attribs }, index): Slide => {
    // It has an id of its own too, without a prefix.
    const slide = partAt(paths.get(Object.entries(attribs).find(([key]) => key.endsWith(":id"))?.[1] ?? "") ?? "");
    if (!slide.root) throw corrupt(`slide ${index + 1} is missing from the archive.`);
    const { shapes, unread } = readSlide(slide, shared, parts);
    const notes = childrenOf(treeOf(partAt(pathOf(slide, "notesSlide"))), "sp").filter(
      (shape) => !MARGINS.test(placeholderOf(shape)?.type ?? ""),
    );
    return {
      isHidden: /^(0|false)$/.test(slide.root.attribs.show ?? ""),
      shapes: shapes.filter((shape) => shape.isTitle || isOnSlide(shape, width, height)),
      notes: notes.flatMap((shape) => textBlocks(childOf(shape, "txBody"))),
      unread,
      hasComments: pathOf(slide, "comments") !== "",
    };
  });
  const { author, modified } = propertiesOf(parts);
  return { author, modified, ...readDeck(slides) };
}
