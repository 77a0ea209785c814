import { expect, onTestFinished, test } from "vitest";
import { Puller } from "../../bus/queues/puller.js";
import { startTestBroker } from "../support/broker.js";

test("a puller that stops still handles a message that was on its way", async () => {
  const { nc, stop } = await startTestBroker({ provision: false });
  onTestFinished(stop);
  // A stand-in for the consumer, so that the message leaves just before the stop.
  const pulls = nc.subscribe("$JS.API.CONSUMER.MSG.NEXT.TASKS.clerk", { max: 1 });
  const handled = [];
  const handle = async ({ seq }) => handled.push(seq) && "leave";
  const puller = new Puller({ nc, stream: "TASKS", consumer: "clerk", slots: 4, handle });
  for await (const { reply } of pulls) nc.publish(reply, "task", { reply: "stand-in.ACK.TASKS.clerk.1.7.1.0.0" });
  await puller.drain();
  expect(handled).toEqual([7]);
});
