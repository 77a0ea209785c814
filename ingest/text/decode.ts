import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import type { Warning } from "../../contracts/knowledge/document.js";
import { corrupt } from "../content/refusals.js";

/** For a file that names no encoding and is not UTF-8. Chinese sets its high bytes in runs, and accents stand alone. */
function legacyEncoding(bytes: Buffer): string {
  const runs = bytes.toString("latin1", 0, 2 ** 20).match(/[\x80-\xff]+/g) ?? [];
  if (runs.filter((run) => run.length === 1).length > runs.length / 2) return "windows-1252";
  // The commonest characters of Big5 lie where GB18030 has its private use area.
  const asChinese = decodeBuffer(bytes.subarray(0, 2 ** 20), { userEncoding: "gb18030" });
  return (asChinese.match(/[\ue4c6-\ue765]/g)?.length ?? 0) > runs.join("").length / 40 ? "big5" : "gb18030";
}

export function decodeText(bytes: Buffer): { text: string; warnings: Warning[] } {
  const text = decodeBuffer(
    bytes,
    isUtf8(bytes) ? { userEncoding: "utf-8" } : { defaultEncoding: legacyEncoding(bytes) },
  );
  if (text.includes("\0")) throw corrupt("it holds binary data, or UTF-16 with no byte order mark. Save it as UTF-8.");
  return { text: text.replace(/\r\n?/g, "\n"), warnings: undecodable(text) };
}

export function undecodable(text: string): Warning[] {
  const message = "Some characters could not be decoded. Save the file as UTF-8.";
  return text.includes("\ufffd") ? [{ code: "TEXT_UNDECODABLE", message }] : [];
}
