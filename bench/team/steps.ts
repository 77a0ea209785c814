import { defineSkill, z } from "bureau";

export const Item = z.object({ id: z.string(), n: z.number(), pad: z.string(), body: z.string().optional() });
export const plain = { version: "1.0.0", effect: "none", input: Item, output: Item } as const;

/** Bureau's defaults, unless a row asks for something else. */
export const broker = JSON.parse(process.env.BENCH_BROKER ?? "{}");

export function step(name: string, effect: "none" | "idempotent" = "none") {
  return defineSkill({
    ...plain,
    name,
    effect,
    description: "One step of the workload",
    run: (item) => ({ ...item, n: item.n + 1, pad: (item.id + item.n).repeat(12) }),
  });
}

export function threeSteps(first: string, second = first, third = first) {
  return {
    input: Item,
    steps: {
      first: { skill: first, input: "${input}" },
      second: { skill: second, input: "${steps.first}" },
      third: { skill: third, input: "${steps.second}" },
    },
    output: "${steps.third}",
  };
}
