import type { FormatContext } from "../../contracts/knowledge/format.js";
import type { Content } from "../content/model.js";
import { readMessage } from "../mail/message.js";
import { isCompound } from "../office/archive.js";

export async function parse(bytes: Buffer, context: FormatContext): Promise<Content> {
  const message = isCompound(bytes)
    ? await (await import("../mail/outlook.js")).outlookMessage(bytes)
    : await (await import("../mail/mime.js")).mimeMessage(bytes);
  return readMessage(message, context);
}
