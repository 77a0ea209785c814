// Compiled, never run: each expected error must be there.
import { createClient } from "../../dist/client/index.js";
import { defineSkill, defineTeam, z } from "../../dist/index.js";

const plain = { version: "1.0.0", description: "", effect: "none" } as const;
const Order = z.object({ id: z.string() });
const total = defineSkill({ ...plain, name: "orders.total", input: Order, output: z.object({ sum: z.number() }) });
const note = defineSkill({ ...plain, name: "orders.note", input: z.object({ n: z.number() }), output: z.string() });
const team = defineTeam({
  name: "typed",
  skills: [total, note],
  workflows: {
    bill: { input: Order, steps: { add: { skill: "orders.total@1", input: "${input}" } }, output: "${steps.add}" },
  },
});

const client = createClient<typeof team>({ url: "", token: "" });
(await client.run("orders.total@1", { id: "a" })).output?.sum.toFixed();
(await client.run("orders.note", { n: 1 })).output?.toUpperCase();
(await client.run("bill", { id: "a" })).output?.sum.toFixed();
(await client.run("ask", { question: "?" })).output?.citations[0]?.source;
(await createClient({ url: "", token: "" }).run("ask", { question: "?" })).output?.found;
await client.run("from-yaml", { anything: true });
await client.signal("id", "anything", { at: "all" });
// @ts-expect-error
await client.run("orders.total", { id: 1 });
// @ts-expect-error
await client.run("bill", {});
// @ts-expect-error
(await client.run("bill", { id: "a" })).output?.total;
(await client.call("runs.list", { status: "failed", limit: 10 })).runs[0]?.runId.length;
(await client.call("files.get", { runId: "", blob: "" })).byteLength;
(await client.call("files.put", new Uint8Array())).$blob;
// @ts-expect-error
await client.call("runs.list", { limit: "ten" });
// @ts-expect-error
await client.call("runs.get", {});
// @ts-expect-error
(await client.call("roles.list", {})).runs;
