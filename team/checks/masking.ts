import { z } from "zod";
import { Name } from "../../contracts/values/primitives.js";
import { AnyFunction, parseAt } from "../source/parse.js";
import type { Problems } from "../source/problems.js";

const Pattern = z
  .instanceof(RegExp, { error: "give a regular expression, such as /E\\d{6}/" })
  .refine((pattern) => "".search(pattern) < 0, "matches an empty text");

const Definition = z
  .strictObject({
    name: Name,
    placeholder: z.string().regex(/^\[[A-Z][A-Z_]{0,39}\]$/, 'use capitals and underscores, such as "[EMPLOYEE_ID]"'),
    version: z.string().optional(),
    pattern: Pattern.optional(),
    check: AnyFunction.optional(),
    labels: z.array(z.string().max(60).regex(/\p{L}/u, "a label needs a letter")).min(1).optional(),
    find: AnyFunction.optional(),
    inNames: z.union([z.literal(false), Pattern], "give a regular expression, or false").optional(),
  })
  .refine(({ pattern, labels, find }) => !find !== !(pattern ?? labels), "give pattern, labels, both, or else find")
  .refine(({ find, inNames }) => !find === (inNames === undefined), {
    path: ["inNames"],
    error:
      "goes with find, and find needs it: a pattern for the values in a file's name, or false if no name holds one",
  });

export function checkMasking(written: unknown[] = [], problems: Problems): void {
  const names = new Set<string>();
  written.forEach((value, index) => {
    const at = problems.at("masking", index);
    const name = parseAt(Definition, value, at)?.name;
    if (name && names.has(name)) at.at("name").error("NAME_TAKEN", `there is already a rule named ${name}`);
    if (name) names.add(name);
  });
}
