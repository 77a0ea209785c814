import { z } from "zod";
import { Bytes, COMMON_ERRORS } from "../../../contracts/api/declaration.js";
import type { Operation } from "../../../contracts/api/operations.js";
import { Failure } from "../../../contracts/errors/failure.js";
import { OUTCOME_QUEUE_GROUP, subjects } from "../../../contracts/runtime/subjects.js";
import { RunId, Submission } from "../../../contracts/runtime/submission.js";
import { Outcome } from "../../../contracts/runtime/views.js";
import { Parts, Presence, Progress, Task, TaskRequest } from "../../../contracts/runtime/work.js";
import type { Callable } from "../../../contracts/team/skill.js";
import type { JsonSchema } from "../../../contracts/values/primitives.js";
import { Components, describeErrors, jsonSchemaOf } from "./schemas.js";

const Reply = z.union([
  z.object({ ok: z.literal(true), value: z.unknown() }),
  z.object({ ok: z.literal(true), parts: Parts }),
  z.object({ ok: z.literal(false), error: Failure }),
]);

const SubmissionHeaders = z.object({ "Idempotency-Key": z.string().optional(), traceparent: z.string().optional() });

interface Channel {
  name: string;
  subject(identity: string): string;
  of: "client" | "role";
  /** From Bureau's side. */
  action: "send" | "receive";
  summary: string;
  messages: Record<string, JsonSchema>;
  more?: object;
}

function channelsOf(operations: Operation[], submissions: JsonSchema): Channel[] {
  const taken = (schema: z.ZodType): JsonSchema => jsonSchemaOf(schema, "input", "draft-7");
  const given = (schema: z.ZodType): JsonSchema => jsonSchemaOf(schema, "output", "draft-7");
  const reply = { reply: { channel: { $ref: "#/channels/inbox" } } };
  const requests = operations.map(({ name, summary, input, takesFile, errors = [] }) => [
    name,
    {
      ...taken(input.safeExtend({ op: z.literal(name), ...(takesFile && { parts: Parts }) })),
      description: `${summary}\n\n${describeErrors([...errors, ...COMMON_ERRORS])}`,
    },
  ]);
  return [
    {
      name: "submit",
      subject: subjects.submit,
      of: "client",
      action: "receive",
      summary: "A JetStream publish, whose ack means accepted",
      messages: { submission: { ...taken(Submission), ...submissions } },
    },
    {
      name: "done",
      subject: subjects.done,
      of: "client",
      action: "send",
      summary: "Ack each with an empty reply",
      messages: { outcome: given(Outcome) },
      more: { bindings: { nats: { queue: OUTCOME_QUEUE_GROUP } } },
    },
    {
      name: "progress",
      subject: subjects.progress,
      of: "client",
      action: "send",
      summary: "Not stored",
      messages: { progress: given(Progress.extend({ runId: RunId, step: z.string() })) },
    },
    {
      name: "api",
      subject: subjects.api,
      of: "client",
      action: "receive",
      summary: "The operations that HTTP has",
      messages: Object.fromEntries(requests),
      more: reply,
    },
    {
      name: "task",
      subject: subjects.task,
      of: "role",
      action: "send",
      summary: "Pulled from the role's consumer on TASKS",
      messages: { task: given(Task) },
    },
    {
      name: "work",
      subject: subjects.work,
      of: "role",
      action: "receive",
      summary: "A worker's requests",
      messages: { request: taken(TaskRequest), presence: taken(Presence) },
      more: reply,
    },
  ];
}

export function asyncApiOf(operations: Operation[], callables: Callable[]): object {
  const components = new Components();
  const channels = channelsOf(operations, components.submissionsOf(callables));
  const headers = components.add("submit.headers", jsonSchemaOf(SubmissionHeaders, "input", "draft-7"));
  const described = channels.map(({ name, subject, of, messages }) => {
    const payloads = Object.entries(messages).map(([id, schema]) => [
      id,
      { payload: components.add(`${name}.${id}`, schema), ...(name === "submit" && { headers }) },
    ]);
    const parameters = { [of]: { description: "The name that the sender's key belongs to" } };
    return [name, { address: subject(`{${of}}`), parameters, messages: Object.fromEntries(payloads) }];
  });
  const results = operations.map(({ name, output }): [string, z.ZodType] => [
    `${name}.reply`,
    z.object({ ok: z.literal(true), value: output === Bytes ? z.object({ data: z.base64() }) : output }),
  ]);
  const replies = Object.entries({ reply: Reply, ...Object.fromEntries(results) }).map(([id, schema]) => [
    id,
    { payload: components.add(id, jsonSchemaOf(schema, "output", "draft-7")) },
  ]);
  const inbox = { address: null, messages: Object.fromEntries(replies) };
  const acts = channels.map(({ name, action, summary, more }) => [
    name,
    { action, summary, channel: { $ref: `#/channels/${name}` }, ...more },
  ]);
  return {
    asyncapi: "3.0.0",
    info: { title: "Bureau", version: "1" },
    defaultContentType: "application/json",
    channels: { ...Object.fromEntries(described), inbox },
    operations: Object.fromEntries(acts),
    components: { schemas: components.schemas },
  };
}
