import type { REVIEW_OPERATIONS } from "../../../contracts/api/reviews.js";
import type { ReviewView } from "../../../contracts/runtime/views.js";
import { reviewsOf, runView } from "../../../engine/run/views.js";
import { demand, type Handlers } from "../../operations/call.js";
import { type VisibleRuns, visibilityOf } from "../../operations/visible-runs.js";
import type { RunList } from "../../projections/run-list.js";
import type { ClientFiles } from "../../runtime/client-files.js";
import type { RunHandler } from "../../runtime/run-handler.js";
import type { RunStore } from "../../runtime/run-store.js";

interface ReviewParts {
  handler: RunHandler;
  store: RunStore;
  files: ClientFiles;
  runs: RunList;
  visible: VisibleRuns;
}

export function reviewHandlers(parts: ReviewParts): Handlers<typeof REVIEW_OPERATIONS> {
  const { handler, store, files, runs, visible } = parts;
  return {
    async "reviews.list"({ after, limit }, { caller }) {
      const rows = await runs.inReview(visibilityOf(caller), after, limit + 1);
      const reviews: ReviewView[] = [];
      for (const { id } of rows.slice(0, limit)) {
        const run = await store.load(id);
        if (run) reviews.push(...reviewsOf(await visible.viewing(caller, run)));
      }
      return { reviews, next: rows.length > limit ? rows[limit - 1]?.seq : undefined };
    },
    async "reviews.decide"({ reviewId, action, ...payload }, { caller }) {
      const [runId = "", review] = reviewId.split(".");
      await visible.get(caller, runId);
      if (payload.onBehalfOf !== undefined) demand(caller, "naming whom a client acts for", "act-on-behalf");
      await files.check(caller.name, payload.output);
      const data = { review: Number(review), action, by: caller.name, checksFit: true };
      const { run } = await handler.execute(runId, { type: "review", data, payload });
      return runView(await visible.viewing(caller, run));
    },
  };
}
