import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { ChatReply } from "../../contracts/api/chat.js";
import { codedError, hasCode, isBureauError } from "../../contracts/errors/errors.js";
import { examples, json } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { describeFailure, failIf, globalsOf, note, print } from "../base/output.js";

interface Options {
  session?: string;
  input?: Record<string, unknown>;
  onBehalfOf?: string;
}

const WAIT_SECONDS = 25;

async function chat(words: string[], { session, input, onBehalfOf }: Options, command: Command): Promise<void> {
  if (words.length === 0 && globalsOf(command).json) throw codedError("USAGE", "With --json, give one message.");
  const client = connect(command);
  let sessionId = session;
  const send = async (message: string): Promise<ChatReply> => {
    const options = { sessionId, inputs: input, onBehalfOf, key: crypto.randomUUID(), waitSeconds: WAIT_SECONDS };
    let answer = await client.chat(message, options);
    // The same key gets the same run, and its reply once it has one.
    while (answer.run?.status === "running") answer = await client.chat(message, options);
    sessionId = answer.sessionId;
    print(command, answer, () => answer.reply);
    if (answer.run?.status === "needs_human_review") note(`Follow it with: bureau runs show ${answer.run.runId}`);
    return answer;
  };

  if (words.length > 0) {
    const { run } = await send(words.join(" "));
    if (!globalsOf(command).json) note(`Continue with: bureau chat --session ${sessionId}`);
    return failIf(run?.status === "failed" || run?.status === "cancelled");
  }
  const { isTTY } = process.stdin;
  if (isTTY) note("Write a message, or press Ctrl-D to leave.");
  const lines = createInterface({ input: process.stdin, output: isTTY ? process.stderr : undefined, prompt: "> " });
  if (isTTY) lines.prompt();
  for await (const line of lines) {
    try {
      if (line.trim()) await send(line);
    } catch (error) {
      if (!isTTY || !isBureauError(error) || hasCode(error, "SESSION_NOT_FOUND")) throw error;
      note(describeFailure(error));
    }
    if (isTTY && process.stdin.readable) lines.prompt();
  }
}

export function registerChat(program: Command): void {
  program
    .command("chat [message...]")
    .description("Say what you need, and have the right workflow started. With no message, read one from each line")
    .option("--session <id>", "continue this session")
    .option("--input <json>", "inputs that no message overrides, or @FILE", json)
    .option("--on-behalf-of <who>", "whom the client acts for")
    .addHelpText("after", examples('bureau chat "网购商品几天内可以无理由退货？"', "bureau chat --as support"))
    .action(chat);
}
