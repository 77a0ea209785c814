import type { Rating, ReviewDecision } from "../contracts/runtime/submission.js";
import type { BlobRef } from "../contracts/values/primitives.js";
import { BureauClient, type ClientOptions } from "./client.js";
import type { Run } from "./types.js";

export { BureauError } from "../contracts/errors/errors.js";

export type { Run };

/** A refusal throws a `BureauError`. A run that fails is returned as it is. */
export interface Client<Team> extends Pick<BureauClient<Team>, "run" | "signal" | "chat" | "call"> {
  get(runId: string, options?: { waitSeconds?: number }): Promise<Run>;
  cancel(runId: string): Promise<Run>;
  retry(runId: string): Promise<Run>;
  review(reviewId: string, decision: ReviewDecision): Promise<Run>;
  rate(runId: string, rating: Rating): Promise<unknown>;
  upload(bytes: Uint8Array): Promise<BlobRef>;
}

/** For types, give it the `Team` that `bureau types` writes, or `typeof team` from a type import of the config. */
export function createClient<Team = never>(options: ClientOptions): Client<Team> {
  const client = new BureauClient<Team>(options);
  return {
    run: (target, input, more) => client.run(target, input, more),
    signal: (to, name, ...rest) => client.signal(to, name, ...rest),
    get: (runId, { waitSeconds } = {}) => client.call("runs.get", { runId, wait: waitSeconds }),
    cancel: (runId) => client.call("runs.cancel", { runId }),
    retry: (runId) => client.call("runs.retry", { runId }),
    review: (reviewId, decision) => client.call("reviews.decide", { ...decision, reviewId }),
    rate: (runId, rating) => client.call("runs.rate", { ...rating, runId }),
    chat: (message, more) => client.chat(message, more),
    upload: (bytes) => client.call("files.put", bytes),
    call: (name, input) => client.call(name, input),
  };
}
