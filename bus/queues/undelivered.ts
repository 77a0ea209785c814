import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { whenAvailable } from "../connection/requester.js";
import type { StreamMessage, Streams } from "../connection/streams.js";

const BATCH = 256;

/**
 * A role's tasks that no worker has been given, in its queue and in its lanes. `cursors` notes, by subject, the last
 * that the caller has dealt with, and a later call goes on from there.
 */
export async function* undeliveredTasks(
  bus: Streams,
  role: string,
  cursors: Map<string, number>,
): AsyncGenerator<StreamMessage[]> {
  const { delivered } = await whenAvailable(bus.manager.consumers.info(streams.tasks, role));
  // The queue comes last, since tasks move to it from the lanes meanwhile.
  const starts = { [subjects.lanes(role)]: 0, [subjects.task(role)]: delivered.stream_seq };
  for (const [subject, start] of Object.entries(starts)) {
    for await (const messages of bus.after(streams.tasks, subject, Math.max(start, cursors.get(subject) ?? 0), BATCH)) {
      yield messages;
      const last = messages.at(-1);
      if (last) cursors.set(subject, last.seq);
    }
  }
}
