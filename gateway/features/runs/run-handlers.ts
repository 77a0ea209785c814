import { randomUUID } from "node:crypto";
import { z } from "zod";
import { redact } from "../../../audit/chain.js";
import { RunQuery } from "../../../contracts/api/runs.js";
import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import type { StoredEvent } from "../../../contracts/events/commit.js";
import { IdempotencyKey, Rating, RunId, Submission } from "../../../contracts/runtime/submission.js";
import { RunStatus, RunSummary, RunView, SkillResult } from "../../../contracts/runtime/views.js";
import { own } from "../../../contracts/values/json.js";
import { Count } from "../../../contracts/values/query.js";
import { resolveForCaller, splitReference } from "../../../engine/registry.js";
import { type Run, statusOf } from "../../../engine/run/run.js";
import { runView, skillResultOf, type Viewing } from "../../../engine/run/views.js";
import { type Call, demand, operation } from "../../operations/call.js";
import { viewingOf, visibilityOf, visibleRun } from "../../operations/visible-runs.js";
import { indexCaughtUp } from "../../projections/feed.js";
import { successorOf } from "../../runtime/retries.js";
import { submit } from "../../runtime/submissions.js";

const WAIT_MAX_S = 300;
const LIST_LAG_MS = 500;

export const Wait = z.coerce.number().min(0).describe("Seconds to wait for the run to finish, or to need a person");
const OfRun = z.strictObject({ runId: RunId });
const Submitting = Submission.extend({ key: IdempotencyKey.optional(), wait: Wait.default(0) });

export async function viewAfter(call: Call, run: Run, waitSeconds = 0): Promise<RunView> {
  const waitMs = Math.min(waitSeconds, WAIT_MAX_S) * 1000;
  const later = await call.services.store.until(run, (now) => statusOf(now) !== "running", waitMs, call.signal);
  return runView(await viewingOf(call, later));
}

async function start(
  { key = randomUUID(), wait, ...submission }: z.infer<typeof Submitting>,
  call: Call,
): Promise<RunView> {
  const { services, caller } = call;
  const sender = { client: caller.name, key, address: caller.address, traceparent: call.traceparent };
  const admit = (): void => services.admission.check(caller.name, submission.workflow);
  const { run, refusal } = await submit(services, sender, submission, admit);
  if (refusal) throw BureauError.from({ ...refusal, details: { ...refusal.details, runId: run.id } });
  return viewAfter(call, run, wait);
}

async function ownRun(call: Call, runId: string, what: string): Promise<Viewing> {
  const viewing = await visibleRun(call, runId);
  if (viewing.run.start.client !== call.caller.name) demand(call.caller, `${what} another client's run`, "operate");
  return viewing;
}

/** Without payloads, which only an auditor's export holds whole. */
export async function eventsOf(
  { services }: Pick<Call, "services">,
  runId: string,
  afterSeq = 0,
): Promise<{ events: StoredEvent[]; seq: number }> {
  const entries = await services.events.read(runId, afterSeq, { confirmed: true });
  return { events: entries.flatMap((entry) => entry.events.map(redact)), seq: entries.at(-1)?.seq ?? afterSeq };
}

export const runOperations = [
  operation({
    name: "runs.start",
    output: RunView,
    route: "POST /v1/runs",
    summary: "Starts a workflow or a skill",
    input: Submitting,
    run: start,
  }),
  operation({
    name: "skills.invoke",
    output: SkillResult.extend({ status: RunStatus }),
    route: "POST /v1/skills/:name/invoke",
    summary: "Runs one skill, and waits for its result",
    input: Submitting.omit({ workflow: true }).extend({
      name: Submission.shape.workflow,
      version: z.string().max(100).optional(),
      wait: Wait.default(60),
    }),
    async run({ name, version, ...rest }, call) {
      const { manifest } = call.services.control.team;
      const workflow = version ? `${splitReference(name).name}@${version}` : name;
      if (own(manifest.workflows, workflow) || !resolveForCaller(manifest, workflow)) {
        throw codedError("SKILL_NOT_FOUND", `No served skill is called ${JSON.stringify(workflow)}.`);
      }
      const view = await start({ ...rest, workflow }, call);
      return { ...skillResultOf(view), status: view.status };
    },
  }),
  operation({
    name: "runs.list",
    output: z.object({ runs: z.array(RunSummary), next: z.number().optional() }),
    route: "GET /v1/runs",
    summary: "Lists runs, newest first",
    input: RunQuery,
    async run(query, { services, caller }) {
      await indexCaughtUp(services, LIST_LAG_MS);
      return services.index.listRuns(query, visibilityOf(caller));
    },
  }),
  operation({
    name: "runs.get",
    output: RunView,
    route: "GET /v1/runs/:runId",
    summary: "Shows a run, with its steps and what it waits for",
    input: OfRun.extend({ wait: Wait.default(0) }),
    run: async ({ runId, wait }, call) => viewAfter(call, (await visibleRun(call, runId)).run, wait),
  }),
  operation({
    name: "runs.events",
    route: "GET /v1/runs/:runId/events",
    summary: "Gives a run's events without their payloads. With `Accept: text/event-stream` it follows the run",
    input: OfRun.extend({ after: Count.default(0) }),
    async run({ runId, after }, call) {
      await visibleRun(call, runId);
      return { events: (await eventsOf(call, runId)).events.filter(({ n }) => n > after) };
    },
  }),
  operation({
    name: "runs.cancel",
    output: RunView,
    route: "POST /v1/runs/:runId/cancel",
    summary: "Stops a run, undoes the steps that have a compensation, and names the effects that stay",
    input: OfRun.extend({ wait: Wait.default(0) }),
    async run({ runId, wait }, call) {
      await ownRun(call, runId, "cancelling");
      const { run } = await call.services.handler.execute(runId, { type: "cancel", data: { by: call.caller.name } });
      return viewAfter(call, run, wait);
    },
  }),
  operation({
    name: "runs.retry",
    output: RunView,
    route: "POST /v1/runs/:runId/retry",
    summary: "Starts a linked run that reuses what a failed run finished",
    input: OfRun.extend({ wait: Wait.default(0) }),
    async run({ runId, wait }, call) {
      const { run: failed } = await ownRun(call, runId, "retrying");
      if (!failed.retriedAs) call.services.admission.check(call.caller.name, failed.start.workflow);
      const { run } = await call.services.handler.execute(runId, { type: "retry", data: { by: call.caller.name } });
      return viewAfter(call, await successorOf(call.services, run), wait);
    },
  }),
  operation({
    name: "runs.rate",
    route: "POST /v1/runs/:runId/feedback",
    summary: "Rates an answer from 1 to 5, and marks which chunks were relevant",
    input: Rating.extend(OfRun.shape),
    async run({ runId, ...rating }, call) {
      const { caller, services } = call;
      await ownRun(call, runId, "rating");
      services.admission.checkRate(caller.name);
      await services.handler.execute(runId, { type: "rate", data: { by: caller.name }, payload: rating });
      return { runId, ...rating };
    },
  }),
];
