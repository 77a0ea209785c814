import { readFileSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../contracts/errors/errors.js";

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : " up"}.`,
    );
  };
}

export const port = wholeNumber(0, 65_535);

/** JSON as written, or from a file as `@FILE`, or from standard input as `@-`. */
export function json(text: string): unknown {
  try {
    const source = text.startsWith("@")
      ? new TextDecoder().decode(readFileSync(text === "@-" ? 0 : text.slice(1)))
      : text;
    return JSON.parse(source);
  } catch (error) {
    throw new InvalidArgumentError(`Give JSON, or @FILE. ${messageOf(error)}`);
  }
}

/** 2025-06-30, also as 2025/6/30, 2025.6.30, 20250630 or 2025年6月30日. */
export function day(text: string): string {
  const typed = text.normalize("NFKC").trim();
  const [, year, month = "", date = ""] =
    /^(\d{4})(\d\d)(\d\d)$/.exec(typed) ?? /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(typed) ?? [];
  const iso = `${year}-${month.padStart(2, "0")}-${date.padStart(2, "0")}`;
  if (new Date(iso).toJSON()?.startsWith(iso)) return iso;
  throw new InvalidArgumentError("Give a real day with its year first, such as 2025-06-30.");
}

export function pairs(text: string, earlier: string[] = []): string[] {
  if (/^[^=]+=/.test(text)) return [...earlier, text];
  throw new InvalidArgumentError("Give name=value.");
}

export function recordOf(given: string[] = []): Record<string, string> {
  return Object.fromEntries(given.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]));
}

/** A path in the knowledge base, with or without its first slash. */
export function knowledgePath(text: string): string {
  return `/${text}`.replace(/\/+/g, "/").normalize("NFC");
}

export function configOption(): Option {
  return new Option(
    "--config <file>",
    "the team's bureau.config.ts, or its folder (default: the one here, else the built-in team)",
  );
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
