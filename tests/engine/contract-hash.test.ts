import { expect, test } from "vitest";
import { z } from "zod";
import type { SkillSpec } from "../../contracts/team/manifest.js";
import { contractHashOf } from "../../engine/contract-hash.js";

const hashWith = (field: z.ZodType) =>
  contractHashOf({ effect: "once", input: {}, output: z.toJSONSchema(z.object({ field })) } as SkillSpec);

test("the order of a contract's choices is no change, and that of a tuple is", () => {
  const [text, list] = [z.string().min(1), z.array(z.number())];
  expect(hashWith(z.enum(["a", "b"]))).toBe(hashWith(z.enum(["b", "a"])));
  expect(hashWith(z.union([text, list]))).toBe(hashWith(z.union([list.describe("A list"), text])));
  expect(hashWith(z.enum(["a", "b"]))).not.toBe(hashWith(z.enum(["a", "c"])));
  expect(hashWith(z.tuple([text, list]))).not.toBe(hashWith(z.tuple([list, text])));
});
