import { z } from "zod";
import { codedError } from "../errors/errors.js";
import { orElse } from "../values/functions.js";
import { isRecord } from "../values/json.js";
import { Command } from "./commands.js";
import {
  CONTROL_CHAIN,
  type Commit,
  type Envelope,
  isScheduleChain,
  type LinkedEvents,
  StoredEvent,
} from "./commit.js";
import { ControlEvent } from "./control-events.js";
import { PackedCommit, packCommit, unpackCommit } from "./packed-commit.js";
import { RunEvent } from "./run-events.js";
import { ScheduleAnswers, ScheduleCommand, ScheduleEvent } from "./schedule-events.js";
import { isStub, Stub, StubPayload } from "./signed-events.js";

// Every stored event is read through this file, from the log, an export, an archive or a backup.
// A commit keeps its events as stored, since hashes and signatures cover that form. The readers give today's shape.

/** Checks without copying, so fields that a later version has added stay, and payloads keep their identity. */
function checked<T>(schema: z.ZodType<T>, value: unknown, subject: () => string): T {
  if (schema.validate(value)) return value as T;
  // Only the first field of `data` or `payload` is named: a deeper key, like any value, may be private.
  const field = schema.safeParse(value).error?.issues[0]?.path.slice(0, 2).join(".");
  throw codedError("EVENT_MALFORMED", `${subject()} is malformed${field ? `, at ${field}` : ""}.`);
}

/** Format 1: each event whole. For a large commit of any format, `blob` names the file that holds it. */
const CommitBody = z
  .object({ events: z.array(StoredEvent), blob: z.string().optional() })
  .refine(({ events, blob }) => events.length > 0 || blob);
export type CommitBody = z.infer<typeof CommitBody>;

/**
 * `bureau apply` goes ahead of the gateways in an upgrade, so the control chain is in format 1, but for the commit that
 * keeps the gateways of 0.1.0 out: a new log's first, or an older log's `log.upgraded`.
 */
function isPacked({ chain, n }: Envelope, [first]: StoredEvent[]): boolean {
  return chain !== CONTROL_CHAIN || n === 1 || first?.type === "log.upgraded";
}

/** Events with no envelope are written in format 1: a signed one, and those that stand for a large commit. */
export function encodeCommit(body: { events: LinkedEvents; blob?: string }): string {
  const { events } = body;
  const { envelope } = events;
  return JSON.stringify(envelope && isPacked(envelope, events) ? packCommit(events, envelope) : { format: 1, ...body });
}

/** A new format gets a branch here. The branches of older ones stay for good. */
export function decodeCommit(text: string, seq: number, chain: string): CommitBody {
  const body = orElse((): unknown => JSON.parse(text), undefined);
  const subject = (): string => `The commit at ${seq}`;
  if (!isRecord(body) || body.format === 1) return checked(CommitBody, body, subject);
  if (body.format !== 2)
    throw codedError("FORMAT_UNKNOWN", `Event ${seq} has format ${body.format}. Upgrade Bureau to read it.`);
  const events = unpackCommit(checked(PackedCommit, body, subject), chain);
  if (events) return { events };
  throw codedError("EVENT_MALFORMED", `${subject()} is malformed, at same.`);
}

/** By the type of an event or a command: the fields of `data` that 0.1.0 did not write, and what their lack meant. */
const ADDED_FIELDS = new Map<string, object>([
  ["run.restored", { cause: "restore", until: 0 }],
  ["restore", { cause: "restore", until: 0 }],
  ["call", { undoesItself: false }],
  ["review", { checksFit: false }],
]);

function upgraded(type: string, data: unknown): unknown {
  const added = ADDED_FIELDS.get(type);
  return added && isRecord(data) ? { ...added, ...data } : data;
}

/** An event with its position in its chain, and its time. */
export type Recorded<Event> = Event & Pick<StoredEvent, "n" | "at">;

type Readable = Pick<Commit, "events" | "isOwn">;

function eventsOf<Event>(schema: z.ZodType<Event>, { events, isOwn }: Readable): Recorded<Event>[] {
  return events.map(({ chain, n, at, type, data, sealed }) => {
    const event = { type, data: upgraded(type, data), payload: sealed?.payload, n, at };
    return (isOwn ? event : checked(schema, event, () => `Event ${n} of ${chain}`)) as Recorded<Event>;
  });
}

export function runEventsOf(commit: Readable): Recorded<RunEvent>[] {
  return eventsOf(RunEvent, commit);
}

const CONTROL_TYPES = new Set<string>(ControlEvent.options.flatMap(({ shape }) => [...shape.type.values]));

/** Passes over the types that only a later version knows, so that both can run side by side during an upgrade. */
export function controlEventsOf({ events, isOwn }: Readable): Recorded<ControlEvent>[] {
  return eventsOf(ControlEvent, { events: events.filter(({ type }) => CONTROL_TYPES.has(type)), isOwn });
}

/** None for a commit of any other chain. */
export function scheduleEventsOf(commit: Readable & Pick<Commit, "chain">): Recorded<ScheduleEvent>[] {
  return isScheduleChain(commit.chain) ? eventsOf(ScheduleEvent, commit) : [];
}

/** The command that led to a commit of a run. Nothing for a redacted one. */
export function commandOf({ events }: Readable): Command | undefined {
  const [first] = events;
  if (!first?.sealed?.basis) return undefined;
  const { type, data, payload, payloadAt } = first.sealed.basis.cause;
  const carried = payloadAt === undefined ? payload : events[payloadAt]?.sealed?.payload;
  const command = { type, data: upgraded(type, data), payload: carried };
  return checked(Command, command, () => `The command of event ${first.n} of ${first.chain}`);
}

/** What led to a commit of a schedule, and the hash of the team in force. Nothing for a redacted one. */
export function scheduleBasisOf({
  events: [first],
}: Readable): { command: ScheduleCommand; answers: ScheduleAnswers; team: string } | undefined {
  if (!first?.sealed?.basis) return undefined;
  const { cause, facts, policy } = first.sealed.basis;
  const subject = (): string => `The basis of event ${first.n} of ${first.chain}`;
  return {
    command: checked(ScheduleCommand, cause, subject),
    answers: checked(ScheduleAnswers, facts, subject),
    team: policy,
  };
}

/** The stub that stands for a removed run, if the commit is one. */
export function stubIn(commit: Readable | undefined): Stub | undefined {
  const event = commit?.events[0];
  return event && isStub(event) ? checked(Stub, event.data, () => `The stub of ${event.chain}`) : undefined;
}

export function stubPayloadIn({ events: [event] }: Readable): StubPayload | undefined {
  return checked(StubPayload.optional(), event?.sealed?.payload, () => `The stub of ${event?.chain}`);
}
