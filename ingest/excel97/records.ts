// The records of an Excel 97-2003 workbook, as Microsoft's [MS-XLS] lays them out.
import { corrupt } from "../content/refusals.js";

const CONTINUE = 0x3c;

export interface StoredRecord {
  type: number;
  offset: number;
  body: Buffer;
  /** What did not fit in one record. */
  more: Buffer[];
}

export function* recordsIn(stream: Buffer): Generator<StoredRecord> {
  let record: StoredRecord | undefined;
  for (let offset = 0; offset + 4 <= stream.length; ) {
    const [type, end] = [stream.readUInt16LE(offset), offset + 4 + stream.readUInt16LE(offset + 2)];
    const body = stream.subarray(offset + 4, end);
    if (type === CONTINUE) record?.more.push(body);
    else {
      if (record) yield record;
      record = { type, offset, body, more: [] };
    }
    offset = end;
  }
  if (record) yield record;
}

/** A text, and the font from each position on. */
export interface StoredText {
  text: string;
  runs: Array<{ from: number; font: number }>;
}

/** Reads across the parts of a record. */
export class Cursor {
  private part = 0;

  constructor(
    private readonly parts: Buffer[],
    private at = 0,
  ) {}

  get isAtEnd(): boolean {
    return this.part === this.parts.length - 1 && this.at >= (this.parts[this.part]?.length ?? 0);
  }

  number(size: number): number {
    let value = 0;
    for (let byte = 0; byte < size; byte++) value += this.current().readUInt8(this.at++) * 256 ** byte;
    return value;
  }

  /** Each part says afresh whether its characters take one byte or two. */
  characters(count: number, flags: number): string {
    let [text, width] = ["", (flags & 1) + 1];
    while (text.length < count) {
      if (this.at >= (this.parts[this.part]?.length ?? 0)) width = (this.number(1) & 1) + 1;
      const start = this.at;
      this.at += (count - text.length) * width;
      text += this.parts[this.part]?.toString(width === 2 ? "utf16le" : "latin1", start, this.at);
    }
    return text;
  }

  text(countBytes: 1 | 2): StoredText {
    const [count, flags] = [this.number(countBytes), this.number(1)];
    const [runCount, phoneticBytes] = [flags & 8 ? this.number(2) : 0, flags & 4 ? this.number(4) : 0];
    const text = this.characters(count, flags);
    const runs = Array.from({ length: runCount }, () => ({ from: this.number(2), font: this.number(2) }));
    for (let byte = 0; byte < phoneticBytes; byte++) this.number(1);
    return { text, runs };
  }

  private current(): Buffer {
    const part = this.parts[this.part];
    if (!part) throw corrupt("one of its records is cut short.");
    if (this.at < part.length) return part;
    [this.part, this.at] = [this.part + 1, 0];
    return this.current();
  }
}
