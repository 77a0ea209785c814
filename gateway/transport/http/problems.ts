import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply } from "fastify";
import { httpStatusOf } from "../../../contracts/errors/catalogue.js";
import { codedError, type Failure } from "../../../contracts/errors/errors.js";
import { LIMITS } from "../../../contracts/values/limits.js";

/** Answers with RFC 9457 problem details. */
export function sendProblem(reply: FastifyReply, { code, message, retryable, details }: Failure): FastifyReply {
  const status = httpStatusOf({ code, retryable });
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
