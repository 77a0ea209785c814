import type { Command } from "commander";
import type { AnswerView } from "../../contracts/api/answers.js";
import { codedError } from "../../contracts/errors/errors.js";
import { examples, wholeNumber } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";

interface Options {
  relevant?: string[];
  irrelevant?: string[];
  comment?: string;
  limit?: number;
  before?: number;
}

const EXCERPT_CHARACTERS = 100;

function chunkList(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .normalize("NFKC")
      .split(/[\s,、]+/)
      .filter(Boolean),
  ];
}

function describe({ runId, client, startedAt, question, answer, chunks }: AnswerView): string {
  const excerpt = (text: string): string => [...text.replace(/\s+/g, " ")].slice(0, EXCERPT_CHARACTERS).join("");
  return [
    `${runId}  ${client}  ${startedAt}`,
    `Q: ${question ?? "(not shown)"}`,
    `A: ${answer ?? "(see the run's output)"}`,
    ...chunks.map(
      ({ source, text, isCited }, at) => `  ${at + 1}. ${source}${isCited ? " [cited]" : ""}: ${excerpt(text)}`,
    ),
  ].join("\n");
}

async function listUnrated({ limit, before }: Options, command: Command): Promise<void> {
  const page = await connect(command).call("answers.unrated", { limit, before });
  const more = page.next ? [`For older answers, add --before ${page.next}.`] : [];
  print(command, page, () => [...page.answers.map(describe), ...more].join("\n\n") || "No answer waits for a rating.");
}

function marksOf({ chunks }: AnswerView, { relevant = [], irrelevant = [] }: Options): Record<string, boolean> {
  const idOf = (named: string): string => {
    const chunk = /^\d+$/.test(named) ? chunks[Number(named) - 1] : chunks.find(({ chunkId }) => chunkId === named);
    if (chunk) return chunk.chunkId;
    throw codedError("USAGE", `The answer has no chunk ${named}. It has ${chunks.length}, numbered from 1.`);
  };
  const [yes, no] = [relevant.map(idOf), irrelevant.map(idOf)];
  if (yes.some((id) => no.includes(id))) throw codedError("USAGE", "A chunk is marked both relevant and not.");
  return Object.fromEntries([...yes.map((id) => [id, true]), ...no.map((id) => [id, false])]);
}

async function rate(
  runId: string | undefined,
  rating: number | undefined,
  options: Options,
  command: Command,
): Promise<void> {
  const { relevant, irrelevant, comment } = options;
  const hasVerdict = Boolean(rating ?? relevant ?? irrelevant ?? comment);
  if (!runId && hasVerdict) throw codedError("USAGE", "Name the run whose answer you rate.");
  if (!runId) return listUnrated(options, command);
  const client = connect(command);
  const answer = await client.call("answers.get", { runId });
  if (!hasVerdict) return print(command, answer, () => describe(answer));
  const verdict = { runId, rating, relevant: marksOf(answer, options), comment };
  print(command, await client.call("runs.rate", verdict), () => "Recorded.");
}

export function registerRate(program: Command): void {
  program
    .command("rate")
    .description("Rate an answer and mark its chunks. With no rating, show it; with no run, list the unrated answers")
    .argument("[run]")
    .argument("[rating]", "from 1 (useless) to 5", wholeNumber(1, 5))
    .option("--relevant <chunks>", "by number or id, such as 1,3", chunkList)
    .option("--irrelevant <chunks>", "likewise", chunkList)
    .option("--comment <text>", "why")
    .option("--limit <n>", "how many to list (default: 20)", wholeNumber(1, 200))
    .option("--before <n>", "continue an earlier list", wholeNumber(0))
    .addHelpText("after", examples("bureau rate", "bureau rate RUN 4 --relevant 1,2 --irrelevant 3"))
    .action(rate);
}
