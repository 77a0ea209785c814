import { extname } from "node:path";
import type { PARSER_VERSIONS } from "../../contracts/knowledge/parsers.js";

export type Format = keyof typeof PARSER_VERSIONS;

const FORMATS = new Map<string, Format>([
  [".md", "markdown"],
  [".markdown", "markdown"],
  [".txt", "text"],
  [".html", "html"],
  [".htm", "html"],
  [".shtml", "html"],
  [".xhtml", "html"],
  [".pdf", "pdf"],
  [".docx", "docx"],
  [".xlsx", "xlsx"],
  [".xlsm", "xlsx"],
  [".csv", "csv"],
  [".tsv", "csv"],
]);

export const SUPPORTED_EXTENSIONS: readonly string[] = [...FORMATS.keys()];

export function formatOf(name: string): Format | undefined {
  return FORMATS.get(extname(name).trim().toLowerCase());
}

export function isSupportedFile(name: string): boolean {
  return formatOf(name) !== undefined;
}
