import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connectBus } from "../../bus/connection/connect.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { BureauClient } from "../../client/client.js";
import { codedError, type Failure, isBureauError, toFailure } from "../../contracts/errors/errors.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { canonical } from "../../contracts/values/canonical.js";
import { own } from "../../contracts/values/json.js";
import { Deployer } from "../../deploy/apply.js";
import { type DevFile, keysIn } from "../../deploy/dev/dev-file.js";
import type { DevSystem } from "../../deploy/dev/launcher.js";
import { Keyring } from "../../deploy/keyring.js";
import type { GoldenCase } from "./cases.js";
import { type FailureKind, kindOfFailure, type StepEvidence, stepsOnRecord } from "./evidence.js";
import { describeMismatch, mismatches } from "./mismatches.js";

export interface CaseResult extends Pick<GoldenCase, "name" | "suite" | "file" | "line"> {
  passed: boolean;
  kind?: FailureKind;
  problems: string[];
  durationMs: number;
  /** The file that keeps each step's input and output. */
  evidence: string;
}

export interface GoldenSystem {
  system: DevSystem;
  dev: DevFile;
  dataDir: string;
  outDir: string;
}

type Played = Omit<Partial<RunView>, "error"> & { error?: Failure; chat?: unknown };

const WAIT_SECONDS = 120;

export function environmentOf({ now, env }: GoldenCase): Record<string, string | undefined> {
  return { ...env, BUREAU_FIXED_TIME: now };
}

function clientNamed({ url, clients }: DevFile, name: string): BureauClient {
  const token = own(clients, name)?.token;
  if (!token) throw codedError("CLIENT_NOT_FOUND", `The team has no client called ${name}.`);
  return new BureauClient({ url, token });
}

async function converse(client: BureauClient, messages: string[]): Promise<Played> {
  let last: { sessionId?: string; run?: RunView } = {};
  for (const message of messages)
    last = await client.call("chat.send", { message, sessionId: last.sessionId, wait: WAIT_SECONDS });
  const { run, ...chat } = last;
  return { ...run, chat };
}

async function play(
  dev: DevFile,
  { as, run, input, chat, labels, onBehalfOf, reviews, reviewer }: GoldenCase,
): Promise<Played> {
  const client = clientNamed(dev, as);
  const options = { labels, onBehalfOf, waitSeconds: WAIT_SECONDS };
  let played: Played = await (chat ? converse(client, chat) : client.run(run ?? "", input, options)).catch(
    (error: unknown) => {
      if (!isBureauError(error) || !error.details?.runId) throw error;
      return { runId: String(error.details.runId), status: "failed", refused: true, error: toFailure(error) };
    },
  );
  for (const decision of reviews) {
    const [review] = played.reviews ?? [];
    const absence = `No review was waiting for "${decision.action}". The run is ${played.status}.`;
    if (!review) throw codedError("REVIEW_NOT_FOUND", absence);
    await clientNamed(dev, reviewer).call("reviews.decide", { ...decision, reviewId: review.id });
    played = { chat: played.chat, ...(await client.call("runs.get", { runId: review.runId, wait: WAIT_SECONDS })) };
  }
  return played;
}

async function runCase(
  { dev, outDir }: GoldenSystem,
  log: EventLog,
  golden: GoldenCase,
  number: number,
): Promise<CaseResult> {
  const { name, suite, file, line, dir, expect } = golden;
  const startedAt = performance.now();
  let actual: Omit<Played, "steps"> & { steps?: Record<string, StepEvidence> } = {};
  let problems: string[];
  try {
    const played = await play(dev, golden);
    actual = { ...played, steps: played.runId ? await stepsOnRecord(log, played.runId) : {} };
    problems = mismatches(JSON.parse(JSON.stringify(actual)), expect, dir).map(describeMismatch);
    if (problems.length > 0 && played.error)
      problems.push(`The run ended with ${played.error.code}: ${played.error.message}`);
  } catch (error) {
    problems = [`The case could not be played: ${toFailure(error).message}`];
  }
  const slug = name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^(.{60}).+/u, "$1");
  const evidence = join(outDir, "cases", `${number}-${slug}.json`);
  await writeFile(evidence, JSON.stringify({ name, expect, problems, actual }, null, 2));
  const passed = problems.length === 0;
  const kind = passed ? undefined : kindOfFailure(Object.values(actual.steps ?? {}), actual.error);
  const durationMs = Math.round(performance.now() - startedAt);
  return { name, suite, file, line, passed, kind, problems, durationMs, evidence };
}

/** Plays the cases one at a time and in order, since one may rest on what an earlier one did. */
export async function* runCases(
  target: GoldenSystem,
  cases: GoldenCase[],
  baseline: Record<string, string | undefined>,
): AsyncGenerator<CaseResult> {
  const seed = new Keyring(keysIn(target.dataDir)).gateway();
  const nc = await connectBus({ url: target.dev.natsUrl, seed, name: "golden set" });
  try {
    const { log } = await Deployer.open(nc);
    await mkdir(join(target.outDir, "cases"), { recursive: true });
    const touched = cases.flatMap(({ env }) => Object.keys(env));
    const reset = Object.fromEntries(touched.map((name) => [name, baseline[name]]));
    let current = "";
    for (const [position, golden] of cases.entries()) {
      const wanted = { ...reset, ...environmentOf(golden) };
      if (canonical(wanted) !== current) await target.system.changeEnvironment(wanted);
      current = canonical(wanted);
      yield await runCase(target, log, golden, position + 1);
    }
  } finally {
    await nc.close();
  }
}
