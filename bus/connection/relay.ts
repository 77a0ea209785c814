import { createInbox, type NatsConnection } from "@nats-io/transport-node";
import { subjects } from "../../contracts/runtime/subjects.js";

/**
 * Passes auditors' reads of the log on to JetStream, and its answers back. A key that `admits` refuses gets no answer.
 * Give it a connection of its own, since the broker drops one that a large batch leaves behind.
 */
export function relayReads(nc: NatsConnection, admits: (natsName: string) => Promise<boolean>): void {
  // The asker's reply subject travels inside ours, so a batch of any length needs no state here.
  const inbox = createInbox();
  nc.subscribe(`${inbox}.>`, {
    callback(error, { subject, data, headers }) {
      if (!error) nc.publish(subject.slice(inbox.length + 1), data, { headers });
    },
  });
  nc.subscribe(subjects.read("*", ">"), {
    queue: "gateway",
    callback(error, { subject, data, reply }) {
      if (error || !reply) return;
      const [, , natsName = "", ...call] = subject.split(".");
      admits(natsName)
        .then((isAdmitted) => isAdmitted && nc.publish(call.join("."), data, { reply: `${inbox}.${reply}` }))
        .catch(() => {});
    },
  });
}
