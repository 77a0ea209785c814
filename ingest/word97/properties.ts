import type { CellShape, RowShape } from "../office/flow.js";
import { countedText, type Span, spansIn, type WordFile } from "./file.js";

/** The codes of the properties that bear on the text. */
export const PROPERTY = {
  deleted: 0x0800,
  bold: 0x0835,
  struck: 0x0837,
  hidden: 0x083c,
  struckTwice: 0x2a53,
  script: 0x2a48,
  characterStyle: 0x4a30,
  font: 0x4a4f,
  symbol: 0x6a09,
  dataAt: 0x6a03,
  inTable: 0x2416,
  endsRow: 0x2417,
  tableDepth: 0x6649,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
  listLevel: 0x260a,
  list: 0x460b,
  outlineLevel: 0x2640,
  continuedAt: 0x6646,
  cells: 0xd608,
  headerRow: 0x3404,
};

/** Operands by code. */
export type Properties = Map<number, Buffer>;

const PAGE_BYTES = 512;
const NO_STYLE = 0xfff;

export function propertiesIn(bytes: Buffer): Properties {
  const found: Properties = new Map();
  for (let at = 0; at + 2 < bytes.length; ) {
    const code = bytes.readUInt16LE(at);
    const stated = code === PROPERTY.cells ? bytes.readUInt16LE(at + 2) + 1 : (bytes[at + 2] ?? 0) + 1;
    const size = [1, 1, 2, 4, 2, 2, stated, 3][code >> 13] ?? 0;
    found.set(code, bytes.subarray(at + 2, at + 2 + size));
    at += 2 + size;
  }
  return found;
}

export function numberIn(properties: Properties, code: number): number | undefined {
  const operand = properties.get(code);
  return operand?.length ? operand.readUIntLE(0, operand.length) : undefined;
}

/** Its ends are offsets in the main stream. */
export interface Formatted extends Span {
  style: number;
  properties: Properties;
}

function formattedSpans(
  { main }: WordFile,
  index: Buffer,
  entryBytes: number,
  read: (entry: Buffer) => Omit<Formatted, keyof Span>,
): Formatted[] {
  const pages = new Set(spansIn(index, 4).map(({ record }) => (record.readUInt32LE() & 0x3fffff) * PAGE_BYTES));
  return [...pages].flatMap((start) => {
    const page = main.subarray(start, start + PAGE_BYTES);
    const count = page.readUInt8(PAGE_BYTES - 1);
    return spansIn(page.subarray(0, 4 + count * (4 + entryBytes)), entryBytes).map(({ from, to, record }) => ({
      from,
      to,
      ...(record[0] ? read(page.subarray(record[0] * 2)) : { style: 0, properties: new Map() }),
    }));
  });
}

export function characterSpans(file: WordFile): Formatted[] {
  return formattedSpans(file, file.table("characterPages"), 1, (entry) => ({
    style: 0,
    properties: propertiesIn(entry.subarray(1, 1 + entry.readUInt8())),
  }));
}

export function paragraphSpans(file: WordFile): Formatted[] {
  return formattedSpans(file, file.table("paragraphPages"), 13, (entry) => {
    const body = entry[0] ? entry.subarray(1, entry[0] * 2) : entry.subarray(2, 2 + entry.readUInt8(1) * 2);
    const properties = propertiesIn(body.subarray(2));
    // A wide row's properties do not fit in a page.
    const at = numberIn(properties, PROPERTY.continuedAt);
    const more = at === undefined ? [] : propertiesIn(file.data.subarray(at + 2, at + 2 + file.data.readUInt16LE(at)));
    return { style: body.length > 1 ? body.readUInt16LE() : 0, properties: new Map([...properties, ...more]) };
  });
}

export interface Style {
  /** Word's own number for a built-in style: 1 to 9 are the headings. */
  builtIn: number;
  /** With those of the styles that it is based on. */
  properties: Properties;
}

export function stylesOf(file: WordFile): Array<Style | undefined> {
  const sheet = file.table("styles");
  const stored: Array<(Style & { base: number }) | undefined> = [];
  for (let at = 2 + sheet.readUInt16LE(); stored.length < sheet.readUInt16LE(2) && at + 2 <= sheet.length; ) {
    const entry = sheet.subarray(at + 2, at + 2 + sheet.readUInt16LE(at));
    at += 2 + entry.length + (entry.length % 2);
    const kind = entry.length > 0 ? entry.readUInt16LE(2) & 15 : 0;
    if (kind !== 1 && kind !== 2) {
      stored.push(undefined);
      continue;
    }
    const properties: Properties = new Map();
    let part = sheet.readUInt16LE(4) + 4 + countedText(entry, sheet.readUInt16LE(4)).length * 2;
    // A paragraph style has its own number before its paragraph's properties, and then its characters'.
    for (const skipped of kind === 1 ? [2, 0] : [0]) {
      const size = part + 2 <= entry.length ? entry.readUInt16LE(part) : 0;
      for (const pair of propertiesIn(entry.subarray(part + 2 + skipped, part + 2 + size))) properties.set(...pair);
      part += 2 + size + (size % 2);
    }
    stored.push({ builtIn: entry.readUInt16LE() & NO_STYLE, base: entry.readUInt16LE(2) >> 4, properties });
  }
  return stored.map((style) => {
    const chain: Style[] = [];
    for (let each = style; each && !chain.includes(each) && chain.length < 32; each = stored[each.base])
      chain.unshift(each);
    return style && { builtIn: style.builtIn, properties: new Map(chain.flatMap(({ properties }) => [...properties])) };
  });
}

export function fontsOf(file: WordFile): string[] {
  const table = file.table("fonts");
  const names: string[] = [];
  for (let at = 4; at < table.length; at += table.readUInt8(at) + 1)
    names.push(table.toString("utf16le", at + 40, at + 1 + table.readUInt8(at)).split("\0")[0] ?? "");
  return names;
}

export function rowShapeOf(properties: Properties): RowShape {
  const stored = properties.get(PROPERTY.cells);
  if (!stored) return { left: 0, cells: [] };
  const count = stored.readUInt8(2);
  const flagsOf = (index: number): number => stored[5 + count * 2 + index * 20] ?? 0;
  const cellAt = (_: unknown, index: number): CellShape => ({
    right: stored.readInt16LE(5 + index * 2),
    continuesLeft: index > 0 && (flagsOf(index) & 3) > 0 && (flagsOf(index - 1) & 3) > 0,
    continuesAbove: ((flagsOf(index) >> 5) & 3) === 1,
  });
  const isHeader = Boolean(numberIn(properties, PROPERTY.headerRow));
  return { left: stored.readInt16LE(3), cells: Array.from({ length: count }, cellAt), isHeader };
}
