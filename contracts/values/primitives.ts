import ms from "ms";
import { z } from "zod";

/** Roles and clients become subject tokens and Kubernetes names, hence the narrow alphabet. */
export const Name = z.string().regex(/^[a-z][a-z0-9-]{0,47}$/, "use lower-case letters, digits and hyphens");

export const LabelName = z.string().regex(/^[^=\p{Cc}]{1,64}$/u, 'use 1 to 64 characters, without "="');

export const Day = z.iso.date();

/** Milliseconds, or a text such as "500ms", "30s" or "2h". */
export const Duration = z.union([z.number(), z.string()]).transform((value, context) => {
  const millis = typeof value === "number" ? value : value && ms(value as ms.StringValue);
  if (typeof millis === "number" && millis > 0) return Math.ceil(millis);
  context.addIssue({ code: "custom", message: 'use a duration such as "30s" or "2h"' });
  return z.NEVER;
});

/** A file in the object store, named by the SHA-256 of its bytes. */
export const BlobRef = z.object({ $blob: z.string().regex(/^[0-9a-f]{64}$/), bytes: z.number().int().nonnegative() });
export type BlobRef = z.infer<typeof BlobRef>;

export const Confidence = z.object({
  value: z.number().min(0).max(1),
  breakdown: z.record(z.string(), z.number().min(0).max(1)).optional(),
});
export type Confidence = z.infer<typeof Confidence>;

export type JsonSchema = { [keyword: string]: unknown };
export const JsonSchema = z.record(z.string(), z.unknown());

export type OneOrMore<Entry> = Entry | readonly Entry[];

/** A list, of which a single entry may be written alone. */
export function listOf<Entry extends z.ZodType>(
  entry: Entry,
  least = 0,
): z.ZodType<z.output<Entry>[], OneOrMore<z.input<Entry>>> {
  const list = z.array(entry).min(least, "list at least one, or remove the key");
  const wrap = (given: OneOrMore<z.input<Entry>>): unknown => (given === undefined ? given : [given ?? []].flat());
  return z.preprocess(wrap, list);
}

export const Hash = z.string().regex(/^[0-9a-f]{64}$/, "is not a SHA-256 hash");

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "give the name of an environment variable, not its value");

function isTimeZone(zone: string): boolean {
  // Intl would take CST for Chicago, where a Chinese author means Beijing.
  if (/^(?!UTC|GMT|PRC)[A-Z]{3}$/i.test(zone)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: zone }));
  } catch {
    return false;
  }
}

export const TimeZone = z.string().refine(isTimeZone, 'name a time zone, such as "Asia/Shanghai"');
