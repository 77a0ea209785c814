import type { ChildNode } from "domhandler";
import type { Content } from "../content/model.js";
import { MARGIN_COMMENTS, PICTURES, unreadWarnings } from "../content/unread.js";
import { type Streams, summaryOf } from "../office/compound.js";
import { Flow, Prose, type RunLook, runningLinesIn, runOf, TITLE, tag } from "../office/flow.js";
import { countLists } from "../office/numbering.js";
import { AS_BY_DEFAULT, codeText } from "../office/word-fields.js";
import { tickBox } from "../text/symbols.js";
import { countedText, openWordFile, type Span, spansIn, type WordFile } from "./file.js";
import { listsOf } from "./lists.js";
import { fontsOf, numberIn, PROPERTY, rowShapeOf, stylesOf } from "./properties.js";
import { runReader, type StoredRun } from "./runs.js";

/** The control characters that stand for something other than text. */
const MARK = {
  picture: "\x01",
  cellEnd: "\x07",
  shape: "\x08",
  lineBreak: "\x0b",
  pageBreak: "\x0c",
  paragraphEnd: "\r",
  columnBreak: "\x0e",
  fieldStart: "\x13",
  fieldResult: "\x14",
  fieldEnd: "\x15",
  hyphen: "\x1e",
};
const TITLE_STYLE = 62;

interface Field {
  code: string;
  hasResult: boolean;
  /** A form field's settings. */
  data?: Buffer;
}

/** What a field shows, for those that store no result. */
export function fieldText({ code, data }: Field): string {
  if (!data || !/^\s*FORM(CHECKBOX|DROPDOWN)/.test(code)) return codeText(code) ?? "";
  const skip = (at: number): number => at + 4 + countedText(data, at).length * 2;
  const stated = (data.readUInt16LE(72) >> 2) & 31;
  let at = skip(78);
  const chosen = stated === AS_BY_DEFAULT ? data.readUInt16LE(at) : stated;
  if (code.includes("CHECKBOX")) return tickBox(chosen > 0);
  // Its format, two help texts and two macros come before its entries.
  at = skip(skip(skip(skip(skip(at + 2))))) + 6;
  if (at > data.length || chosen >= data.readUInt16LE(at - 4)) return "";
  for (let entry = 0; entry < chosen; entry++) at = skip(at) - 2;
  return countedText(data, at);
}

/** The text of each note, by the position of its mark. */
function notesOf(file: WordFile, kind: "footnote" | "endnote"): Array<[number, Span]> {
  const [texts, { from: base }] = [spansIn(file.table(`${kind}Texts`), 0), file.story(`${kind}s`)];
  return spansIn(file.table(`${kind}Marks`), 2).map(({ from }, index) => [
    from,
    { from: base + (texts[index]?.from ?? 0), to: base + (texts[index]?.to ?? 0) },
  ]);
}

/** The text of each text box, by its shape's id. The last entry is a spare, and so is one marked for reuse. */
function textBoxesOf(file: WordFile): Map<number, Span> {
  const { from: base } = file.story("textBoxes");
  const used = spansIn(file.table("textBoxes"), 22)
    .slice(0, -1)
    .filter(({ record }) => record.readUInt16LE(8) === 0);
  return new Map(used.map(({ from, to, record }) => [record.readUInt32LE(14), { from: base + from, to: base + to }]));
}

