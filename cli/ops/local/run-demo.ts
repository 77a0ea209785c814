import { jetstream } from "@nats-io/jetstream";
import type { Command } from "commander";
import { connectBus } from "../../../bus/connection/connect.js";
import { codedError } from "../../../contracts/errors/errors.js";
import { Answer } from "../../../contracts/knowledge/answer.js";
import { OUTCOME_QUEUE_GROUP, subjects } from "../../../contracts/runtime/subjects.js";
import { Outcome } from "../../../contracts/runtime/views.js";
import type { DevFile } from "../../../deploy/dev/dev-file.js";
import { findSourceFiles } from "../../../ingest/source-files.js";
import { describeVerdict, verifySystem } from "../../audit/verify.js";
import { clientNamed } from "../../base/connection.js";
import { describeFailure, globalsOf, note, print } from "../../base/output.js";
import { packageFile } from "../../base/package-file.js";
import { describeAnswer } from "../../knowledge/ask.js";
import { ingestFiles } from "../../knowledge/ingest-files.js";
import { withThrowawaySystem } from "./local-system.js";

const QUESTIONS = ["网购商品几天内可以无理由退货？", "How long is the warranty on a laptop?"];

/** As an upstream system does it: one publish of plain JSON, and one outcome. */
async function askOverNats({ natsUrl, clients }: DevFile, client: string, question: string): Promise<Outcome> {
  const nc = await connectBus({ url: natsUrl, seed: clients[client]?.natsSeed ?? "", name: "demo" });
  try {
    const outcomes = nc.subscribe(subjects.done(client), { queue: OUTCOME_QUEUE_GROUP });
    await jetstream(nc).publish(subjects.submit(client), JSON.stringify({ workflow: "ask", input: { question } }));
    for await (const message of outcomes) {
      message.respond();
      return Outcome.parse(message.json());
    }
    throw codedError("BROKER_UNAVAILABLE", "The broker closed before the outcome came.", { retryable: false });
  } finally {
    await nc.drain();
  }
}

function describeOutcome({ output, error }: Outcome): string {
  return error ? describeFailure(error) : describeAnswer(Answer.parse(output));
}

export async function runDemo({ keywordsOnly }: { keywordsOnly?: boolean }, command: Command): Promise<void> {
  const show = (heading: string, body: string): void => {
    if (!globalsOf(command).json) print(command, {}, () => `\n== ${heading}\n${body}`);
  };
  note("Starting a broker, a gateway and a worker for each role.");
  await withThrowawaySystem({ config: undefined, keywordsOnly }, async (_system, dev) => {
    const samples = await findSourceFiles([packageFile("examples", "samples")], "/");
    const documents = await ingestFiles(clientNamed(dev, "admin"), samples, "internal");
    show(
      "Ingested the sample documents, which are invented",
      documents.map(({ status, path }) => `${status}  ${path}`).join("\n"),
    );

    const answers: Outcome[] = [];
    for (const question of QUESTIONS) {
      const outcome = await askOverNats(dev, "admin", question);
      show(`admin asks over NATS: ${question}`, describeOutcome(outcome));
      answers.push(outcome);
    }
    const refusal = await askOverNats(dev, "reviewer", QUESTIONS[0] ?? "");
    show("reviewer asks too, but its role has no such grant", describeOutcome(refusal));

    const audit = await verifySystem(clientNamed(dev, "auditor"));
    show("auditor verifies the record", describeVerdict(audit));
    const isAnswered = answers.every(({ output }) => Answer.safeParse(output).data?.found);
    const ok = isAnswered && refusal.refused === true && audit.ok;
    print(
      command,
      { ok, documents, answers, refusal, audit },
      () => "\n`npm start`, or `bureau dev`, keeps a system running.",
    );
  });
}
