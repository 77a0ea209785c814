import { z } from "zod";
import { LIMITS } from "./limits.js";

/** A query string gives every value as text. */
export const Count = z.coerce.number<number>().int().min(0);
export const Flag = z.union([z.boolean(), z.stringbool()]);

/** A day, which begins at midnight UTC, or a time with its offset. */
export const Instant = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], 'use a day or a time, such as "2025-06-30T09:00:00+08:00"')
  .transform((text) => Date.parse(text));

const LabelPair = z.string().regex(/^[^=]+=/, 'use "name=value"');

export const LabelFilter = z
  .union([LabelPair, z.array(LabelPair).max(LIMITS.labels)])
  .default([])
  .transform((given) =>
    [given]
      .flat()
      .map((pair): [string, string] => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]),
  );
