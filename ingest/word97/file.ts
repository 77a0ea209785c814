// The tables of a Word 97-2003 file, as Microsoft's [MS-DOC] lays them out.
import { corrupt, encrypted, unsupported } from "../content/refusals.js";
import type { Streams } from "../office/compound.js";

const NOTHING = Buffer.alloc(0);
const WORD_97 = 0xc0;

/** Where the file's header lists each table. */
const TABLES = {
  styles: 1,
  footnoteMarks: 2,
  footnoteTexts: 3,
  characterPages: 12,
  paragraphPages: 13,
  fonts: 15,
  pieces: 33,
  shapes: 40,
  endnoteMarks: 46,
  endnoteTexts: 47,
  textBoxes: 56,
  lists: 73,
  listUses: 74,
};

/** The texts of a file follow each other in this order. */
const STORIES = ["main", "footnotes", "headers", "macros", "comments", "endnotes", "textBoxes"] as const;

export interface Span {
  from: number;
  to: number;
}

export interface WordFile {
  main: Buffer;
  data: Buffer;
  /** With `toEnd`, also what follows it in its stream. */
  table(name: keyof typeof TABLES, toEnd?: boolean): Buffer;
  story(name: (typeof STORIES)[number]): Span;
}

export function openWordFile(streams: Streams): WordFile {
  const main = streams("WordDocument");
  if (!main) throw corrupt("it holds no Word document.");
  const flags = main.readUInt16LE(10);
  if (flags & 0x100) throw encrypted();
  if (main.readUInt16LE(2) < WORD_97) throw unsupported("it is from Word 95 or before. Save it again as .docx.");
  const tables = streams(flags & 0x200 ? "1Table" : "0Table") ?? NOTHING;
  const lengths = STORIES.map((_, index) => main.readUInt32LE(76 + index * 4));
  return {
    main,
    data: streams("Data") ?? NOTHING,
    table(name, toEnd) {
      const [start, size] = [main.readUInt32LE(154 + TABLES[name] * 8), main.readUInt32LE(158 + TABLES[name] * 8)];
      return size > 0 ? tables.subarray(start, toEnd ? undefined : start + size) : NOTHING;
    },
    story(name) {
      const from = lengths.slice(0, STORIES.indexOf(name)).reduce((sum, length) => sum + length, 0);
      return { from, to: from + (lengths[STORIES.indexOf(name)] ?? 0) };
    },
  };
}

/** Reads a list of positions that is followed by a record for each span between them. */
export function spansIn(list: Buffer, recordBytes: number): Array<Span & { record: Buffer }> {
  const count = Math.max(Math.floor((list.length - 4) / (4 + recordBytes)), 0);
  return Array.from({ length: count }, (_, index) => {
    const at = (count + 1) * 4 + index * recordBytes;
    const [from, to] = [list.readUInt32LE(index * 4), list.readUInt32LE(index * 4 + 4)];
    return { from, to, record: list.subarray(at, at + recordBytes) };
  });
}

/** The first of the sorted spans that ends after a position. */
export function spanAt<Item extends Span>(spans: Item[], position: number): Item | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.to ?? 0) > position) high = middle;
    else low = middle + 1;
  }
  return spans[low];
}

/** A count of characters, and then those in UTF-16. */
export function countedText(bytes: Buffer, at: number): string {
  return bytes.toString("utf16le", at + 2, at + 2 + bytes.readUInt16LE(at) * 2);
}