export function readWord97(streams: Streams): Content {
  const file = openWordFile(streams);
  const [styles, fonts, runsIn, boxes] = [stylesOf(file), fontsOf(file), runReader(file), textBoxesOf(file)];
  const nextLabel = countLists(listsOf(file, fonts));
  const notes = new Map([...notesOf(file, "footnote"), ...notesOf(file, "endnote")]);
  const shapes = new Map(spansIn(file.table("shapes"), 26).map(({ from, record }) => [from, record.readUInt32LE()]));
  const prose = new Prose();
  const unread: string[] = [];

  function lookOf({ properties, paragraph }: StoredRun): RunLook & { isGone: boolean; isDeleted: boolean } {
    const named = styles[numberIn(properties, PROPERTY.characterStyle) ?? -1];
    const layers = [styles[paragraph.style]?.properties, named?.properties, properties];
    const valuesOf = (code: number): number[] => layers.flatMap((layer) => (layer && numberIn(layer, code)) ?? []);
    // 0x80 keeps what the style says, and 0x81 turns it round.
    const isOn = (code: number): boolean =>
      valuesOf(code).reduce((was, value) => (value < 0x80 ? value > 0 : was !== (value === 0x81)), false);
    return {
      isGone: [PROPERTY.deleted, PROPERTY.hidden, PROPERTY.struck, PROPERTY.struckTwice].some(isOn),
      isDeleted: isOn(PROPERTY.deleted),
      isBold: numberIn(properties, PROPERTY.bold) !== undefined && isOn(PROPERTY.bold),
      script: ([undefined, "raised", "lowered"] as const)[valuesOf(PROPERTY.script).at(-1) ?? 0],
      font: fonts[valuesOf(PROPERTY.font).at(-1) ?? -1],
    };
  }

  function endParagraph(
    flow: Flow,
    runs: ChildNode[],
    mark: string,
    { style, properties }: StoredRun["paragraph"],
  ): void {
    const { builtIn = 0, properties: inherited = new Map() } = styles[style] ?? {};
    const setting = (code: number): number | undefined => numberIn(properties, code) ?? numberIn(inherited, code);
    const depth = setting(PROPERTY.tableDepth) ?? setting(PROPERTY.inTable) ?? 0;
    const endsRow = setting(PROPERTY.endsInnerRow) || (mark === MARK.cellEnd && setting(PROPERTY.endsRow));
    if (endsRow) {
      flow.endRow(depth, rowShapeOf(properties));
      return;
    }
    const outline = (setting(PROPERTY.outlineLevel) ?? (builtIn >= 1 && builtIn <= 9 ? builtIn - 1 : 9)) + 1;
    const level = builtIn === TITLE_STYLE ? TITLE : outline <= 9 ? outline : undefined;
    const listLevel = setting(PROPERTY.listLevel) ?? 0;
    const label = nextLabel(String(setting(PROPERTY.list)), listLevel);
    flow.add(prose.paragraph(runs, { level, label, depth: listLevel + 1 }), depth);
    if (mark === MARK.cellEnd || setting(PROPERTY.endsInnerCell)) flow.endCell(depth);
  }

  /** Takes an entry out as it is read, so that a damaged file cannot nest one in itself. */
  function take(from: Map<number, Span>, key = -1): Span | undefined {
    const span = from.get(key);
    from.delete(key);
    return span;
  }

  function read(span: Span, skipped = unread): ChildNode[] {
    const flow = new Flow();
    const fields: Field[] = [];
    const runs: ChildNode[] = [];
    const anchored: ChildNode[] = [];
    for (const run of runsIn(span)) {
      const look = lookOf(run);
      const symbol = run.properties.get(PROPERTY.symbol);
      for (const { 0: text, index } of run.text.matchAll(/\p{Cc}|\P{Cc}+/gu)) {
        const field = fields.at(-1);
        const coded = fields.findLast(({ hasResult }) => !hasResult);
        const note = take(notes, run.position + index);
        const box = text === MARK.shape ? take(boxes, shapes.get(run.position + index)) : undefined;
        if (text === MARK.fieldStart) fields.push({ code: "", hasResult: false });
        else if (text === MARK.fieldResult && field) field.hasResult = true;
        else if (text === MARK.fieldEnd && field) {
          fields.pop();
          const isShown = !look.isGone && fields.every(({ hasResult }) => hasResult);
          if (isShown && (!field.hasResult || field.data)) runs.push(runOf(fieldText(field)));
        } else if (text === MARK.cellEnd || (text === MARK.paragraphEnd && !coded)) {
          // Where the mark was deleted, the paragraph runs on into the next.
          if (look.isDeleted && text === MARK.paragraphEnd && !run.paragraph.properties.has(PROPERTY.inTable)) continue;
          endParagraph(flow, [...runs.splice(0), ...anchored.splice(0)], text, run.paragraph);
        } else if (coded) {
          const at = text === MARK.picture ? numberIn(run.properties, PROPERTY.dataAt) : undefined;
          if (at === undefined) coded.code += text;
          else coded.data = file.data.subarray(at);
        } else if (look.isGone) continue;
        else if (note) runs.push(prose.note(read(note)));
        else if (box) anchored.push(tag("div", read(box)));
        else if (text === MARK.picture || text === MARK.shape) {
          // An inline shape is written as both marks.
          if (text === MARK.picture && /^\s*SHAPE/.test(field?.code ?? "")) continue;
          skipped.push(/^\s*(EMBED|LINK|CONTROL)/.test(field?.code ?? "") ? "embedded objects" : PICTURES);
        } else if ([MARK.lineBreak, MARK.pageBreak, MARK.columnBreak].includes(text)) runs.push(tag("br"));
        else if (symbol?.length === 4)
          runs.push(runOf(symbol.toString("utf16le", 2).repeat(text.length), { font: fonts[symbol.readUInt16LE()] }));
        else runs.push(runOf(text === MARK.hyphen ? "-" : text, look));
      }
    }
    return [...flow.end(), tag("p", runs)];
  }

  const body = read(file.story("main"));
  // A box in a group has no mark of its own.
  for (const id of [...boxes.keys()]) body.push(tag("div", read(take(boxes, id) ?? { from: 0, to: 0 })));
  const blocks = prose.blocks(body);
  const comments = file.story("comments");
  return {
    ...summaryOf(streams),
    blocks,
    dropped: runningLinesIn(read(file.story("headers"), [])),
    warnings: [...unreadWarnings(unread), ...(comments.to > comments.from ? [MARGIN_COMMENTS] : [])],
  };
}
