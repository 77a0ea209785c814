import { setTimeout as sleep, setImmediate as socketsRead } from "node:timers/promises";
import { createInbox, type Msg, type NatsConnection } from "@nats-io/transport-node";

const TURNS = 4;

/**
 * Waits for answers. With a blocked event loop, timers fire again and again before any socket is read, so one timer
 * would take our own deafness for the other side's silence. However long a block lasts, it uses up one turn.
 */
export async function listenFor(ms: number): Promise<void> {
  for (let turn = 0; turn < TURNS; turn++) {
    await sleep(ms / TURNS, undefined, { ref: false });
    await socketsRead();
  }
}

/** Every reply that comes within `waitMs`. The broker's own word that nobody listens is one, with a status code. */
export async function gatherReplies(nc: NatsConnection, subject: string, body: string, waitMs: number): Promise<Msg[]> {
  const replies: Msg[] = [];
  const inbox = nc.subscribe(createInbox(), { callback: (error, reply) => void (error || replies.push(reply)) });
  nc.publish(subject, body, { reply: inbox.getSubject() });
  await listenFor(waitMs);
  inbox.unsubscribe();
  return replies;
}
