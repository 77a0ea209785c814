import { BureauError, codedError, isBureauError } from "../contracts/errors/errors.js";
import type { ParsedDocument, Validity } from "../contracts/knowledge/document.js";
import { type MaskingRule, nameRulesOf } from "../contracts/knowledge/masking.js";
import { sha256 } from "../contracts/values/json.js";
import { tagIn } from "../contracts/values/paths.js";
import { chunkTree } from "./chunks/chunker.js";
import { applyGate } from "./chunks/gate.js";
import { type InputFile, linesOf, type ReadSettings } from "./content/model.js";
import { originOf } from "./content/origin.js";
import { empty, tooLarge } from "./content/refusals.js";
import { admit } from "./formats/admit.js";
import { readLinks } from "./links/links.js";
import { maskContent } from "./masking/content.js";
import { createMasker } from "./masking/masker.js";
import { nameWarnings, publicName } from "./masking/paths.js";
import { type ParseOptions, parseFile } from "./parse.js";
import { shorten } from "./text/clean.js";
import { decodeText } from "./text/decode.js";
import { titleOf } from "./text/title.js";
import { buildTree } from "./tree/build.js";
import { extractValidity } from "./validity/extract.js";

const TEXT_CHARACTERS_MAX = 20_000_000;
const PLAIN_FORMATS = ["markdown", "text", "csv", "html"];

function typedDigestOf(bytes: Uint8Array): string {
  const lines = decodeText(Buffer.from(bytes)).text.split("\n");
  return sha256(lines.flatMap((line) => line.trimEnd() || []).join("\n"));
}

/** What struck text says of its own term, or of other documents, is struck too. */
function withdrawn(validity: Validity): Validity {
  const { lastValidDay: _, ...evidence } = validity.evidence;
  const status = { quote: "All of it is struck out.", confidence: 1, validated: true };
  return { ...validity, status: "repealed", lastValidDay: null, repeals: [], evidence: { ...evidence, status } };
}

/** A rule's `find` may see in a name what its `inNames` has missed. That name must not enter the catalog. */
function refuseClearName(name: string, rules: readonly MaskingRule[] = []): void {
  const untagged = name.replace(`~${tagIn(name)}`, "");
  const [without, withCode] = [[], rules.filter(({ find }) => find)].map(
    (each) => createMasker([], each).mask(untagged).text,
  );
  if (without === withCode) return;
  const message =
    "A masking rule finds a value in the file's name that its inNames does not. Rename the file, or widen inNames.";
  throw codedError("MASKING_FAILED", message);
}

/** Reads a file in this process. Masking comes straight after parsing, so no later stage sees a raw value. */
export async function readDocument(
  file: InputFile,
  settings: ReadSettings,
  options: ParseOptions = {},
): Promise<ParsedDocument> {
  const format = admit(file, settings, options.formats);
  let holdsFiles = false;
  const onInnerFile = (): void => {
    holdsFiles = true;
  };
  const raw = await parseFile(file, settings, { ...options, onInnerFile }).catch((error: unknown) => {
    // A library's complaint may quote the file.
    if (!isBureauError(error)) throw error;
    throw new BureauError(error.code, createMasker([], options.masking).mask(error.message).text, error);
  });
  const characters = raw.blocks.flatMap(linesOf).reduce((sum, line) => sum + line.length, 0);
  if (characters > TEXT_CHARACTERS_MAX) throw tooLarge(`it holds over ${TEXT_CHARACTERS_MAX} characters of text.`);

  const name = await publicName(file.name, nameRulesOf(options.masking));
  refuseClearName(name, options.masking);
  const named = { ...raw, ...originOf(raw), title: titleOf(raw, name) };
  const { content, masked } = await maskContent(named, settings, options);
  const { title = "", fields = [] } = content;
  const text = content.blocks.flatMap(linesOf).join("\n");
  const margins = (content.dropped ?? []).flatMap(({ reason, sample }) =>
    reason === "running-header" ? [sample] : [],
  );
  const { validity, warnings } = extractValidity({ title, text, fields, margins });
  const { kept, dropped } = applyGate(content.blocks);
  if (kept.length === 0) throw empty("it holds only a contents page or boilerplate.");
  const nodes = buildTree(kept, title);
  if (!raw.isWithdrawn) readLinks(nodes, { title, text, validity });
  return {
    title,
    parser: `${format.name}@${format.version}`,
    ...(holdsFiles ? { holdsFiles } : {}),
    origin: { address: content.address ?? null, author: content.author ?? null, modified: content.modified ?? null },
    requiredRoles: content.requiredRoles ?? [],
    text,
    chunks: chunkTree(nodes, title),
    validity: raw.isWithdrawn ? withdrawn(validity) : validity,
    warnings: [...(content.warnings ?? []), ...nameWarnings(name), ...warnings],
    dropped: [...(content.dropped ?? []), ...dropped].map((entry) => ({ ...entry, sample: shorten(entry.sample, 80) })),
    masked,
    ...(PLAIN_FORMATS.includes(format.name) && { typed: typedDigestOf(file.bytes) }),
  };
}
