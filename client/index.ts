import type { ChatReply } from "../contracts/api/chat.js";
import type { Rating, ReviewDecision } from "../contracts/runtime/submission.js";
import type { RunView } from "../contracts/runtime/views.js";
import type { BlobRef } from "../contracts/values/primitives.js";
import { BureauClient, type ChatOptions, type ClientOptions, type RunOptions } from "./client.js";
import type { Contract } from "./types.js";

export { BureauError } from "../contracts/errors/errors.js";

export type Run<Output = unknown> = Omit<RunView, "output"> & { output?: Output };

/** A refusal throws a `BureauError`. A run that fails is returned as it is. */
export interface Client<Team> {
  /** Waits until the run finishes or needs a person, and outlasts a gateway's restart. */
  run<Target extends string>(
    target: Target,
    input: Contract<Team, Target>["input"],
    options?: RunOptions,
  ): Promise<Run<Contract<Team, Target>["output"]>>;
  get(runId: string, options?: { waitSeconds?: number }): Promise<Run>;
  cancel(runId: string): Promise<Run>;
  retry(runId: string): Promise<Run>;
  review(reviewId: string, decision: ReviewDecision): Promise<Run>;
  rate(runId: string, rating: Rating): Promise<unknown>;
  chat(message: string, options?: ChatOptions): Promise<ChatReply>;
  upload(bytes: Uint8Array): Promise<BlobRef>;
}

/** Give it `typeof team`, from `import type team from "./bureau.config.js"`, for typed inputs and outputs. */
export function createClient<Team = never>(options: ClientOptions): Client<Team> {
  const client = new BureauClient(options);
  const pathOf = (runId: string, action = ""): string => `/v1/runs/${encodeURIComponent(runId)}${action}`;
  return {
    run: (target, input, more) => client.run(target, input, more) as Promise<never>,
    get: (runId, { waitSeconds } = {}) => client.get(pathOf(runId), { wait: waitSeconds }),
    cancel: (runId) => client.post(pathOf(runId, "/cancel"), {}, true),
    retry: (runId) => client.post(pathOf(runId, "/retry"), {}, true),
    review: (reviewId, decision) => client.post(`/v1/reviews/${encodeURIComponent(reviewId)}`, decision),
    rate: (runId, rating) => client.post(pathOf(runId, "/feedback"), rating),
    chat: (message, more) => client.chat(message, more),
    upload: (bytes) => client.upload(bytes),
  };
}
