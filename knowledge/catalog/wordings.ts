import { type CatalogEntry, DateField } from "../../contracts/catalog.js";
import type { ParsedDocument } from "../../contracts/document.js";
import { isBureauError } from "../../contracts/errors.js";
import { decodeText } from "../../ingest/text/decode.js";
import { digest } from "../digest.js";

const PLAIN_PARSER = /^(markdown|text|csv|html)@/;
const LAYOUT = /[^\p{L}\p{M}\p{N}\p{S}%‰]+|[|`^~]/gu;
const FIGURE = /[-−–.]?\d+(?:[.,:/]\d+)*/g;

function lettersOf(text: string): string {
  return text.replace(LAYOUT, "");
}

/** What a text says, whatever its format made of lines, bullets and quotation marks. Signs, points and empty cells count. */
function wordsOf(text: string): string[] {
  const figures = text.match(FIGURE)?.join(" ").replace(/[−–]/g, "-") ?? "";
  return [lettersOf(text.replace(/\|(?= +\|)/g, "∅")), figures];
}

/** What the file states of itself outside its text and title, as in front matter. With other dates it is a reissue. */
function statedApart({ title, validity }: ParsedDocument, text: string): Array<string | null> {
  const shown = lettersOf(`${title}${text}`);
  const unlessShown = (value: string | null, quote = value) =>
    quote && shown.includes(lettersOf(quote)) ? null : value;
  return [
    ...[...DateField.options, "status" as const].map((field) =>
      unlessShown(validity[field], validity.evidence[field]?.quote),
    ),
    unlessShown(validity.number),
  ];
}

/** Markup is text to one parser and not to another, so a plain file is also known by its lines as they were typed. */
async function typedLinesOf(readOriginal: () => Promise<Uint8Array>): Promise<string[] | undefined> {
  try {
    const { text } = decodeText(Buffer.from(await readOriginal()));
    return text.split("\n").flatMap((line) => line.trimEnd() || []);
  } catch (error) {
    // An index can be rebuilt without the original, and a team's own parser may bear one of these names.
    if (isBureauError(error) && /^(FILE_NOT_FOUND|DOCUMENT_CORRUPT)$/.test(error.code)) return undefined;
    throw error;
  }
}

/** Hashes of what a file says. Two files that share one are the same document. */
export async function wordingsOf(document: ParsedDocument, readOriginal: () => Promise<Uint8Array>): Promise<string[]> {
  const text = document.text || document.chunks.map((chunk) => chunk.text).join("\n");
  const typed = PLAIN_PARSER.test(document.parser) && (await typedLinesOf(readOriginal));
  return [digest([wordsOf(text), statedApart(document, text)]), ...(typed ? [digest([typed])] : [])];
}

/** An entry that was stored with no wordings is known by its chunks and dates. They lack headings, so no other is. */
export function storedWordings({
  wordings,
  textDigest,
  validity,
}: Pick<CatalogEntry, "wordings" | "textDigest" | "validity">): string[] {
  return wordings ?? (textDigest ? [digest([textDigest, DateField.options.map((field) => validity[field])])] : []);
}
