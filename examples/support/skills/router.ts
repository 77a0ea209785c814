import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import {
  type Classification,
  clausesOf,
  createClassifier,
  declines,
  defineSkill,
  moodOf,
  type SetupContext,
  type SkillContext,
  z,
} from "bureau";
import { parse } from "yaml";
import { Id, Message } from "./contracts.js";

type Classify = (message: string) => Classification;

/** Tickets are sorted by the same phrases as chat messages. */
export function loadClassifier({ dir }: SetupContext): Classify {
  const folder = join(dir, "workflows");
  const intents = readdirSync(folder)
    .filter((file) => /^[^.].*\.yaml$/.test(file))
    .map((file) => [basename(file, ".yaml"), parse(readFileSync(join(folder, file), "utf8"))?.chat?.phrases]);
  return createClassifier(Object.fromEntries(intents.filter(([, phrases]) => phrases)));
}

/** They err towards serious: "there was no fire" costs a lawyer a minute, and a missed fire costs more. */
const GROUNDS = Object.entries({
  safety:
    /起火|着火|自燃|爆炸|炸了|冒烟|火花|烧[焦坏糊了]|焦味|漏电|触电|电到|短路|鼓包|[受烫烧割划砸扎]伤|烫到|流血|中毒|过敏|医院|住院|急诊|\b(?:fire|flames?|smok\w+|spark\w*|explo\w+|blew up|burn\w*|melt\w*|overheat\w*|swollen|electric shock|electrocut\w+|injur\w+|hurt|bleed\w*|cut my|poison\w*|allergic|hospital|doctor|unsafe|dangerous)\b/i,
  law: /律师|起诉|法院|法庭|诉讼|告你|报警|消协|消费者协会|市场?监|工商|12315|曝光|媒体|记者|\b(?:lawyer|attorney|solicitor|sue|suing|lawsuit|court|legal action|police|regulator|consumer protection|trading standards|journalist)\b/i,
  fraud:
    /欺诈|诈骗|骗[子人钱]|假货|售假|假冒|盗刷|泄[露漏]|\b(?:fraud\w*|scam\w*|counterfeit|fake|stolen|unauthori[sz]ed|data (?:leak|breach)|leaked my)\b/i,
});

function groundsIn(message: string): string[] {
  return GROUNDS.filter(([, words]) => words.test(message.normalize("NFKC"))).map(([ground]) => ground);
}

export const complaintAssess = defineSkill({
  name: "complaint.assess",
  version: "1.0.0",
  description: "Tells whether a complaint speaks of danger, the law or fraud",
  effect: "none",
  input: z.strictObject({ message: Message }),
  output: z.object({ serious: z.boolean(), grounds: z.array(z.string()) }),
  run({ message }) {
    const grounds = groundsIn(message);
    return { serious: grounds.length > 0, grounds };
  },
});

const ORDER_ID = /\bA\d{4,}\b/g;
const NEEDS_ORDER = ["cancel-order", "refund"];
const QUESTIONS_BACK = {
  intent: {
    en: "Do you want to check an order, cancel one, get a refund, make a complaint, or ask about a policy?",
    zh: "请问您是想查询订单、取消订单、申请退款、投诉，还是咨询政策？",
  },
  order: {
    en: "Which one order is this about? Its number looks like A1001.",
    zh: "请问是哪一个订单？订单号形如 A1001。",
  },
};

/** By the workflows that act, the words for what they do. */
const ACTS: Record<string, string[]> = {
  "cancel-order": ["cancel", "取消"],
  refund: ["refund", "return", "退款", "退货"],
  complaint: ["complain", "投诉"],
};

const SUPPOSED = /(?:\b(?:if|in case|suppos\w+)\b|如果|要是|假如|假设|万一)[^.?!。？！]*|[^,.?!，。？！]*的话/gi;
const HAS_HAPPENED = /了|\b(?:my|caught|blew|\w+ed)\b/i;

/** What a message says is so, without what it only supposes or asks in general. */
function toldIn(question: string, namesOrder: boolean): string {
  const clauses = clausesOf(question.replace(SUPPOSED, " "));
  return clauses
    .filter((clause) => namesOrder || moodOf(clause) === "statement" || HAS_HAPPENED.test(clause))
    .join(" ");
}

function intentOf(message: string, namesOrder: boolean, classify: Classify): string | null {
  const mood = moodOf(message);
  const { intent, candidates } = classify(message);
  const isAsking = mood !== "statement" && mood !== "request";
  // "It caught fire, what do I do?" must reach legal. "What if it catches fire?" must not.
  const isPolicyQuestion = intent === "policy-question" && !namesOrder && mood !== "how-to";
  if (!isPolicyQuestion && groundsIn(isAsking ? toldIn(message, namesOrder) : message).length > 0) return "complaint";
  if (mood === "how-to" || mood === "what-if")
    return intent === "order-inquiry" && namesOrder ? intent : "policy-question";
  const words = ACTS[candidates[0] ?? ""];
  const namesAct = Object.values(ACTS).some((named) => named.some((word) => message.toLowerCase().includes(word)));
  if (!words) return intent ?? (isAsking && namesAct ? "policy-question" : null);
  // A person reads a cancellation or a refund before it is made, and nobody reads a complaint.
  if (intent === "complaint" && declines(message, words)) return null;
  const stated = clausesOf(message)
    .filter((clause) => moodOf(clause) === "statement")
    .join(" ");
  const isWish = !isAsking || (mood === "whether" && namesOrder) || classify(stated).intent === candidates[0];
  if (isWish) return intent;
  return namesOrder || mood === "progress" ? "order-inquiry" : "policy-question";
}

export const ticketRoute = defineSkill({
  name: "ticket.route",
  version: "1.0.0",
  description: "Names the workflow that a customer's message is for, or the question to ask back",
  effect: "none",
  input: z.strictObject({ message: Message }),
  output: z.object({ intent: z.string().nullable(), orderId: Id.optional(), question: z.string().optional() }),
  run({ message }, { deps: classify }: SkillContext<Classify>) {
    const language = /\p{Script=Han}/u.test(message) ? "zh" : "en";
    const orderIds = [...new Set(message.normalize("NFKC").toUpperCase().match(ORDER_ID))];
    const orderId = orderIds.length === 1 ? orderIds[0] : undefined;
    const intent = intentOf(message, orderIds.length > 0, classify);
    if (!intent) return { intent, question: QUESTIONS_BACK.intent[language] };
    if (NEEDS_ORDER.includes(intent) && !orderId) return { intent: null, question: QUESTIONS_BACK.order[language] };
    return { intent, orderId };
  },
});
