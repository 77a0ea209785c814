import fc from "fast-check";

const SKILLS = ["red.a@1.0.0", "red.a@1.2.0", "red.a@2.0.0", "red.b@1.0.0", "blue.a@1.0.0", "green.a@1.0.0"];

/** What each way of writing a grant covers, spelled out so that the product is not its own judge. */
const GRANTS = {
  "red.a": ["red.a@1.0.0", "red.a@1.2.0", "red.a@2.0.0"],
  "red.a@1": ["red.a@1.0.0", "red.a@1.2.0"],
  "red.a@^1.1": ["red.a@1.2.0"],
  "red.a@2.0.0": ["red.a@2.0.0"],
  "red.*": ["red.a@1.0.0", "red.a@1.2.0", "red.a@2.0.0", "red.b@1.0.0"],
  "blue.a": ["blue.a@1.0.0"],
  "green.a@1": ["green.a@1.0.0"],
  "knowledge.search@1": ["knowledge.search@1.0.0"],
  ask: ["ask"],
};

/** A role may call only those after it, since cycles are refused. */
const SERVERS = ["green", "blue", "red"];

const CONFIG = `import { defineSkill, defineTeam, z } from "bureau";

const relay = (id) => defineSkill({
  name: id.split("@")[0], version: id.split("@")[1], description: "Calls each target, and says why it failed",
  effect: "none", timeout: "5m", input: z.object({ targets: z.array(z.string()).default([]) }), output: z.array(z.string()),
  run: ({ targets }, ctx) => Promise.all(targets.map((target, n) =>
    ctx.call(target, { n }).then(() => "", (error) => error.details?.rule ?? ""))),
});
const lookUp = defineSkill({
  name: "blue.look", version: "1.0.0", description: "Searches through its handle", effect: "none", timeout: "5m",
  knowledge: { read: ["/policy/"] }, input: z.object({ query: z.string() }), output: z.array(z.string()),
  run: async ({ query }, ctx) => (await ctx.knowledge.search(query)).results.map(({ source }) => source),
});
export default defineTeam({ name: "generated", skills: [...${JSON.stringify(SKILLS)}.map(relay), lookUp] });
`;

/** A team with the built-in roles, three that serve and six that call, whose grants are drawn from the seed. */
export function generateTeam(seed: number) {
  const draws = fc.sample(fc.subarray(Object.keys(GRANTS), { maxLength: 4 }), { seed, numRuns: 9 });
  const knowledge = { read: ["/policy/"] };
  const roles = Object.fromEntries(
    draws.map((drawn, position) => {
      const server = SERVERS[position];
      if (!server) return [`caller-${position}`, { calls: drawn, knowledge }];
      const later = drawn.filter((grant) => !SERVERS.slice(0, position + 1).some((name) => grant.startsWith(name)));
      return [
        server,
        {
          serves: [`${server}.*`],
          calls: [...new Set([...later, ...(server === "blue" ? ["knowledge.search@1"] : [])])],
          knowledge,
        },
      ];
    }),
  );
  const granted = Object.entries(roles).map(([name, { calls }]) => [
    name,
    [...new Set(calls.flatMap((grant) => GRANTS[grant]))].sort(),
  ]);
  return { config: CONFIG, roles, granted: Object.fromEntries(granted), servers: SERVERS };
}
