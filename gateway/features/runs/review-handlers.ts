import { z } from "zod";
import { ReviewDecision } from "../../../contracts/runtime/submission.js";
import { ReviewView, RunView } from "../../../contracts/runtime/views.js";
import { Count } from "../../../contracts/values/query.js";
import { reviewsOf, runView } from "../../../engine/run/views.js";
import { demand, operation } from "../../operations/call.js";
import { viewingOf, visibilityOf, visibleRun } from "../../operations/visible-runs.js";
import { indexCaughtUp } from "../../projections/feed.js";
import { checkClientFiles } from "../../runtime/client-files.js";

const ReviewId = z.string().regex(/^[0-9a-f]{32}\.\d{1,9}$/, "a review's id is its run's id, a dot and a number");

export const reviewOperations = [
  operation({
    name: "reviews.list",
    output: z.object({ reviews: z.array(ReviewView), next: z.number().optional() }),
    route: "GET /v1/reviews",
    summary: "Lists what waits for a person, oldest run first",
    input: z.strictObject({ after: Count.default(0), limit: Count.min(1).max(1000).default(50) }),
    async run({ after, limit }, call) {
      const { index, store } = call.services;
      await indexCaughtUp(call.services, 500);
      const rows = index.runsInReview(visibilityOf(call.caller), after, limit + 1);
      const reviews: ReviewView[] = [];
      for (const { id } of rows.slice(0, limit)) {
        const { run } = store.cached(id) ?? (await store.refresh(id));
        if (run) reviews.push(...reviewsOf(await viewingOf(call, run)));
      }
      return { reviews, next: rows.length > limit ? rows[limit - 1]?.seq : undefined };
    },
  }),
  operation({
    name: "reviews.decide",
    output: RunView,
    route: "POST /v1/reviews/:reviewId",
    summary: "Approves, rejects, corrects or retries",
    input: ReviewDecision.extend({ reviewId: ReviewId }),
    async run({ reviewId, action, ...payload }, call) {
      const { caller, services } = call;
      const [runId = "", review] = reviewId.split(".");
      await visibleRun(call, runId);
      if (payload.onBehalfOf !== undefined) demand(caller, "naming whom a client acts for", "act-on-behalf");
      await checkClientFiles(services, caller.name, payload.output);
      const data = { review: Number(review), action, by: caller.name, checksFit: true };
      const { run } = await services.handler.execute(runId, { type: "review", data, payload });
      return runView(await viewingOf(call, run));
    },
  }),
];
