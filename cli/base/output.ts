import { createRequire } from "node:module";
import type { Command } from "commander";
import type { Failure } from "../../contracts/errors/errors.js";

export interface GlobalOptions {
  json?: boolean;
  data?: string;
  as?: string;
}

export function globalsOf(command: Command): GlobalOptions {
  return command.optsWithGlobals();
}

/** Documents and clients write the text that we print, and it must not steer the terminal. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** A command's result: the value with `--json`, and otherwise the words. One that says `ok: false` fails it. */
export function print(command: Command, value: object, words: () => string): void {
  failIf("ok" in value && !value.ok);
  process.stdout.write(`${globalsOf(command).json ? JSON.stringify(value, null, 2) : harmless(words())}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

export function printFailure(error: Failure, isJson: boolean): void {
  if (isJson) process.stdout.write(`${JSON.stringify({ ok: false, error }, null, 2)}\n`);
  else note(describeFailure(error));
}

export function describeFailure({ code, message }: Pick<Failure, "code" | "message">): string {
  return `${code}: ${message}`;
}

/** The command did its work, and the answer is no. */
export function failIf(isFailure: boolean): void {
  if (isFailure) process.exitCode = 1;
}

const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle";

export function table(head: string[], rows: unknown[][], whenEmpty = "None."): string {
  if (rows.length === 0) return whenEmpty;
  const Table: typeof import("cli-table3") = createRequire(import.meta.url)("cli-table3");
  const chars = Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""]));
  const laidOut = new Table({ head, chars, style: { head: [], border: [], "padding-left": 0, "padding-right": 2 } });
  for (const row of rows) laidOut.push(row.map((cell) => harmless(String(cell ?? "-"))));
  return laidOut.toString().replace(/ +$/gm, "");
}

/** A row for each item. Each column's heading names one of its fields. */
export function tableOf<Item>(items: Item[], columns: Record<string, keyof Item>, whenEmpty?: string): string {
  const rows = items.map((item) => Object.values(columns).map((field) => item[field]));
  return table(Object.keys(columns), rows, whenEmpty);
}

/** A line for each fact that has a value. */
export function factLines(facts: Record<string, unknown>): string[] {
  return Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
}

let progressAt = 0;

/** One line that rewrites itself on a terminal. In a log, it is a line every few seconds. */
export function progress(text: string, isLast = false): void {
  const { isTTY, columns } = process.stderr;
  if (!isLast && Date.now() - progressAt < (isTTY ? 100 : 3000)) return;
  progressAt = Date.now();
  if (isTTY) process.stderr.write(`\r\x1b[K${harmless(text).slice(0, columns - 1)}${isLast ? "\n" : ""}`);
  else note(text);
}
