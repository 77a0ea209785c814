import { corrupt } from "../content/refusals.js";
import { inCodePage } from "../text/code-pages.js";
import { type Span, spanAt, spansIn, type WordFile } from "./file.js";
import { characterSpans, PROPERTY, type Properties, paragraphSpans, propertiesIn } from "./properties.js";

/** Text of one look, within one paragraph. */
export interface StoredRun {
  position: number;
  text: string;
  properties: Properties;
  paragraph: { style: number; properties: Properties };
}

interface Piece extends Span {
  offset: number;
  width: 1 | 2;
  /** What a quick save changed, without writing the text's own properties again. */
  changes: Properties;
}

const SHORT_CODES: Record<number, number> = {
  24: PROPERTY.inTable,
  25: PROPERTY.endsRow,
  65: PROPERTY.deleted,
  85: PROPERTY.bold,
  87: PROPERTY.struck,
  92: PROPERTY.hidden,
  115: PROPERTY.struckTwice,
};

/** The stream also holds text that was since removed. Only what the pieces name is in the document. */
function piecesOf(file: WordFile): Piece[] {
  let table = file.table("pieces");
  const changeSets: Properties[] = [];
  while (table[0] === 1) {
    changeSets.push(propertiesIn(table.subarray(3, 3 + table.readUInt16LE(1))));
    table = table.subarray(3 + table.readUInt16LE(1));
  }
  return spansIn(table.subarray(5, 5 + table.readUInt32LE(1)), 8).map(({ from, to, record }) => {
    const [stated, change] = [record.readUInt32LE(2), record.readUInt16LE(6)];
    const code = SHORT_CODES[(change >> 1) & 0x7f];
    const changes = change & 1 ? changeSets[change >> 1] : new Map(code ? [[code, Buffer.of(change >> 8)]] : []);
    const width = stated & 0x40000000 ? 1 : 2;
    const offset = width === 1 ? (stated & 0x3fffffff) >> 1 : stated;
    if (offset + (to - from) * width > file.main.length) throw corrupt("part of its text is missing.");
    return { from, to, offset, width, changes: changes ?? new Map() };
  });
}

/** Gives a function that walks a span of the document's characters. */
export function runReader(file: WordFile): (span: Span) => Generator<StoredRun> {
  const [pieces, characters, paragraphs] = [piecesOf(file), characterSpans(file), paragraphSpans(file)];
  return function* ({ from, to }) {
    for (let position = from; position < to; ) {
      const piece = spanAt(pieces, position);
      if (!piece) return;
      const { width, changes } = piece;
      const start = piece.offset + (position - piece.from) * width;
      const [look, paragraph] = [spanAt(characters, start), spanAt(paragraphs, start)];
      const room = Math.min(look?.to ?? Infinity, paragraph?.to ?? Infinity) - start;
      const count = Math.min(Math.ceil(room / width), Math.min(piece.to, to) - position);
      const bytes = file.main.subarray(start, start + count * width);
      const changed = (stored: Properties = new Map()): Properties =>
        changes.size > 0 ? new Map([...stored, ...changes]) : stored;
      yield {
        position,
        text: width === 2 ? bytes.toString("utf16le") : inCodePage(bytes),
        properties: changed(look?.properties),
        paragraph: { style: paragraph?.style ?? 0, properties: changed(paragraph?.properties) },
      };
      position += count;
    }
  };
}
