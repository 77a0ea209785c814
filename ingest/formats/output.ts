import { codedError } from "../../contracts/errors/errors.js";
import { type Format, type FormatContext, FormatOutput } from "../../contracts/knowledge/format.js";
import type { Block, Content } from "../content/model.js";
import { unreadWarnings } from "../content/unread.js";
import { gridToBlocks } from "../tables/grid.js";
import { cleanText } from "../text/clean.js";

type GivenBlock = NonNullable<ReturnType<typeof FormatOutput.parse>["blocks"]>[number];

function tidied(block: GivenBlock): Block[] {
  if (block.kind !== "table") {
    const lines = block.kind === "heading" ? [block.text] : block.text.split("\n");
    return lines.map((line) => ({ ...block, text: cleanText(line) })).filter(({ text }) => text);
  }
  const rows = block.rows.map((row) => (Array.isArray(row) ? { cells: row, locator: {} } : row));
  return gridToBlocks(rows.map((row) => ({ ...row, cells: row.cells.map((cell) => ({ text: cleanText(cell) })) })));
}

/** Runs a team's format, and holds what it returns to the shape that the built-in ones give. */
export async function readWithOwn(format: Format, bytes: Buffer, context: FormatContext): Promise<Content> {
  const result = await format.read(bytes, context);
  const given = typeof result === "string" ? { markdown: result } : Array.isArray(result) ? { blocks: result } : result;
  const { data, error } = FormatOutput.safeParse(given);
  if (!data) {
    const [fault] = error.issues.map(({ path, message }) => `${path.join(".") || "its result"}: ${message}`);
    throw codedError("FORMAT_FAULTY", `The format ${format.name} returned what Bureau cannot use (${fault}).`);
  }
  const { blocks, markdown, html, unread = [], warnings = [], ...stated } = data;
  const body: Content = blocks
    ? { blocks: blocks.flatMap(tidied) }
    : (await (markdown === undefined ? import("../parsers/html.js") : import("../parsers/markdown.js"))).parse(
        Buffer.from(markdown ?? html ?? ""),
      );
  return {
    ...body,
    ...Object.fromEntries(Object.entries(stated).filter(([, value]) => value !== undefined)),
    warnings: [...(body.warnings ?? []), ...warnings, ...unreadWarnings(unread)],
  };
}
