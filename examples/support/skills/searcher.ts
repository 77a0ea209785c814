import { BureauError, defineSkill, moodOf, type SkillContext, z } from "bureau";
import { Message, Quotation, Tier } from "./contracts.js";

/** A gold customer's own terms come first. Nobody else's search looks at them, whoever serves the customer. */
const FOLDERS = { standard: ["/policy/"], gold: ["/gold/", "/policy/"] };

const FRAMING =
  /\b(?:is it possible to|is there a way to|am I able to|(?:I['’]d|I would) like to know|I was wondering (?:if|whether)|(?:can|could) you tell me|what do I need to do to|suppose|in case|what then|what['’]?s the|what are my (?:options|rights)|procedure|steps (?:to|for)|process (?:for|to|of)|(?:works?|handled)(?=\W*$))\b|请问|想了解一下|想知道|假如|要是|万一|才能|流程|步骤|手续(?!费)|(?<=投诉|退货|取消)的?方[式法]|找谁/gi;

/** No policy holds a customer's or an order's number, or the words that frame a question: they only weaken the match. */
function subjectOf(message: string): string {
  return (
    message
      .normalize("NFKC")
      .replace(/\b[uA]\d{4,}\b/gi, " ")
      .replace(FRAMING, " ")
      .trim() || message
  ).slice(0, 4000);
}

const contract = {
  name: "policy.search",
  effect: "none",
  timeout: "30s",
  input: z.strictObject({ question: Message.min(1), tier: Tier }),
  output: z.object({ quotations: z.array(Quotation) }),
} as const;

async function bestIn(folder: string, message: string, ctx: SkillContext): Promise<Quotation[]> {
  const question = subjectOf(message);
  const quote = async (options: { rerank?: number }): Promise<Quotation[]> => {
    const search = await ctx.knowledge.search(question, { folder, passages: true, ...options });
    return ((await ctx.call("answer.compose@1", { question, search })) as { citations: Quotation[] }).citations;
  };
  // "How do I complain?" names only a topic, and the reranker scores even the right passage low for so little.
  const onTopic = ["how-to", "what-if"].includes(moodOf(message)) ? await quote({ rerank: 0 }) : [];
  return onTopic.length > 0 ? onTopic : quote({});
}

export const policySearch = defineSkill({
  ...contract,
  version: "2.0.0",
  description: "Quotes the policies in force that answer a customer's question",
  fallback: "policy.search@1",
  async run({ question, tier }, ctx) {
    try {
      return { quotations: (await Promise.all(FOLDERS[tier].map((folder) => bestIn(folder, question, ctx)))).flat() };
    } catch (cause) {
      // Only a retryable failure counts towards the breaker, which sends calls to version 1.
      throw new BureauError("SEARCH_UNAVAILABLE", "Search did not answer.", { retryable: true, cause });
    }
  },
});

const SCANNED_MAX = { documents: 50, chunks: 500 };
const SHARE_NEEDED = 0.5;
const ASKING =
  /多少|多久|几|什么|怎么|可以|吗|呢|的|\b(?:what|when|how|many|much|long|does|can|the|your?|are|for|have)\b/g;

function termsOf(text: string): Set<string> {
  const plain = text.normalize("NFKC").toLowerCase().replace(ASKING, " ");
  const pairs = [...plain.matchAll(/(?=(\p{Script=Han}{2}))/gu)].map(([, pair]) => pair ?? "");
  return new Set([...pairs, ...(plain.match(/[a-z]{3,}/g) ?? []).map((word) => word.replace(/s$/, "").slice(0, 5))]);
}

async function scan(folder: string, question: string, ctx: SkillContext): Promise<Quotation[]> {
  const asked = [...termsOf(subjectOf(question))];
  const { documents } = await ctx.knowledge.list({ folder, status: ["in_force"] });
  let best: { share: number; found: Quotation[] } = { share: 0, found: [] };
  for (const { source } of documents.slice(0, SCANNED_MAX.documents)) {
    const { chunks } = await ctx.knowledge.get({ path: source, limit: SCANNED_MAX.chunks });
    for (const { chunkId, text, headingPath } of chunks) {
      const held = termsOf([...headingPath, text].join(" "));
      const share = asked.filter((term) => held.has(term)).length / asked.length;
      if (share >= SHARE_NEEDED && share > best.share) best = { share, found: [{ source, chunkId, quote: text }] };
    }
  }
  return best.found;
}

export const policyScan = defineSkill({
  ...contract,
  version: "1.0.0",
  description: "Reads through the policies in force for the question's words, without searching",
  run: async ({ question, tier }, ctx) => ({
    quotations: (await Promise.all(FOLDERS[tier].map((folder) => scan(folder, question, ctx)))).flat(),
  }),
});
