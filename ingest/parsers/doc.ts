import type { Content } from "../content/model.js";
import { corrupt, unsupported } from "../content/refusals.js";
import { wholePage } from "../html/whole-page.js";
import { openCompound } from "../office/compound.js";
import { kindOfBytes } from "../office/sniff.js";
import { htmlInArchive } from "../office/word-embedded.js";
import { readRtf } from "../rtf/document.js";
import { decodeText } from "../text/decode.js";
import { readWord97 } from "../word97/document.js";

/** Reads .doc and .rtf alike, since Word opens either by what it holds. */
export async function parse(bytes: Buffer): Promise<Content> {
  switch (kindOfBytes(bytes)) {
    case "compound":
      return readWord97(openCompound(bytes));
    case "rtf":
      return readRtf(bytes);
    case "zip":
      return (await import("./docx.js")).parse(bytes);
    case "archive":
      return wholePage(await htmlInArchive(bytes));
    case "page":
      return wholePage(decodeText(bytes).text);
    case "text":
      throw corrupt("it is neither a Word file nor RTF. If it is plain text, rename it to .txt.");
    case "office-xml":
      throw unsupported("it is Word's XML under another name. Save it again as .docx.");
  }
}
