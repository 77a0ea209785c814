// The sectors of an Office 97-2003 or Outlook file, as Microsoft's [MS-CFB] lays them out.
import { corrupt } from "../content/refusals.js";

const [ENTRY_BYTES, SMALL_SECTOR_BYTES, STREAM] = [128, 64, 2];

function numbersIn(bytes: Buffer): number[] {
  return Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readInt32LE(index * 4));
}

/**
 * Gives the file with its last sector filled up, as some programs do not, or refuses it. The libraries follow a damaged
 * file's loops until memory runs out, and read the streams of a cut one as if they were whole.
 */
export function soundCompound(file: Buffer): Buffer {
  const damaged = (): Error => corrupt("it is damaged, or was cut short.");
  const size = file[30] === 12 ? 4096 : 512;
  if (file.length <= size) throw damaged();
  const bytes = file.length % size === 0 ? file : Buffer.concat([file], Math.ceil(file.length / size) * size);
  const sector = (at: number): Buffer => bytes.subarray((at + 1) * size, (at + 2) * size);
  const chain = (start: number, next: (at: number) => number | undefined, count = Infinity): number[] => {
    const seen = new Set<number>();
    for (let at: number | undefined = start; seen.size < count && (at === undefined || at >= 0); at = next(at)) {
      if (at === undefined || seen.has(at)) throw damaged();
      seen.add(at);
    }
    return [...seen];
  };
  const lists = chain(bytes.readInt32LE(68), (at) => numbersIn(sector(at)).at(-1), bytes.readUInt32LE(72));
  const tables = [...numbersIn(bytes.subarray(76, 512)), ...lists.flatMap((at) => numbersIn(sector(at)).slice(0, -1))];
  const used = tables.slice(0, Math.min(bytes.readUInt32LE(44), Math.ceil(bytes.length / size / (size / 4))));
  const links = used.flatMap((at) => numbersIn(sector(at))).slice(0, bytes.length / size - 1);
  const whole = (start: number): Buffer => Buffer.concat(chain(start, (at) => links[at]).map(sector));
  const entries = whole(bytes.readInt32LE(48));
  const smallLinks = bytes.readUInt32LE(64) > 0 ? numbersIn(whole(bytes.readInt32LE(60))) : [];
  const reached = new Set([0]);
  for (const index of reached) {
    const entry = entries.subarray(index * ENTRY_BYTES, (index + 1) * ENTRY_BYTES);
    if (entry.length < ENTRY_BYTES) throw damaged();
    for (const other of numbersIn(entry.subarray(68, 80)).filter((each) => each >= 0)) {
      if (reached.has(other)) throw damaged();
      reached.add(other);
    }
    const length = entry.readUInt32LE(120);
    if (length === 0 || (index > 0 && entry[66] !== STREAM)) continue;
    const isSmall = index > 0 && length < bytes.readUInt32LE(56);
    const sectors = chain(entry.readInt32LE(116), (at) => (isSmall ? smallLinks : links)[at]);
    if (index > 0 && sectors.length * (isSmall ? SMALL_SECTOR_BYTES : size) < length) throw damaged();
    if (
      !isSmall &&
      index > 0 &&
      sectors.some((at, nth) => (at + 1) * size + Math.min(size, length - nth * size) > file.length)
    )
      throw damaged();
  }
  return bytes;
}
