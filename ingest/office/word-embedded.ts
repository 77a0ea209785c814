import { posix } from "node:path";
import { Element, Text } from "domhandler";
import { type Rendered, renderHtml } from "../html/unread-parts.js";
import { decodeText } from "../text/decode.js";

export function renderLines(lines: string[]): Rendered {
  return { page: { children: lines.map((line) => new Element("p", {}, [new Text(line)])) }, unread: [] };
}

export async function htmlInArchive(bytes: Buffer): Promise<string> {
  const { default: PostalMime } = await import("postal-mime");
  // Word calls UTF-16 "unicode", and may put a byte order mark before the headers.
  const source = bytes
    .toString("latin1")
    .replace(/^\W+/, "")
    .replace(/\bcharset=("?)unicode\1(?=[;\s])/gi, "charset=utf-16le");
  const { html, attachments } = await PostalMime.parse(Buffer.from(source, "latin1"));
  const ofType = (type: string): string[] =>
    attachments
      .filter(({ mimeType }) => mimeType === type)
      .map(({ content }) => decodeText(Buffer.from(content as ArrayBuffer)).text);
  const page = html ?? ofType("text/html")[0];
  if (!page) throw new Error("The web archive holds no page.");
  return (
    ofType("text/css")
      .map((sheet) => `<style>${sheet}</style>`)
      .join("") + page
  );
}

/** A file that Word merges into the document as it opens it. Report generators put whole sections in this way. */
export async function renderEmbedded(
  path: string,
  bytes: Buffer,
  renderWord: (bytes: Buffer) => Promise<Rendered>,
): Promise<Rendered> {
  const opening = bytes.toString("latin1", 0, 2000);
  if (opening.startsWith("PK")) return renderWord(bytes);
  if (opening.startsWith("{\\rtf")) return { ...renderLines([]), unread: ["embedded RTF files"] };
  if (/^[^<]*^\W*(MIME-Version|Content-Type):/im.test(opening)) return renderHtml(await htmlInArchive(bytes));
  const { text } = decodeText(bytes);
  if (/<(\w+:wordDocument|pkg:package)\b/.test(opening)) return { ...renderLines([]), unread: ["embedded XML files"] };
  const isPlain = posix.extname(path).toLowerCase() === ".txt" || !/<[a-z]/i.test(text);
  return isPlain ? renderLines(text.split("\n")) : renderHtml(text);
}
