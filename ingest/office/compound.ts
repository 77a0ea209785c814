import CFB from "cfb";
import { DAY_MS } from "../../contracts/values/days.js";
import type { Content } from "../content/model.js";
import { encrypted } from "../content/refusals.js";
import { cleanText } from "../text/clean.js";
import { inCodePage } from "../text/code-pages.js";
import { soundCompound } from "./sectors.js";

const DAYS_1601_TO_1970 = 134_774;
const [CODE_PAGE, AUTHOR, SAVED] = [1, 4, 13];

/** Gives a stream at the top of an Office 97-2003 file, by its name. */
export type Streams = (name: string) => Buffer | undefined;

export function openCompound(bytes: Buffer): Streams {
  const file = CFB.read(soundCompound(bytes), { type: "buffer" });
  const streams: Streams = (name) => {
    const content = CFB.find(file, `/${name}`)?.content;
    return content && Buffer.from(content);
  };
  if (streams("EncryptedPackage")) throw encrypted();
  return streams;
}

export function summaryOf(streams: Streams): Pick<Content, "author" | "modified"> {
  try {
    const stream = streams("\x05SummaryInformation") ?? Buffer.alloc(0);
    const set = stream.subarray(stream.readUInt32LE(44));
    const values = new Map<number, Buffer>();
    for (let index = 0; index < set.readUInt32LE(4); index++)
      values.set(set.readUInt32LE(8 + index * 8), set.subarray(set.readUInt32LE(12 + index * 8) + 4));
    const [author, saved] = [values.get(AUTHOR), values.get(SAVED)?.readBigUInt64LE()];
    const name = author?.subarray(4, 4 + author.readUInt32LE());
    return {
      author: name && cleanText(inCodePage(name, values.get(CODE_PAGE)?.readUInt16LE())),
      modified: saved ? new Date(Number(saved / 10_000n) - DAYS_1601_TO_1970 * DAY_MS).toISOString() : undefined,
    };
  } catch {
    // Missing or damaged properties cost none of the text.
    return {};
  }
}
