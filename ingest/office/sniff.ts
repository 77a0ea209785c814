import { isCompound } from "./archive.js";

/** What a file is, whatever its name. Many systems export a web page or plain text as .doc or .xls. */
export function kindOfBytes(bytes: Buffer): "compound" | "zip" | "rtf" | "archive" | "office-xml" | "page" | "text" {
  if (isCompound(bytes)) return "compound";
  const opening = bytes.toString("latin1", 0, 4000).replaceAll("\0", "");
  if (opening.startsWith("PK\x03\x04")) return "zip";
  const text = opening.replace(/^[\s\xef\xbb\xbf\xfe\xff]+/, "");
  if (text.startsWith("{\\rtf")) return "rtf";
  if (/^[^<]*^MIME-Version:/im.test(text)) return "archive";
  if (!text.startsWith("<")) return "text";
  return /<(\w+:)?(Workbook|wordDocument|package)\s/.test(text) && !/<html/i.test(text) ? "office-xml" : "page";
}
