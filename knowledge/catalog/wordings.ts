import { setImmediate } from "node:timers/promises";
import { type CatalogEntry, DateField } from "../../contracts/catalog.js";
import type { ParsedDocument } from "../../contracts/document.js";
import { isBureauError } from "../../contracts/errors.js";
import { decodeText } from "../../ingest/text/decode.js";
import { digest } from "../digest.js";

const PLAIN_PARSER = /^(markdown|text|csv|html)@/;
const LAYOUT = /[^\p{L}\p{M}\p{N}\p{S}%‰]+|[|`^~]/gu;
const FIGURE = /[-−–.]?\d+(?:[.,:/]\d+)*/g;
/** Whole lines, few enough that a very long text does not hold up the worker's heartbeat. */
const PIECE = /.{1,200000}[^\n]*/gs;

/** What a text says, whatever its format made of lines, bullets and quotation marks. An empty cell counts. */
function lettersOf(text: string): string {
  return text.replace(/\|(?= +\|)/g, "∅").replace(LAYOUT, "");
}

/** The figures are kept apart too, with their signs and points. */
async function wordsOf(text: string): Promise<{ letters: string; figures: string }> {
  let [letters, figures] = ["", ""];
  for (const [piece] of text.matchAll(PIECE)) {
    letters += lettersOf(piece);
    figures += (piece.match(FIGURE) ?? []).map((figure) => `${figure} `).join("");
    await setImmediate();
  }
  return { letters, figures: figures.replace(/[−–]/g, "-") };
}

/** What the file states of itself outside its text and title, as in front matter. With other dates it is a reissue. */
function statedApart({ title, validity }: ParsedDocument, letters: string): Array<string | null> {
  const shown = lettersOf(title) + letters;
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
  const words = await wordsOf(text);
  return [digest([words, statedApart(document, words.letters)]), ...(typed ? [digest([typed])] : [])];
}

/** An entry that was stored with no wordings is known by its chunks and dates. They lack headings, so no other is. */
export function storedWordings({
  wordings,
  textDigest,
  validity,
}: Pick<CatalogEntry, "wordings" | "textDigest" | "validity">): string[] {
  return wordings ?? (textDigest ? [digest([textDigest, DateField.options.map((field) => validity[field])])] : []);
}
