import type { CatalogEntry, EarlierVersion } from "../../contracts/knowledge/catalog.js";
import type { Chunk } from "../../contracts/knowledge/document.js";
import { countShared, indexBy } from "../../contracts/values/collections.js";
import { gramsOf } from "../tree/likeness.js";

type Shifts = NonNullable<EarlierVersion["shifts"]>;
type Texts = ReadonlyArray<Pick<Chunk, "text">>;

/** How far past its neighbour's place a chunk whose words have changed is looked for. */
const REACH = 8;
const SHARED_MIN = 0.5;

function shareOf(wanted: Set<string>, held: Set<string>): number {
  return countShared(wanted, held) / (wanted.size || 1);
}

/** The chunk at or soon after `from` that holds most of the text. */
function nearestTo(text: string, chunks: Texts, from: number): number | undefined {
  const [grams, lines] = [gramsOf(text).exact, new Set(text.split("\n"))];
  const scores = chunks.slice(from, from + REACH).map((chunk) => {
    const shared = shareOf(lines, new Set(chunk.text.split("\n"))) * 2 + shareOf(grams, gramsOf(chunk.text).exact);
    return shared < SHARED_MIN ? 0 : shared;
  });
  const best = Math.max(0, ...scores);
  return best > 0 ? from + scores.indexOf(best) : undefined;
}

/** Says where each chunk of one reading of a file is in the next. */
export function shiftsBetween(earlier: Texts, later: Texts): Shifts {
  const places = indexBy([...later.keys()].reverse(), (at) => [later[at]?.text]);
  const shifts: Shifts = [];
  let last = 0;
  for (const [ordinal, { text }] of earlier.entries()) {
    const place = places.get(text)?.pop() ?? nearestTo(text, later, last);
    const shift = place === undefined ? null : place - ordinal;
    last = place ?? last;
    if (shifts.at(-1)?.[1] !== shift) shifts.push([ordinal, shift]);
  }
  return [...shifts, [earlier.length, null]];
}

/** The earlier versions that were other readings of the file that it has now, oldest first. */
export function readingsOf({ history, original }: CatalogEntry): EarlierVersion[] {
  return history.slice(history.findLastIndex((earlier) => earlier.original.$blob !== original.$blob) + 1);
}

/** Where a chunk of any reading of the document's file is now. */
export function ordinalNow(entry: CatalogEntry, version: string, ordinal: number): number | undefined {
  if (version === entry.version) return ordinal;
  const readings = readingsOf(entry);
  const since = readings.slice(readings.findLastIndex((reading) => reading.version === version));
  let place = ordinal;
  for (const [at, { parsed, shifts }] of since.entries()) {
    const isSame = parsed.$blob === (since[at + 1] ?? entry).parsed.$blob;
    const shift = isSame ? 0 : shifts?.findLast(([from]) => from <= place)?.[1];
    if (typeof shift !== "number") return undefined;
    place += shift;
  }
  return place;
}
