import { createInbox, type NatsConnection } from "@nats-io/transport-node";
import { listenFor } from "./listen.js";

const ROLL_CALL_MS = 1000;

/** Asks every listener. Each answers twice: at once with nothing, to be counted, and then with its report. */
export async function askAll<Report>(
  nc: NatsConnection,
  subject: string,
  request: object,
  waitMs: number,
): Promise<{ listeners: number; reports: Report[] }> {
  const reports: Report[] = [];
  let listeners = 0;
  let isRollCalled = false;
  const replies = nc.subscribe(createInbox());
  const endIfDone = (): void => void (isRollCalled && reports.length === listeners && replies.unsubscribe());
  const timer = setTimeout(() => replies.unsubscribe(), waitMs);
  void listenFor(ROLL_CALL_MS).then(() => {
    isRollCalled = true;
    endIfDone();
  });
  nc.publish(subject, JSON.stringify(request), { reply: replies.getSubject() });
  for await (const reply of replies) {
    // The broker's own word that nobody listens.
    if (reply.headers?.code) break;
    if (reply.data.length === 0) listeners++;
    else reports.push(reply.json());
    endIfDone();
  }
  clearTimeout(timer);
  return { listeners, reports };
}
