import { isBureauError, messageOf } from "../contracts/errors/errors.js";
import type { IngestSettings } from "../contracts/knowledge/document.js";
import type { Format, FormatContext } from "../contracts/knowledge/format.js";
import type { MaskingRule } from "../contracts/knowledge/masking.js";
import type { Content, InputFile } from "./content/model.js";
import { corrupt, empty, tooLarge } from "./content/refusals.js";
import { admit } from "./formats/admit.js";
import { BUILTIN_FORMATS } from "./formats/formats.js";
import { readWithOwn } from "./formats/output.js";
import { guessWarnings } from "./tables/side-by-side.js";
import { outline } from "./text/outline.js";

const NESTING_MAX = 8;

export interface ParseOptions {
  /** The team's own. */
  formats?: readonly Format[];
  masking?: readonly MaskingRule[];
  pdfPagesMax?: number;
  /** Called after each page that is slow to read. */
  onProgress?: () => void;
  /** Called for each file inside the file, whether or not it can be read. */
  onInnerFile?: () => void;
}

type Settings = Pick<IngestSettings, "fileBytesMax" | "ocrModelFolder">;

async function contentOf(file: InputFile, settings: Settings, options: ParseOptions, depth: number): Promise<Content> {
  if (depth > 0) options.onInnerFile?.();
  if (depth > NESTING_MAX) throw tooLarge(`it holds files inside files, over ${NESTING_MAX} deep.`);
  const format = admit(file, settings, options.formats);
  const bytes = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length);
  const context: FormatContext = {
    name: file.name,
    pagesMax: options.pdfPagesMax,
    ocrModelFolder: settings.ocrModelFolder,
    progress: () => options.onProgress?.(),
    read: (name, inner) => contentOf({ name, bytes: inner }, settings, options, depth + 1),
  };
  const builtin = BUILTIN_FORMATS.find((each) => each === format);
  let content: Content;
  try {
    content = await (builtin ? builtin.read(bytes, context) : readWithOwn(format, bytes, context));
  } catch (error) {
    if (isBureauError(error)) throw error;
    const isPage = /^\s*<(!doctype html|html|table)/i.test(new TextDecoder().decode(bytes.subarray(0, 200)));
    if (isPage && builtin && format.name !== "html")
      throw corrupt("it is a web page under another name. Download it again, or rename it to .html.");
    const cause = messageOf(error).split("\n")[0]?.slice(0, 200);
    throw corrupt(`it cannot be read as ${format.name.toUpperCase()} (${cause}).`);
  }
  if (content.blocks.length > 0) return content;
  const causes = (content.warnings ?? []).slice(0, 3).map((warning) => warning.message);
  throw empty(["it holds no readable text.", ...causes].join(" "));
}

/** Turns a file into unmasked blocks, each with a locator, or refuses it. */
export async function parseFile(file: InputFile, settings: Settings, options: ParseOptions = {}): Promise<Content> {
  const content = await contentOf(file, settings, options, 0);
  // Formats with neither pages nor source lines are located by their line in the extracted text.
  content.blocks
    .flatMap((block) => (block.kind === "table" ? block.rows : ([block] as Array<{ locator: object }>)))
    .forEach((line, index) => {
      if (Object.keys(line.locator).length === 0) line.locator = { line: index + 1 };
    });
  const warnings = [...(content.warnings ?? []), ...guessWarnings(content.blocks)];
  return { ...content, blocks: outline(content.blocks), warnings };
}
