import { BureauError, codedError } from "../../contracts/errors/errors.js";
import type { CallReply, Task } from "../../contracts/runtime/work.js";
import type { SkillContract } from "../../contracts/skills/contract.js";
import type { AgentContext, KnowledgeHandle, SkillLog } from "../../contracts/team/skill.js";
import { hashOf } from "../../contracts/values/json.js";
import { requireJson } from "../../contracts/values/json-values.js";
import type { BlobRef, Confidence } from "../../contracts/values/primitives.js";
import type { Countdown } from "./countdown.js";
import type { Lease } from "./lease.js";
import type { TaskClient } from "./task-client.js";

/** What a skill says of its answer, beside the output. */
export interface Remarks {
  confidence?: Confidence;
  chunksRead?: string[];
}

interface Attempt {
  task: Task;
  gateway: TaskClient;
  lease: Lease;
  countdown: Countdown;
  remarks: Remarks;
  log: SkillLog;
  deps: unknown;
}

type CallSkill = (skill: string | SkillContract, input: unknown, wait: boolean) => Promise<unknown>;

/** A skill that awaits several of these in turn never looks at the rest once one has failed. */
function mayBeDropped<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

function callerFor({ gateway, lease, countdown }: Attempt): CallSkill {
  const made = new Map<string, number>();
  return (skill, input, wait) =>
    mayBeDropped(
      countdown.pausedFor(async () => {
        const target = typeof skill === "string" ? skill : `${skill.name}@^${skill.version}`;
        requireJson(input, "INPUT_INVALID", `The input of ${target}`);
        const sameness = hashOf(target.split("@")[0], input ?? {});
        const occurrence = made.get(sameness) ?? 0;
        made.set(sameness, occurrence + 1);
        await lease.claim();
        for (;;) {
          const { instruction, result } = await gateway.ask<CallReply>(
            { op: "call", target, input, occurrence, wait },
            lease.signal,
          );
          lease.obey({ instruction });
          if (instruction !== "proceed") throw lease.signal.reason ?? codedError("TASK_ENDED", "The task is over.");
          if (result?.success) return result.output;
          if (result) throw BureauError.from(result.error);
        }
      }),
    );
}

async function readBlob({ gateway, lease }: Attempt, { $blob: blob }: BlobRef): Promise<Uint8Array> {
  const pieces: Buffer[] = [];
  for (let offset = 0, total = 1; offset < total; ) {
    const { data, bytes } = await gateway.ask<{ data: string; bytes: number }>(
      { op: "blob.read", blob, offset },
      lease.signal,
    );
    const piece = Buffer.from(data, "base64");
    pieces.push(piece);
    offset += piece.length;
    total = bytes;
  }
  return Buffer.concat(pieces);
}

/** Each is a checked call, so the gateway narrows it to the paths that the whole chain may read. */
function knowledgeHandle(call: CallSkill): KnowledgeHandle {
  return {
    search: (query, options) => call("knowledge.search@1", { ...options, query }, true),
    get: (request) => call("knowledge.get@1", request, true),
    list: (filter) => call("knowledge.list@1", filter ?? {}, true),
  } as KnowledgeHandle;
}

const LEASE = Symbol("lease");
type Leased = { [LEASE]: Lease };

/**
 * A signal is costly to make and most skills never read theirs, while a `once` skill's lease is checked at each read.
 * All contexts share this accessor, since one of its own would make each slow to build.
 */
const SIGNAL = {
  enumerable: true,
  configurable: true,
  get(this: Leased): AbortSignal {
    return this[LEASE].signal;
  },
  set(this: Leased, value: AbortSignal): void {
    Object.defineProperty(this, "signal", { value, writable: true });
  },
};

export function contextOf(attempt: Attempt): AgentContext {
  const { task, gateway, lease, remarks, log, deps } = attempt;
  const { runId, step, role, idempotencyKey, client, scope, limits, today } = task;
  const call = callerFor(attempt);
  const ctx: Omit<AgentContext, "signal"> & Leased = {
    [LEASE]: lease,
    runId,
    step,
    role,
    idempotencyKey,
    client,
    scope,
    limits,
    today,
    log,
    deps,
    attempt: task.try,
    knowledge: knowledgeHandle(call),
    call: (skill: string | SkillContract, input: unknown) => call(skill, input, true) as Promise<never>,
    notify: (skill, input) => mayBeDropped(call(skill, input, false).then(() => {})),
    progress(message, fraction) {
      const share = Number.isFinite(fraction) ? Math.min(Math.max(fraction ?? 0, 0), 1) : undefined;
      lease.report({ message: String(message).slice(0, 2000), fraction: share });
    },
    streamText(soFar) {
      const offset = Math.max(0, soFar.length - 2000);
      lease.report({ message: soFar.slice(offset), offset });
    },
    callables: () => attempt.countdown.pausedFor(() => gateway.ask({ op: "callables" }, lease.signal)),
    setConfidence(value, breakdown) {
      remarks.confidence = { value, breakdown };
    },
    noteChunksRead(chunkIds) {
      remarks.chunksRead = [...new Set([...(remarks.chunksRead ?? []), ...chunkIds])];
    },
    readBlob: (ref) => mayBeDropped(readBlob(attempt, ref)),
    writeBlob: (bytes) => mayBeDropped(gateway.writeBlob(bytes, lease.signal)),
  };
  return Object.defineProperty(ctx, "signal", SIGNAL) as AgentContext & Leased;
}
