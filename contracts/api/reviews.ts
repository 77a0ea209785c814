import { z } from "zod";
import { ReviewDecision } from "../runtime/submission.js";
import { ReviewView, RunView } from "../runtime/views.js";
import { Count } from "../values/query.js";
import { type Declarations, Next } from "./declaration.js";
import { RUN_ERRORS } from "./runs.js";

const ReviewId = z.string().regex(/^[0-9a-f]{32}\.\d{1,9}$/, "a review's id is its run's id, a dot and a number");

export const REVIEW_OPERATIONS = {
  "reviews.list": {
    route: "GET /v1/reviews",
    summary: "Lists what waits for a person, oldest run first",
    input: z.strictObject({ after: Count.default(0), limit: Count.min(1).max(1000).default(50) }),
    output: z.object({ reviews: z.array(ReviewView), next: Next }),
  },
  "reviews.decide": {
    route: "POST /v1/reviews/:reviewId",
    summary: "Approves, rejects, corrects or retries",
    input: ReviewDecision.extend({ reviewId: ReviewId }),
    output: RunView,
    errors: ["REVIEW_CLOSED", "REVIEW_ACTION_INVALID", "INPUT_INVALID", "FILE_NOT_FOUND", ...RUN_ERRORS],
  },
} as const satisfies Declarations;
