import { createRequire } from "node:module";
import { decompressRTF } from "@kenjiuno/decompressrtf";
import type { FieldsData } from "@kenjiuno/msgreader";
import iconv from "iconv-lite";
import { deEncapsulateSync } from "rtf-stream-parser";
import type { Content } from "../content/model.js";
import { corrupt, encrypted } from "../content/refusals.js";
import { soundCompound } from "../office/sectors.js";
import { readRtf } from "../rtf/document.js";
import { encodingOf, inCodePage } from "../text/code-pages.js";
import { decodeText } from "../text/decode.js";
import { bodyOf } from "./body.js";
import type { Message } from "./message.js";

// Loaders disagree on what importing the default of such a CommonJS module gives.
const { default: MsgReader }: typeof import("@kenjiuno/msgreader") = createRequire(import.meta.url)(
  "@kenjiuno/msgreader",
);

const CHINESE_CODE_PAGES: Record<number, number> = { 2052: 936, 4100: 936, 1028: 950, 3076: 950 };

function open(bytes: Buffer, ansiEncoding?: string): { reader: InstanceType<typeof MsgReader>; fields: FieldsData } {
  const reader = new MsgReader(new Uint8Array(bytes).buffer);
  reader.parserConfig = { ansiEncoding };
  const fields = reader.getFileData();
  if (fields.error || !(fields.messageClass ?? fields.subject ?? fields.body))
    throw corrupt("it holds no Outlook message.");
  return { reader, fields };
}

/** Outlook mostly keeps a message's HTML inside its RTF. */
async function richBody({
  html,
  bodyHtml,
  compressedRtf,
  internetCodepage,
  body,
}: FieldsData): Promise<[Content, string?]> {
  const stored = html && (internetCodepage ? inCodePage(html, internetCodepage) : decodeText(Buffer.from(html)).text);
  const page = bodyHtml ?? stored;
  const rtf = page === undefined && compressedRtf ? Buffer.from(decompressRTF([...compressedRtf])) : undefined;
  const [, origin] = /\\from(html|text)/.exec(rtf?.toString("latin1", 0, 200) ?? "") ?? [];
  if (rtf && !origin) return [await readRtf(rtf)];
  const inner =
    rtf && (origin === "html" || !body)
      ? String(deEncapsulateSync(rtf, { decode: iconv.decode, warn() {} }).text)
      : undefined;
  return origin === "html" ? [bodyOf(inner), inner] : [bodyOf(page, body ?? inner), page];
}

export async function outlookMessage(file: Buffer): Promise<Message> {
  const bytes = soundCompound(file);
  // A file that is not in Unicode names its code page among the texts that need it.
  const { messageCodepage, messageLocaleId = 0, internetCodepage } = open(bytes).fields;
  const stated = internetCodepage === 65001 ? undefined : internetCodepage;
  const { reader, fields } = open(bytes, encodingOf(messageCodepage ?? CHINESE_CODE_PAGES[messageLocaleId] ?? stated));
  if (/^IPM\.Note\.(SMIME|rpmsg.*)$/i.test(fields.messageClass ?? "")) throw encrypted();
  const [body, html] = await richBody(fields);
  const attached = (fields.attachments ?? []).filter(
    ({ pidContentId }) => !(pidContentId && html?.includes(`cid:${pidContentId}`)),
  );
  return {
    subject: fields.subject,
    sender: fields.senderName ?? fields.senderSmtpAddress,
    sent: /^Date: *(.+)$/im.exec(fields.headers ?? "")?.[1] ?? fields.clientSubmitTime ?? fields.messageDeliveryTime,
    body,
    attachments: attached.map((attachment, index) => {
      const { fileName, fileNameShort, name = `attachment ${index + 1}`, innerMsgContent, attachMimeTag } = attachment;
      // A signed message keeps all that it says in one attachment, as MIME.
      const isSigned = attachMimeTag === "multipart/signed";
      return {
        name: innerMsgContent ? `${name}.msg` : isSigned ? "signed message.eml" : (fileName ?? fileNameShort ?? name),
        bytes: () =>
          innerMsgContent || attachment.dataId !== undefined
            ? reader.getAttachment(attachment).content
            : new Uint8Array(),
      };
    }),
  };
}
