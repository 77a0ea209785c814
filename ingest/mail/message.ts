import { isBureauError } from "../../contracts/errors/errors.js";
import type { Locator, Warning } from "../../contracts/knowledge/document.js";
import type { FormatContext } from "../../contracts/knowledge/format.js";
import { type Block, type Content, withLocators } from "../content/model.js";
import { dayOf } from "../content/origin.js";
import { cleanText } from "../text/clean.js";

const ATTACHMENTS_MAX = 200;
const NAME_CHARACTERS_MAX = 200;

export interface Attachment {
  name: string;
  bytes(): Uint8Array;
}

export interface Message {
  subject?: string;
  sender?: string;
  /** As its header gives it, in the sender's time zone. */
  sent?: string;
  body: Content;
  attachments: Attachment[];
}

function notRead(name: string, cause: string): Warning {
  return {
    code: "PART_NOT_READ",
    message: `The attachment "${name}" was not read. ${cause}`,
    locator: { attachment: name },
  };
}

/** A section under the file's name. One attachment that cannot be read costs none of the rest. */
async function sectionOf(attachment: Attachment, context: FormatContext): Promise<Content> {
  // A name that was cut could end in half a personal value, which masking would not know.
  const name = attachment.name.length > NAME_CHARACTERS_MAX ? "attachment" : cleanText(attachment.name);
  let content: Content;
  try {
    content = await context.read(attachment.name, attachment.bytes());
  } catch (error) {
    if (!isBureauError(error)) throw error;
    const cause = error.code === "DOCUMENT_UNSUPPORTED" ? "Its format is not supported." : error.message;
    return { blocks: [], warnings: [notRead(name, cause)] };
  }
  if (content.isWithdrawn) return { blocks: [], warnings: [notRead(name, "All of it is struck out.")] };
  const inside = (locator: Locator = {}): Locator => ({
    ...locator,
    attachment: locator.attachment ? `${name} / ${locator.attachment}` : name,
  });
  const heading: Block = { kind: "heading", level: 1, text: name, locator: {} };
  const lowered = content.blocks.map((block) =>
    block.kind === "heading" && block.level < 6 ? { ...block, level: block.level + 1 } : block,
  );
  return {
    blocks: withLocators([heading, ...lowered], inside),
    requiredRoles: content.requiredRoles,
    warnings: content.warnings?.map((warning) => ({
      ...warning,
      message: `In "${name}": ${warning.message}`,
      locator: inside(warning.locator),
    })),
  };
}

/** Recipients are left out: they are personal, and answer nothing. */
export async function readMessage(
  { subject = "", sender, sent, body, attachments }: Message,
  context: FormatContext,
): Promise<Content> {
  const title = cleanText(subject);
  const heading: Block[] = title ? [{ kind: "heading", level: 1, text: title, locator: {} }] : [];
  // The body's own lines are not those of the file.
  const parts: Content[] = [
    { blocks: [...heading, ...withLocators(body.blocks, () => ({}))], warnings: body.warnings },
  ];
  for (const attachment of attachments.slice(0, ATTACHMENTS_MAX)) parts.push(await sectionOf(attachment, context));
  const warnings = parts.flatMap((part) => part.warnings ?? []);
  if (attachments.length > ATTACHMENTS_MAX) {
    const message = `Only the first ${ATTACHMENTS_MAX} of ${attachments.length} attachments were read.`;
    warnings.push({ code: "PART_NOT_READ", message });
  }
  return {
    title,
    author: sender && cleanText(sender),
    modified: sent,
    fields: sent ? [{ name: "sent", value: dayOf(sent) ?? sent }] : [],
    blocks: parts.flatMap(({ blocks }) => blocks),
    requiredRoles: [...new Set(parts.flatMap(({ requiredRoles = [] }) => requiredRoles))],
    warnings,
  };
}
