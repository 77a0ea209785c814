import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { ChatReply } from "../../../contracts/api/chat.js";
import { isBureauError } from "../../../contracts/errors/errors.js";
import { IdempotencyKey, Submission } from "../../../contracts/runtime/submission.js";
import { MESSAGE_LENGTH_MAX } from "../../../contracts/team/chat.js";
import { hashOf, own } from "../../../contracts/values/json.js";
import { coveringEntry } from "../../../engine/registry.js";
import { runIdOf } from "../../../engine/run/run.js";
import { type Call, demand, operation } from "../../operations/call.js";
import { submit } from "../../runtime/submissions.js";
import { viewAfter, Wait } from "../runs/run-handlers.js";
import type { Scores } from "./classifier.js";
import { type Taken, takeTurn } from "./dialogue.js";
import { meaningOf } from "./embedding-scorer.js";
import type { Memory } from "./memory.js";
import { menuOf } from "./offers.js";
import { replyAbout } from "./replies.js";
import { Sessions } from "./sessions.js";

const Chatting = Submission.pick({ labels: true, onBehalfOf: true }).extend({
  message: z.string().max(MESSAGE_LENGTH_MAX).regex(/\S/, "give some text"),
  sessionId: z.string().min(1).max(200).nullish(),
  inputs: z
    .record(z.string(), z.unknown())
    .refine(
      (inputs) => JSON.stringify(inputs).length <= MESSAGE_LENGTH_MAX,
      `use at most ${MESSAGE_LENGTH_MAX} characters`,
    )
    .optional()
    .describe(
      "Inputs that the client knows, such as who is signed in. The session keeps them, and no message overrides them",
    ),
  key: IdempotencyKey.optional(),
  wait: Wait.default(60),
});

async function hasSucceeded({ services: { store } }: Call, runId: string | undefined): Promise<boolean> {
  if (!runId) return false;
  try {
    const { run } = await store.refresh(runId);
    return run?.end?.status === "succeeded";
  } catch (error) {
    if (isBureauError(error) && !error.retryable) return false;
    throw error;
  }
}

async function chat({ key, wait, ...body }: z.infer<typeof Chatting>, call: Call): Promise<ChatReply> {
  const { message, labels, onBehalfOf, inputs } = body;
  const { caller, services } = call;
  const { manifest } = services.control.team;
  if (onBehalfOf) demand(caller, "naming whom a client acts for", "act-on-behalf");
  const turnId = hashOf(caller.name, key ?? randomUUID());
  const sessionId = body.sessionId ?? turnId.slice(0, 32);
  const runKey = `chat:${turnId}`;
  let isCounted = false;
  let meaning: Promise<Scores | undefined> | undefined;

  const decide = async (memory: Memory): Promise<Taken> => {
    const mayCall = (workflow: string): boolean => coveringEntry(caller.grants.calls, workflow) !== undefined;
    const lastRunUnproven = !(await hasSucceeded(call, memory.unproven?.runId));
    const circumstances = { runId: runIdOf(caller.name, runKey), lastRunUnproven, inputs, onBehalfOf };
    // Before the session moves on, so that a message that is turned away can be sent again.
    if (!isCounted) services.admission.checkRate(caller.name);
    isCounted = true;
    let turn = takeTurn(menuOf(manifest), mayCall, memory, message, circumstances);
    if (turn.withMeaning) {
      meaning ??= meaningOf(manifest).scoresOf(services, message, { chat: sessionId, ...labels });
      const scores = await meaning;
      if (scores) turn = turn.withMeaning(scores);
    }
    if ("input" in turn.move) services.admission.checkRoom(turn.move.intent);
    return turn;
  };
  const move = await new Sessions(services.streams).move({
    ...{ sessionId, turnId, labels, decide },
    owner: [caller.name, onBehalfOf],
    isNew: !body.sessionId,
    bodyHash: key && hashOf(body),
  });
  if ("say" in move) return { sessionId, reply: move.say, intent: move.intent, awaiting: move.awaiting };

  const { intent, input, language } = move;
  const sender = { client: caller.name, key: runKey, address: caller.address };
  const submission = { workflow: intent, input, labels: { chat: sessionId, ...move.labels, ...labels }, onBehalfOf };
  const run = await viewAfter(call, (await submit(services, sender, submission)).run, wait);
  return { sessionId, reply: replyAbout(run, own(manifest.workflows, intent)?.chat, language), intent, run };
}

export const chatOperations = [
  operation({
    name: "chat.send",
    route: "POST /v1/chat",
    summary: "Starts the workflow that a message asks for, or asks back",
    input: Chatting,
    run: chat,
  }),
];
