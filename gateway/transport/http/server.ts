import { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";
import { collectDefaultMetrics } from "prom-client";
import { codedError, failure } from "../../../contracts/errors/errors.js";
import { RunId } from "../../../contracts/runtime/submission.js";
import type { Callable } from "../../../contracts/team/skill.js";
import { isRecord, parseMessage, sha256 } from "../../../contracts/values/json.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { gaugesOf } from "../../features/metrics/gauges.js";
import { readinessOf } from "../../health/readiness.js";
import { type Call, type Caller, callerOf, demand, type Operation, perform } from "../../operations/call.js";
import { OPERATIONS } from "../../operations/operations.js";
import { visibleRun } from "../../operations/visible-runs.js";
import { callablesOfRole } from "../../runtime/tasks/callables.js";
import type { Services } from "../../services.js";
import { asyncApiOf } from "../descriptions/asyncapi.js";
import { openApiOf } from "../descriptions/openapi.js";
import { serveConsole } from "./console.js";
import { streamRun } from "./event-stream.js";
import { coded, sendProblem } from "./problems.js";

async function authenticate(services: Services, { headers, ip }: FastifyRequest): Promise<Caller> {
  const token = /^Bearer +(\S+)/i.exec(headers.authorization ?? "")?.[1];
  if (!token) throw codedError("UNAUTHENTICATED", "Send a client's token as `Authorization: Bearer TOKEN`.");
  await services.control.confirm();
  return callerOf(services, services.control.clientWithToken(sha256(token)), ip.replace(/^::ffff:(?=\d+\.)/, ""));
}

function inputOf({ takesFile, input }: Operation, { query, params, body, headers }: FastifyRequest): object {
  const fields = !takesFile && body instanceof Buffer && body.length > 0 ? parseMessage(body) : {};
  if (!isRecord(fields)) throw codedError("REQUEST_INVALID", "The body must be a JSON object.");
  const header = "key" in input.shape ? headers["idempotency-key"] : undefined;
  // Node reads a header as Latin-1, and a key must name the same run here as over NATS.
  const key = header ? { key: Buffer.from(String(header), "latin1").toString() } : {};
  return { ...(query as object), ...fields, ...key, ...(params as object) };
}

/** Each use authenticates the caller anew. */
function callMaker(services: Services, request: FastifyRequest, reply: FastifyReply): () => Promise<Call> {
  const gone = new AbortController();
  const abort = (): void => gone.abort(null);
  // Either may have happened while the request was authenticated and read, and neither is announced twice.
  if (services.closing.aborted || reply.raw.destroyed) abort();
  else services.closing.addEventListener("abort", abort);
  reply.raw.once("close", () => {
    services.closing.removeEventListener("abort", abort);
    abort();
  });
  const upload = async (): Promise<Uint8Array> => (request.body as Buffer | undefined) ?? new Uint8Array();
  return async (): Promise<Call> => ({
    caller: await authenticate(services, request),
    services,
    signal: gone.signal,
    traceparent: request.headers.traceparent?.toString(),
    upload,
  });
}

async function respond(
  operation: Operation,
  request: FastifyRequest,
  reply: FastifyReply,
  services: Services,
): Promise<unknown> {
  const callOf = callMaker(services, request, reply);
  const input: { runId?: string; after?: string } = inputOf(operation, request);
  const wantsStream = operation.name === "runs.events" && request.headers.accept?.includes("text/event-stream");
  if (wantsStream && RunId.safeParse(input.runId).success) {
    const { run } = await visibleRun(await callOf(), input.runId ?? "");
    return streamRun(reply.hijack().raw, callOf, run, Number(request.headers["last-event-id"] ?? input.after) || 0);
  }
  const result = await perform(operation, input, await callOf());
  if (result instanceof Uint8Array) return reply.type("application/octet-stream").send(result);
  const isUnderWay = "status" in result && (result.status === "running" || result.status === "needs_human_review");
  return reply.code(isUnderWay && request.method === "POST" && "key" in operation.input.shape ? 202 : 200).send(result);
}

/** `trustedProxies` are the addresses whose `X-Forwarded-For` is believed. */
export function createHttpServer(services: Services, trustedProxies: string[]): FastifyInstance {
  const refuse = (error: FastifyError, _request: FastifyRequest, reply: FastifyReply): void =>
    void sendProblem(reply, services.explain(coded(error)));
  const app = fastify({
    bodyLimit: LIMITS.payloadBytes,
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    routerOptions: { maxParamLength: 256, ignoreTrailingSlash: true },
    frameworkErrors: refuse,
    return503OnClosing: false,
  });
  // A body is JSON or a file by its route, whatever type it was sent as: `curl -d` calls everything a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.setErrorHandler(refuse);
  app.setNotFoundHandler((_request, reply) =>
    sendProblem(reply, failure("ROUTE_NOT_FOUND", "There is no such route. /openapi.json lists them.")),
  );
  app.addHook("onSend", async (_request, reply) => {
    reply.header("x-content-type-options", "nosniff");
    if (services.closing.aborted) reply.header("connection", "close");
  });

  // Before the body is read, so that a stranger cannot make the gateway hold one.
  const onRequest = async (request: FastifyRequest): Promise<void> => void (await authenticate(services, request));
  const callablesFor = async (request: FastifyRequest): Promise<Callable[]> =>
    callablesOfRole(services.control.team.manifest, (await authenticate(services, request)).role);
  serveConsole(app);
  app.get("/health", async () => ({ ok: true }));
  app.get("/ready", (_request, reply) => {
    const readiness = readinessOf(services);
    return reply.code(readiness.ready ? 200 : 503).send(readiness);
  });
  app.get("/openapi.json", async (request) => openApiOf(OPERATIONS, await callablesFor(request)));
  app.get("/asyncapi.json", async (request) => asyncApiOf(OPERATIONS, await callablesFor(request)));
  app.all("/mcp", { onRequest }, async (request, reply) => {
    const { serveMcp } = await import("../mcp/serve-mcp.js");
    return serveMcp(request, reply, await callMaker(services, request, reply)());
  });
  collectDefaultMetrics({ register: services.counters.registry });
  app.get("/metrics", async (request, reply) => {
    demand(await authenticate(services, request), "reading metrics", "monitor", "operate", "audit");
    const { registry } = services.counters;
    return reply.type(registry.contentType).send(`${await gaugesOf(services)}\n${await registry.metrics()}`);
  });
  for (const operation of OPERATIONS) {
    const [method = "", url = ""] = operation.route.split(" ");
    const bodyLimit = operation.takesFile ? LIMITS.fileBytes : LIMITS.payloadBytes;
    app.route({
      method,
      url,
      bodyLimit,
      onRequest,
      handler: (request, reply) => respond(operation, request, reply, services),
    });
  }
  return app;
}
