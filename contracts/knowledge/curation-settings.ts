import { z } from "zod";
import { Reference } from "../skills/contract.js";
import { KnowledgePath } from "../values/paths.js";
import { Duration } from "../values/primitives.js";

export const PatrolSettings = z.strictObject({
  /** False leaves it to be run on demand, and after a low-confidence result. */
  every: z.union([z.literal(false), Duration.refine((millis) => millis >= 1000, "use at least 1s")]).default(300_000),
  /** By knowledge path, the folder or file that it was ingested from, as gateways see it from the team's folder. */
  folders: z.record(KnowledgePath, z.string().min(1)).default({}),
});
export type PatrolSettings = z.infer<typeof PatrolSettings>;

export const Placeholder = z.string().regex(/^\[[A-Z][A-Z0-9_]*\]$/, 'write it as documents do, such as "[PHONE]"');

/** Placeholders that stand for the person asking, and the skill that knows that person's own values. */
export const AskerSettings = z.strictObject({
  skill: Reference,
  input: z.record(z.string(), z.json()).default({ userId: "${run.onBehalfOf}" }),
  placeholders: z
    .record(
      Placeholder,
      z.strictObject({
        /** In the skill's output. */
        field: z.string().regex(/^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/, 'use a field such as "phone" or "contact.phone"'),
        /** Anywhere else, the same placeholder hides somebody else's value. */
        folders: z.array(KnowledgePath).min(1),
      }),
    )
    .refine((placeholders) => Object.keys(placeholders).length > 0, "declare at least one"),
});
export type AskerSettings = z.infer<typeof AskerSettings>;
