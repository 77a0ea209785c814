import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply } from "fastify";
import { codedError, type Failure } from "../../../contracts/errors/errors.js";
import { LIMITS } from "../../../contracts/values/limits.js";

const STATUSES: Array<[number, RegExp]> = [
  [400, /^(MALFORMED_JSON|REQUEST_INVALID|PAYLOAD_TOO_DEEP)$/],
  [401, /^UNAUTHENTICATED$/],
  [403, /^PERMISSION_DENIED$/],
  [404, /_NOT_FOUND$/],
  [409, /^(RUN_FINISHED|RUN_NOT_RETRYABLE|REVIEW_CLOSED|CLIENT_EXISTS)$/],
  [410, /^RUN_REMOVED$/],
  [413, /^PAYLOAD_TOO_LARGE$/],
  [429, /^(RATE_LIMITED|QUEUE_FULL|OVERLOADED)$/],
  [500, /^(INTERNAL|RUN_QUARANTINED|FORMAT_UNKNOWN)$/],
];

/** Answers with RFC 9457 problem details. */
export function sendProblem(reply: FastifyReply, { code, message, retryable, details }: Failure): FastifyReply {
  const status = STATUSES.find(([, codes]) => codes.test(code))?.[0] ?? (retryable ? 503 : 422);
  if (status === 429 || status === 503) reply.header("retry-after", String(details?.retryAfter ?? 1));
  if (status === 401) reply.header("www-authenticate", "Bearer");
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, detail: message, code, retryable };
  return reply
    .code(status)
    .type("application/problem+json")
    .send({ ...problem, runId: details?.runId, details });
}

/** The web server's own refusals, with codes like any other. */
export function coded(error: FastifyError): unknown {
  if (error.statusCode === 413) {
    const message = `A message holds at most ${LIMITS.payloadBytes} bytes, and a file ${LIMITS.fileBytes}.`;
    return codedError("PAYLOAD_TOO_LARGE", message);
  }
  return error.statusCode && error.statusCode < 500 ? codedError("REQUEST_INVALID", error.message) : error;
}
