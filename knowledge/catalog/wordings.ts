import { setImmediate } from "node:timers/promises";
import { type CatalogEntry, DateField } from "../../contracts/knowledge/catalog.js";
import type { ParsedDocument } from "../../contracts/knowledge/document.js";
import { digest } from "../chunks/digest.js";

const LAYOUT = /[^\p{L}\p{M}\p{N}\p{S}%‰]+|[|`^~]/gu;
const FIGURE = /[-−–.]?\d+(?:[.,:/]\d+)*/g;
/** Whole lines, few enough that a very long text does not hold up the worker's heartbeat. */
const PIECE = /.{1,200000}[^\n]*/gs;
/** Starts a hash that two people's copies of one form may share, since their own values are masked. */
const ROUGH = "~";

/** Whether files that share this wording say the same in their masked values too. */
export function isExact(wording: string): boolean {
  return !wording.startsWith(ROUGH);
}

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

/** Hashes of what a file says. Two files that share one give the same answers. */
export async function wordingsOf(document: ParsedDocument): Promise<string[]> {
  const text = document.text || document.chunks.map((chunk) => chunk.text).join("\n");
  const words = await wordsOf(text);
  const mark = Object.keys(document.masked ?? {}).length > 0 ? ROUGH : "";
  return [mark + digest([words, statedApart(document, words.letters)]), ...(document.typed ? [document.typed] : [])];
}

/** An entry that was stored with no wordings is known by its chunks and dates. They lack headings, so no other is. */
export function storedWordings({
  wordings,
  textDigest,
  validity,
}: Pick<CatalogEntry, "wordings" | "textDigest" | "validity">): string[] {
  return (
    wordings ?? (textDigest ? [ROUGH + digest([textDigest, DateField.options.map((field) => validity[field])])] : [])
  );
}
