import type { Subscription } from "@nats-io/transport-node";
import { type Incoming, serve } from "../../../bus/connection/serve.js";
import { codedError, parseOrRefuse } from "../../../contracts/errors/errors.js";
import type { Command, Holder } from "../../../contracts/events/commands.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import {
  type CallReply,
  type ClaimReply,
  Presence,
  type RoleBriefing,
  TaskRequest,
} from "../../../contracts/runtime/work.js";
import { blobsIn, isRecord } from "../../../contracts/values/json.js";
import { natsNameOf } from "../../../engine/control.js";
import { screen } from "../../../engine/decide/screen.js";
import type { Facts } from "../../../engine/facts.js";
import { roleOf } from "../../../engine/registry.js";
import { taskOf } from "../../../engine/run/effects.js";
import { lineage, type Run, stepOf } from "../../../engine/run/run.js";
import type { Services } from "../../services.js";
import type { Acted } from "../run-handler.js";
import { callablesOf } from "./callables.js";
import { checkFiles, holdingOf, stepHeld } from "./held-task.js";
import { readsCatalog, serveStorage } from "./task-files.js";

type Request<Op extends TaskRequest["op"]> = Extract<TaskRequest, { op: Op }>;

/** Well inside a worker's patience, since a request to a gateway that dies is never answered. */
const CALL_WAIT_MS = 1500;

function holderOf({ step, attempt, nonce }: TaskRequest): Holder {
  return { step, attempt, nonce };
}

function act(
  { handler }: Services,
  role: string,
  request: TaskRequest,
  command: (run: Run, facts: Facts) => Command,
): Promise<Acted> {
  return handler.act(request.runId, {
    command(run, facts) {
      stepHeld(run, role, request);
      return command(run as Run, facts);
    },
  });
}

async function checkFilesIn(services: Services, role: string, request: TaskRequest, value: unknown): Promise<void> {
  const names = blobsIn(value);
  // The catalog's roles pass on the files that it names.
  if (names.size > 0 && !readsCatalog(role))
    await checkFiles(services, await holdingOf(services, role, request), names);
}

async function claim(services: Services, role: string, request: Request<"claim">): Promise<ClaimReply> {
  const { runId, step, taskSeq, delivery, progress, withInput } = request;
  const data = { ...holderOf(request), taskSeq, delivery };
  const { run, reply, definition } = await act(services, role, request, () => ({ type: "claim", data }));
  if (reply?.instruction !== "proceed")
    return { instruction: reply?.instruction ?? "drop", lapsed: stepOf(run, step).overruled?.includes(request.nonce) };
  // The text of a draft stays hidden until its check has passed.
  const isDraft = progress?.offset !== undefined && lineage(run, stepOf(run, step)).some((link) => link.unreleased);
  const client = services.control.state.clients.get(run.start.client);
  if (progress && client && !isDraft)
    services.streams.nc.publish(subjects.progress(natsNameOf(client)), JSON.stringify({ runId, step, ...progress }));
  return { instruction: "proceed", input: withInput ? taskOf(run, definition, step)?.input : undefined };
}

async function call(services: Services, role: string, request: Request<"call">): Promise<CallReply | undefined> {
  const { target, occurrence, wait, input, step } = request;
  await checkFilesIn(services, role, request, input);
  const command: Command = {
    type: "call",
    data: { ...holderOf(request), target, occurrence, wait, undoesItself: true },
    payload: { input },
  };
  const giveUpAt = Date.now() + CALL_WAIT_MS;
  for (;;) {
    const { run, reply } = await act(services, role, request, () => command);
    if (reply?.instruction !== "proceed" || reply.result) return reply;
    // A child that ends changes its parent.
    const hasNews = (later: Run): boolean => later.steps.get(step) !== run.steps.get(step);
    const later = await services.store.until(run, hasNews, giveUpAt - Date.now(), services.closing);
    if (!hasNews(later) || Date.now() >= giveUpAt) return reply;
  }
}

function greet({ control, workforce }: Services, { sender, body }: Incoming): RoleBriefing {
  const presence = parseOrRefuse(Presence, body, "REQUEST_INVALID", "The presence");
  const { manifest } = control.team;
  const role = roleOf(manifest, sender);
  if (!role) throw codedError("ROLE_NOT_FOUND", `The team in force has no role ${sender}.`, { retryable: true });
  workforce.report({ ...presence, role: sender });
  return { role, ackWaitMs: manifest.settings.broker.ackWait, pins: manifest.pins };
}

async function answer(services: Services, request: TaskRequest, incoming: Incoming): Promise<unknown> {
  const role = incoming.sender;
  switch (request.op) {
    case "claim":
      return claim(services, role, request);
    case "call":
      return call(services, role, request);
    case "callables":
      return callablesOf(await holdingOf(services, role, request));
    case "result": {
      const { result } = request;
      await checkFilesIn(services, role, request, result);
      return (await act(services, role, request, (run, facts) => screen(run, holderOf(request), result, facts))).reply;
    }
    case "defer": {
      const data = { step: request.step, attempt: request.attempt, reason: "version_missing" } as const;
      return (await act(services, role, request, () => ({ type: "defer", data }))).reply;
    }
    default:
      return serveStorage(services, request, incoming);
  }
}

/** Everything that a worker may ask, on `bureau.work.<role>`. */
export function serveWorkers(services: Services): Promise<Subscription> {
  return serve({
    nc: services.streams.nc,
    subject: subjects.work("*"),
    explain: services.explain,
    async handle(incoming) {
      if (isRecord(incoming.body) && incoming.body.op === "presence") return greet(services, incoming);
      return answer(services, parseOrRefuse(TaskRequest, incoming.body, "REQUEST_INVALID", "The request"), incoming);
    },
  });
}
