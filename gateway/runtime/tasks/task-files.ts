import type { Blobs } from "../../../bus/blobs/blobs.js";
import { codedError } from "../../../contracts/errors/errors.js";
import { blobsIn } from "../../../contracts/values/json.js";
import { MESSAGE_BYTES_MAX } from "../../../contracts/values/limits.js";
import type { BlobRef } from "../../../contracts/values/primitives.js";
import { taskOf } from "../../../engine/run/effects.js";
import { stepOf, taskToken } from "../../../engine/run/run.js";
import { answerOf } from "../../../engine/run/values.js";
import type { HeldTask } from "./held-task.js";

/** All attempts of a step share the files that they wrote. */
function taskAsOwner({ run, step }: HeldTask): string {
  return `task-${run.id}-${taskToken(run, step.id, 0)}`;
}

/** A worker reaches the files in its task's input and call results, as its scope sees them, and those that it wrote. */
export async function checkTaskFiles(blobs: Blobs, task: HeldTask, names: Iterable<string>): Promise<void> {
  const { run, step, definition } = task;
  const lens = { run, definition, readable: step.dispatch?.terms.scope.data.read ?? [] };
  const given = blobsIn(taskOf(run, definition, step.id)?.input);
  // From the newest, since a skill that makes thousands of calls mostly passes on what it was just told.
  const isAnswered = (name: string): boolean =>
    step.children.findLast((id) => {
      const child = stepOf(run, id);
      return child.origin === "call" && blobsIn(answerOf(lens, child).output).has(name);
    }) !== undefined;
  for (const name of names) {
    if (given.has(name) || (await blobs.isOwnedBy(name, taskAsOwner(task))) || isAnswered(name)) continue;
    throw codedError("FILE_NOT_FOUND", "The task names a file that it was not given and did not write.");
  }
}

/** One message's worth of it. */
export async function readTaskFile(
  blobs: Blobs,
  task: HeldTask,
  name: string,
  offset: number,
): Promise<{ data: string; bytes: number }> {
  await checkTaskFiles(blobs, task, [name]);
  const bytes = await blobs.get(name);
  const piece = bytes.subarray(offset, offset + MESSAGE_BYTES_MAX);
  return { data: Buffer.from(piece).toString("base64"), bytes: bytes.length };
}

export function writeTaskFile(blobs: Blobs, task: HeldTask, bytes: Uint8Array): Promise<BlobRef> {
  return blobs.put(bytes, taskAsOwner(task));
}
