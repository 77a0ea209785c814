import { isUtf8 } from "node:buffer";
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

export async function mimeMessage(file: Buffer): Promise<Message> {
  // Editors add a byte order mark, and a mailbox its own first line.
  const bytes = file.subarray(/^(\xef\xbb\xbf)?\s*(From .*\r?\n)?/.exec(file.toString("latin1", 0, 1000))?.[0].length);
  const mail = await PostalMime.parse(bytes, OPTIONS);
  const header = (name: string): string | undefined => mail.headers.find(({ key }) => key === name)?.value;
  if (!["from", "to", "subject", "date", "content-type"].some(header)) throw corrupt("it has no e-mail headers.");
  if (/multipart\/encrypted|pkcs7-mime(?!.*signed-data)/i.test(header("content-type") ?? "")) throw encrypted();
  // Older Chinese programs write GBK or Big5 without saying so, also in the subject.
  const isLegacy = !isUtf8(bytes) && !bytes.includes(0);
  const guessed = isLegacy ? await PostalMime.parse(decodeText(bytes).text, OPTIONS) : mail;
  const { subject, from } = guessed;
  const { html, text } = isLegacy && /;\s*charset\s*=/i.test(bytes.toString("latin1")) ? mail : guessed;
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
      const [name, extension = ""] = [filename ?? `attachment ${index + 1}`, EXTENSIONS[mimeType]];
      const isNamed = mimeType === "message/rfc822" ? /\.eml$/i.test(name) : name.includes(".");
      return { name: isNamed ? name : name + extension, bytes: () => new Uint8Array(content as ArrayBuffer) };
    }),
  };
}
