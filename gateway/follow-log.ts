import type { Commit } from "../contracts/events/commit.js";
import type { GatewayFeatures } from "./assemble-features.js";
import type { Runtime } from "./assemble-runtime.js";
import { Feed } from "./projections/feed.js";
import { ReceiptExchange } from "./projections/receipts.js";
import { explain } from "./runtime/explain.js";

/** Has each commit reach the projections and be dispatched, whichever gateway made it. Returns what ends that. */
export function followLog(runtime: Runtime, { onCommit }: GatewayFeatures): () => Promise<void> {
  const { events, outbox, watch, peers, log } = runtime;
  const feed = new Feed({ ...runtime, onCommit });
  const exchange = new ReceiptExchange(events.streams.nc, peers, watch, (receipt) => {
    outbox.noteDone(receipt.seq);
    feed.hear(receipt);
  });
  events.onAppend = (commit: Commit): void => {
    try {
      const receipt = feed.takeOwn(commit);
      void outbox.send(commit).then((isSent) => isSent && exchange.tell(receipt));
    } catch (error) {
      // The commit stands, and is read from the log like one that nobody accounted for.
      explain(log, error);
    }
  };
  return async () => {
    exchange.stop();
    await feed.stop();
  };
}
