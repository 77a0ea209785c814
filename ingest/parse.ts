import { isBureauError, messageOf } from "../contracts/errors/errors.js";
import type { Format } from "./content/formats.js";
import type { Content, ParseOptions } from "./content/model.js";
import { corrupt, empty } from "./content/refusals.js";
import { guessWarnings } from "./tables/side-by-side.js";
import { outline } from "./text/outline.js";

type Parser = { parse(bytes: Buffer, options: ParseOptions): Content | Promise<Content> };

const PARSERS: Record<Format, () => Promise<Parser>> = {
  markdown: () => import("./parsers/markdown.js"),
  text: () => import("./parsers/text.js"),
  html: () => import("./parsers/html.js"),
  pdf: () => import("./parsers/pdf.js"),
  docx: () => import("./parsers/docx.js"),
  xlsx: () => import("./parsers/xlsx.js"),
  csv: () => import("./parsers/csv.js"),
};

/** Turns a file into unmasked blocks, each with a locator, or refuses it. */
export async function parseFile(format: Format, bytes: Uint8Array, options: ParseOptions = {}): Promise<Content> {
  const parser = await PARSERS[format]();
  let content: Content;
  try {
    content = await parser.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), options);
  } catch (error) {
    if (isBureauError(error)) throw error;
    if (/^\s*<(!doctype html|html|table)/i.test(new TextDecoder().decode(bytes.subarray(0, 200))) && format !== "html")
      throw corrupt("it is a web page under another name. Download it again, or rename it to .html.");
    throw corrupt(`it cannot be read as ${format.toUpperCase()} (${messageOf(error).split("\n")[0]?.slice(0, 200)}).`);
  }
  if (content.blocks.length === 0) {
    const causes = (content.warnings ?? []).slice(0, 3).map((warning) => warning.message);
    throw empty(["it holds no readable text.", ...causes].join(" "));
  }
  // Formats with neither pages nor source lines are located by their line in the extracted text.
  content.blocks
    .flatMap((block) => (block.kind === "table" ? block.rows : ([block] as Array<{ locator: object }>)))
    .forEach((line, index) => {
      if (Object.keys(line.locator).length === 0) line.locator = { line: index + 1 };
    });
  const warnings = [...(content.warnings ?? []), ...guessWarnings(content.blocks)];
  return { ...content, blocks: outline(content.blocks), warnings };
}
