import { mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Command } from "commander";
import type { Output } from "../../contracts/api/operations.js";
import type { PinnedAnswerView, PinnedContent } from "../../contracts/api/pinned-answers.js";
import { codedError } from "../../contracts/errors/errors.js";
import { questionKey } from "../../contracts/values/text.js";
import { configOption, day, examples, knowledgePath } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { factLines, print } from "../base/output.js";
import { oneLine } from "./declined.js";

interface ContentOptions {
  answer?: string;
  from?: string;
  quote?: string;
  wording?: string[];
  restsOn?: string[];
  firstDay?: string;
  lastDay?: string;
}

const UNSEEN = "a document that you may not read";

function describe(view: PinnedAnswerView): string {
  const { path, question, wordings, answer, passage, restsOn, flags, state, standing, isGiven } = view;
  const cause = state !== "active" ? state : passage && flags.length > 0 ? "its passage is gone" : standing;
  const facts = factLines({
    question: oneLine(question),
    also: wordings.join(" | "),
    answer: answer && oneLine(answer),
    passage: passage && `${passage.path ?? UNSEEN}${passage.quote ? `: ${oneLine(passage.quote)}` : ""}`,
    "rests on": restsOn.map((each) => each ?? UNSEEN).join(", "),
    author: view.author,
    "first day": view.firstDay,
    "last day": view.lastDay,
    FLAGGED: flags.map((flag) => `${flag.path ?? UNSEEN} (${flag.reason})`).join(", "),
    "NOT GIVEN": !isGiven && cause,
  });
  return [path, ...facts].join("\n  ");
}

function printSaved(command: Command, saved: Output<"answers.pin">, goldenFile?: string): void {
  const notes = [...saved.warnings.map(({ message }) => message), ...(goldenFile ? [wrote(goldenFile)] : [])];
  print(command, { ...saved, goldenFile }, () => [describe(saved), ...notes].join("\n"));
}

function wrote(file: string): string {
  return `Wrote ${relative(".", file)}. Run \`bureau eval\`.`;
}

function withContentOptions(command: Command): Command {
  const dayOrNone = (text: string): string => (text === "none" ? text : day(text));
  return command
    .option("--answer <text>", "the answer, in your own words")
    .option("--from <path>", "in its place, the document whose passage answers", knowledgePath)
    .option("--quote <text>", "with --from: some words of that passage")
    .option("--wording <text>", "another way to ask it (repeatable)", (text, all: string[] = []) => [...all, text])
    .option("--rests-on <path>", "flag it when this document changes (repeatable)", (text, all: string[] = []) => [
      ...all,
      knowledgePath(text),
    ])
    .option("--first-day <day>", 'the first day on which it is given, or "none"', dayOrNone)
    .option("--last-day <day>", 'the last such day, or "none"', dayOrNone);
}

function contentOf({ answer, from, quote, wording, restsOn, ...days }: ContentOptions): PinnedContent {
  if (!from !== !quote) throw codedError("USAGE", "Give --from and --quote together.");
  const [firstDay, lastDay] = [days.firstDay, days.lastDay].map((given) => (given === "none" ? null : given));
  return {
    answer,
    passage: from && quote ? { path: from, quote } : undefined,
    wordings: wording,
    restsOn,
    firstDay,
    lastDay,
  };
}

/** By its path, or by its question. */
async function pinnedNamed(command: Command, name: string): Promise<PinnedAnswerView> {
  const { pinnedAnswers } = await connect(command).call("answers.pinned", {});
  const [found, other] = pinnedAnswers.filter(
    ({ path, question, wordings }) =>
      path === knowledgePath(name) || [question, ...wordings].map(questionKey).includes(questionKey(name)),
  );
  if (!found)
    throw codedError("DOCUMENT_NOT_FOUND", `No pinned answer that you keep has the path or the question ${name}.`);
  if (other) throw codedError("USAGE", `${found.path} and ${other.path} both answer it. Name one by its path.`);
  return found;
}

async function goldenFolderOf(options: { config?: string }): Promise<string> {
  return (await import("../base/team-folder.js")).goldenFolderOf(options);
}

async function writeGoldenFile(command: Command, path: string, folder: string): Promise<string> {
  const { name, yaml } = await connect(command).call("answers.golden", { path });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, name), yaml);
  return join(folder, name);
}

export function registerPinnedAnswers(answers: Command): void {
  withContentOptions(answers.command("pin <question...>"))
    .description("Pin an answer to a question and its rewordings")
    .requiredOption("--to <folder>", "its folder in the knowledge base, which decides who gets it", knowledgePath)
    .option("--golden", "also add it to the team's golden set")
    .addOption(configOption())
    .addHelpText(
      "after",
      examples(
        'bureau answers pin "Where can I park my bike?" --answer "In the shed behind building B." --to /office/',
        'bureau answers pin "Do interns get lunch?" --from /hr/benefits.md --quote "Meals are free" --to /hr/',
      ),
    )
    .action(
      async (
        words: string[],
        options: ContentOptions & { to: string; golden?: true; config?: string },
        command: Command,
      ) => {
        const folder = options.golden && (await goldenFolderOf(options));
        const saved = await connect(command).call("answers.pin", {
          question: words.join(" "),
          to: options.to,
          ...contentOf(options),
        });
        printSaved(command, saved, folder && (await writeGoldenFile(command, saved.path, folder)));
      },
    );
  answers
    .command("pinned [folder]")
    .alias("list")
    .description("List the pinned answers that you keep, the flagged ones first")
    .action(async (folder: string | undefined, _options: object, command: Command) => {
      const listed = await connect(command).call("answers.pinned", { folder: knowledgePath(folder ?? "") });
      print(command, listed, () => listed.pinnedAnswers.map(describe).join("\n\n") || "None.");
    });
  withContentOptions(answers.command("edit <path-or-question>"))
    .description("Change a pinned answer. Wordings are added to those that it has")
    .option("--drop-wording <text>", "a wording to remove (repeatable)", (text, all: string[] = []) => [...all, text])
    .action(async (name: string, options: ContentOptions & { dropWording?: string[] }, command: Command) => {
      const { path, wordings: held } = await pinnedNamed(command, name);
      const dropped = (options.dropWording ?? []).map(questionKey);
      const wordings = [...held.filter((each) => !dropped.includes(questionKey(each))), ...(options.wording ?? [])];
      printSaved(command, await connect(command).call("answers.edit", { path, ...contentOf(options), wordings }));
    });
  answers
    .command("confirm <path-or-question>")
    .description("Say that a flagged pinned answer is still right")
    .action(async (name: string, _options: object, command: Command) => {
      const { path } = await pinnedNamed(command, name);
      printSaved(command, await connect(command).call("answers.confirm", { path }));
    });
  answers
    .command("unpin <path-or-question>")
    .description("Remove a pinned answer")
    .action(async (name: string, _options: object, command: Command) => {
      const { path } = await pinnedNamed(command, name);
      print(command, await connect(command).call("answers.unpin", { path }), () => `Removed ${path}.`);
    });
  answers
    .command("golden <path-or-question>")
    .description("Add a pinned answer to the team's golden set, with a case for each wording")
    .addOption(configOption())
    .action(async (name: string, options: { config?: string }, command: Command) => {
      const folder = await goldenFolderOf(options);
      const file = await writeGoldenFile(command, (await pinnedNamed(command, name)).path, folder);
      print(command, { ok: true, file }, () => wrote(file));
    });
}
