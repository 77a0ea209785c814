import { z } from "zod";
import { withOrigin } from "../values/call-site.js";

/** Offsets into the text, as `slice` takes them. */
export interface MaskingSpan {
  start: number;
  end: number;
  /** In place of the rule's own placeholder, without its brackets. */
  kind?: string;
}

export interface MaskingContext {
  /** For a cell, the cell to its left and its column's header. For a line, the line before. */
  captions: readonly string[];
}

/** Give `pattern`, `labels`, both, or `find`. */
export interface MaskingRule<Context = MaskingContext> {
  name: string;
  /** What stands in place of each value, such as "[EMPLOYEE_ID]". */
  placeholder: string;
  /** Raise it when the rule changes in a way that its source does not show, as when it reads a list from a file. */
  version?: string;
  /** Masks each match, or its group named `value`. With `labels`, only where one of them introduces it. */
  pattern?: RegExp;
  /** Says whether a value is really one, as by its checksum. */
  check?(value: string): boolean;
  /** The names of fields and columns whose values are masked. */
  labels?: readonly string[];
  /** Finds the values in one line or cell. */
  find?(text: string, context: Context): MaskingSpan[];
  /** With `find`, which a gateway cannot run: what to mask in a file's name, or false for values that no name holds. */
  inNames?: RegExp | false;
}

export function defineMaskingRule<Context = MaskingContext>(rule: MaskingRule<Context>): MaskingRule<Context> {
  return withOrigin(rule);
}

/** As much of a rule as can be applied with none of its code. It may find more than the rule does. */
export const NameRule = z.object({
  name: z.string(),
  placeholder: z.string(),
  pattern: z.object({ source: z.string(), flags: z.string() }).optional(),
  labels: z.array(z.string()).optional(),
});
export type NameRule = z.infer<typeof NameRule>;

/** A team's rules, as its manifest has them. */
export interface Masking {
  /** Changes with any of the rules. */
  revision: string;
  names: NameRule[];
}

export function nameRulesOf(rules: readonly MaskingRule[] = []): NameRule[] {
  return rules.flatMap(({ name, placeholder, inNames, pattern = inNames, labels }) => {
    if (!pattern && !labels) return [];
    const written = pattern && { pattern: { source: pattern.source, flags: pattern.flags } };
    return { name, placeholder, ...written, ...(labels && { labels: [...labels] }) };
  });
}

/** Each rule as text, by which two loadings of a team are compared. */
export function outlinesOf(rules: readonly MaskingRule[] = []): string[][] {
  return rules.map(({ name, placeholder, version, pattern, check, labels, find, inNames }) =>
    [name, placeholder, version, pattern, check, JSON.stringify(labels), find, inNames].map(String),
  );
}
