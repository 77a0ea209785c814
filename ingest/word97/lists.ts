import type { List, ListLevel } from "../office/numbering.js";
import { countedText, type WordFile } from "./file.js";
import { numberIn, PROPERTY, propertiesIn } from "./properties.js";

/** By the names that later files use. */
const NUMBER_FORMATS: Record<number, string> = {
  1: "upperRoman",
  2: "lowerRoman",
  3: "upperLetter",
  4: "lowerLetter",
  10: "ideographDigital",
  11: "japaneseCounting",
  18: "decimalEnclosedCircle",
  22: "decimalZero",
  23: "bullet",
  28: "decimalEnclosedCircleChinese",
  30: "ideographTraditional",
  33: "taiwaneseCounting",
  34: "ideographLegalTraditional",
  35: "taiwaneseCountingThousand",
  37: "chineseCounting",
  38: "chineseLegalSimplified",
  39: "chineseCountingThousand",
  255: "none",
};

/** Gives the level, and where the next begins. */
function levelAt(bytes: Buffer, at: number, fonts: string[]): [ListLevel, number] {
  const flags = bytes.readUInt8(at + 5);
  const characters = at + 28 + bytes.readUInt8(at + 25);
  const textAt = characters + bytes.readUInt8(at + 24);
  const text = countedText(bytes, textAt);
  const level = {
    start: bytes.readInt32LE(at),
    format: NUMBER_FORMATS[bytes.readUInt8(at + 4)] ?? "decimal",
    // The first nine codes stand for the counts of the nine levels.
    text: text.replace(/./gs, (character) => (character < "\t" ? `%${character.charCodeAt(0) + 1}` : character)),
    font: fonts[numberIn(propertiesIn(bytes.subarray(characters, textAt)), PROPERTY.font) ?? -1],
    isLegal: Boolean(flags & 4),
    restartsAfter: flags & 8 ? bytes.readUInt8(at + 26) : undefined,
  };
  return [level, textAt + 2 + text.length * 2];
}

/** By the number that a paragraph names, which counts from 1. */
export function listsOf(file: WordFile, fonts: string[]): Map<string, List> {
  const [stored, uses] = [file.table("lists", true), file.table("listUses")];
  const lists = new Map<string, List>();
  if (stored.length === 0 || uses.length === 0) return lists;
  const definitions = new Map<number, Pick<List, "counts" | "levels">>();
  let at = 2 + stored.readUInt16LE() * 28;
  for (let index = 0; index < stored.readUInt16LE(); index++) {
    const levels: List["levels"] = new Map();
    const isSimple = stored.readUInt8(28 + index * 28) & 1;
    while (levels.size < (isSimple ? 1 : 9)) {
      const [level, end] = levelAt(stored, at, fonts);
      levels.set(levels.size, level);
      at = end;
    }
    definitions.set(stored.readInt32LE(2 + index * 28), { counts: [], levels });
  }
  at = 4 + uses.readUInt32LE() * 16;
  for (let index = 0; index < uses.readUInt32LE(); index++) {
    const { counts = [], levels } = definitions.get(uses.readInt32LE(4 + index * 16)) ?? {};
    const list: List = { counts, levels: new Map(levels), restarts: new Map() };
    at += 4;
    for (let left = uses.readUInt8(16 + index * 16); left > 0; left--) {
      const [start, flags] = [uses.readInt32LE(at), uses.readUInt8(at + 4)];
      const [level, end] = flags & 0x20 ? levelAt(uses, at + 8, fonts) : [undefined, at + 8];
      if (level) list.levels.set(flags & 15, level);
      if (flags & 0x10) list.restarts.set(flags & 15, level?.start ?? start);
      at = end;
    }
    lists.set(String(index + 1), list);
  }
  return lists;
}
