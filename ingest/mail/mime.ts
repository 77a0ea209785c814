import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import PostalMime from "postal-mime";
import { corrupt, encrypted } from "../content/refusals.js";
import { decodeText, undecodable } from "../text/decode.js";
import { bodyOf } from "./body.js";
import type { Message } from "./message.js";

const OPTIONS = { forceRfc822Attachments: true };
const SIGNATURE = /^application\/((x-)?pkcs7|pgp)-signature$/;
/** For the parts that often come with no name. */
const EXTENSIONS: Record<string, string> = {
  "message/rfc822": ".eml",
  "application/pdf": ".pdf",
  "text/plain": ".txt",
  "text/html": ".html",
};

/** Two Chinese characters in GBK or Big5. A Western text has such a run only as a rule of one sign. */
const CHINESE_BYTES = /([\xa1-\xfe])(?!\1)[\xa1-\xfe]{3}/;

/** The library reads as Western what names no character set, and some programs call all that they send Western. */
function mended(text: string): string {
  if (/[\0\u2200-\uffff]/.test(text)) return text;
  const latin = text.replace(/[\u0100-\u21ff]/g, (sign) =>
    iconv.encode(sign, "cp1252").toString("latin1").replace("?", sign),
  );
  if (/[\u0100-\u21ff]/.test(latin)) return text;
  const bytes = Buffer.from(latin, "latin1");
  if (!isUtf8(bytes) && !CHINESE_BYTES.test(latin)) return text;
  const guess = decodeText(bytes);
  return guess.warnings.length > 0 ? text : guess.text;
}

/** Some programs end on another boundary than the closing one. */
function isWhole(bytes: Buffer, boundary: string): boolean {
  const endsOnBoundary = /\n--\S+\s*$/.test(bytes.subarray(-200).toString("latin1"));
  return bytes.includes(endsOnBoundary ? `--${boundary}` : `--${boundary}--`);
}

export async function mimeMessage(file: Buffer): Promise<Message> {
  // Editors add a byte order mark, and a mailbox its own first line.
  const bytes = file.subarray(/^(\xef\xbb\xbf)?\s*(From .*\r?\n)?/.exec(file.toString("latin1", 0, 1000))?.[0].length);
  const mail = await PostalMime.parse(bytes, OPTIONS);
  const header = (name: string): string | undefined => mail.headers.find(({ key }) => key === name)?.value;
  if (!["from", "to", "subject", "date", "content-type"].some(header)) throw corrupt("it has no e-mail headers.");
  if (/multipart\/encrypted|pkcs7-mime(?!.*signed-data)/i.test(header("content-type") ?? "")) throw encrypted();
  const [, boundary] = /^multipart\/.*\bboundary\s*=\s*"?([^";]*[^";\s])/is.exec(header("content-type") ?? "") ?? [];
  if (boundary && !isWhole(bytes, boundary)) throw corrupt("its last part has no end, so it was cut short.");
  // Older Chinese programs write GBK or Big5 without saying so, also in the subject.
  const isLegacy = !isUtf8(bytes) && !bytes.includes(0);
  const guessed = isLegacy ? await PostalMime.parse(decodeText(bytes).text, OPTIONS) : mail;
  const { subject, from } = guessed;
  const stated = isLegacy && /;\s*charset\s*=/i.test(bytes.toString("latin1")) ? mail : guessed;
  const [html, text] = [stated.html, stated.text].map((part) => part && mended(part));
  const body = bodyOf(html, text);
  // A picture in the body is counted with the body's.
  const attached = mail.attachments.filter(
    ({ mimeType, contentId }) =>
      !SIGNATURE.test(mimeType) && !(contentId && html?.includes(`cid:${contentId.replace(/^<|>$/g, "")}`)),
  );
  return {
    subject,
    sender: from?.name || from?.address,
    sent: header("date"),
    body: { ...body, warnings: [...(body.warnings ?? []), ...undecodable(`${subject}${html ?? text}`)] },
    attachments: attached.map(({ filename, mimeType, content }, index) => {
      const [name, extension = ""] = [filename ? mended(filename) : `attachment ${index + 1}`, EXTENSIONS[mimeType]];
      const isNamed = mimeType === "message/rfc822" ? /\.eml$/i.test(name) : name.includes(".");
      return { name: isNamed ? name : name + extension, bytes: () => new Uint8Array(content as ArrayBuffer) };
    }),
  };
}
