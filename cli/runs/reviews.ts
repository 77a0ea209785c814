import type { Command } from "commander";
import type { BureauClient } from "../../client/client.js";
import type { Output } from "../../contracts/api/operations.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { ReviewDecision } from "../../contracts/runtime/submission.js";
import type { ReviewView, RunView } from "../../contracts/runtime/views.js";
import { examples, json } from "../base/arguments.js";
import { chosen, forEachOf } from "../base/bulk.js";
import { connect } from "../base/connection.js";
import { print, tableOf } from "../base/output.js";

interface Options {
  all?: boolean;
  workflow?: string;
  reason?: string;
  comment?: string;
  output?: unknown;
  onBehalfOf?: string;
}

async function openReviews(client: BureauClient, { workflow, reason }: Options): Promise<ReviewView[]> {
  const reviews: ReviewView[] = [];
  for (let after: number | undefined = 0; after !== undefined; ) {
    const page: Output<"reviews.list"> = await client.call("reviews.list", { after, limit: 200 });
    reviews.push(...page.reviews);
    after = page.next;
  }
  return reviews.filter(
    (review) => (workflow ?? review.workflow) === review.workflow && (reason ?? review.reason) === review.reason,
  );
}

/** A run's id stands for its review, when it has only one. */
async function reviewNamed(client: BureauClient, id: string): Promise<ReviewView> {
  const { reviews } = await client.call("runs.get", { runId: id.split(".")[0] ?? "" });
  const [review, other] = reviews.filter((open) => open.id === id || open.runId === id);
  if (!review) throw codedError("REVIEW_CLOSED", "This review is not open.");
  if (other)
    throw codedError("REVIEW_AMBIGUOUS", `The run has several reviews: ${reviews.map((open) => open.id).join(", ")}.`);
  return review;
}

async function list(options: Options, command: Command): Promise<void> {
  const reviews = await openReviews(connect(command), options);
  const shown = reviews.map((review) => ({ ...review, message: review.message.slice(0, 60) }));
  const columns = { REVIEW: "id", WORKFLOW: "workflow", STEP: "step", REASON: "reason", MESSAGE: "message" } as const;
  print(command, { reviews }, () => tableOf(shown, columns, "Nothing waits for review."));
}

async function show(id: string, _options: object, command: Command): Promise<void> {
  const review = await reviewNamed(connect(command), id);
  const { message, ...evidence } = review;
  print(command, review, () => `${message}\n${JSON.stringify(evidence, null, 2)}`);
}

function decide(
  action: ReviewDecision["action"],
): (named: string[], options: Options, command: Command) => Promise<void> {
  return async (named, options, command) => {
    const client = connect(command);
    const { comment, output, onBehalfOf } = options;
    const ids = await chosen(named, options.all, async () => (await openReviews(client, options)).map(({ id }) => id));
    const send = async (id: string): Promise<RunView> => {
      const reviewId = id.includes(".") ? id : (await reviewNamed(client, id)).id;
      return client.call("reviews.decide", { reviewId, action, comment, output, onBehalfOf });
    };
    await forEachOf(command, ids, send, ({ status }) => `${action} recorded; the run is ${status}`);
  };
}

function withFilters(command: Command): Command {
  return command
    .option("--workflow <name>", "of this workflow")
    .option("--reason <reason>", "step, failed, low_confidence, unknown_outcome or diverged");
}

const ACTIONS = [
  ["approve", "Let the run go on. For an unknown outcome, say that it happened"],
  ["reject", "Fail the step"],
  ["retry", "Run the step again. For an unknown outcome, say that it did not happen"],
  ["correct", "Give the step's output yourself. For a review step, its input with your changes"],
] as const;

export function registerReviews(program: Command): void {
  const reviews = program
    .command("reviews")
    .description("See and decide what waits for a person")
    .addHelpText(
      "after",
      examples("bureau reviews", 'bureau reviews approve REVIEW --as reviewer --comment "Checked"'),
    );
  withFilters(reviews.command("list", { isDefault: true }).description("List open reviews")).action(list);
  reviews
    .command("show <review>")
    .description("Show a review's input, source and errors, and the decisions that it takes")
    .action(show);
  for (const [action, description] of ACTIONS) {
    const command = withFilters(reviews.command(`${action} [review...]`).description(description))
      .option("--all", "every open review that matches")
      .option("--comment <text>", "why")
      .option("--on-behalf-of <who>", "the person who decides")
      .action(decide(action));
    if (action === "correct") command.requiredOption("--output <json>", "the output, or @FILE", json);
  }
}
