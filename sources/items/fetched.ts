import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import { codedError } from "../../contracts/errors/errors.js";
import type { Fetched, SourceItem } from "../../contracts/team/source.js";

export function mediaTypeOf({ headers }: Response): string | undefined {
  return headers.get("content-type")?.split(";")[0]?.trim().toLowerCase();
}

/** Text is stored with no header beside it, so one whose encoding only the header names becomes UTF-8. */
export async function contentOf(response: Response): Promise<Buffer> {
  const bytes = Buffer.from(await response.arrayBuffer());
  const [, label] = /^text\/.*charset="?([\w-]+)/i.exec(response.headers.get("content-type") ?? "") ?? [];
  // Servers say UTF-8 or Latin-1 of any file, and the parser tells those apart by itself.
  if (!label || /^(utf-?8|iso-8859-1)$/i.test(label) || isUtf8(bytes)) return bytes;
  return Buffer.from(decodeBuffer(bytes, { transportLayerEncodingLabel: label }));
}

/** Reads an item, in whichever form its source gives it. Null if it is gone. */
export async function fetchItem(item: SourceItem, tag: string | undefined): Promise<Fetched | null> {
  const read = await item.read?.({ tag });
  if (read === undefined) throw codedError("SOURCE_FAILED", "The item has no `read`, or that gave nothing.");
  if (typeof read === "string" || read instanceof Uint8Array) return { content: read };
  if (!(read instanceof Response)) return read;
  if (read.status === 404 || read.status === 410) return null;
  if (read.status === 304) return { tag };
  if (!read.ok) throw codedError("SOURCE_FAILED", `The source answered ${read.status}.`);
  return { content: await contentOf(read), mediaType: mediaTypeOf(read), tag: read.headers.get("etag") ?? undefined };
}
