import { z } from "zod";
import { codedError } from "../../../contracts/errors/errors.js";
import { RunId } from "../../../contracts/runtime/submission.js";
import { Day } from "../../../contracts/values/primitives.js";
import { Count } from "../../../contracts/values/query.js";
import { runView } from "../../../engine/run/views.js";
import { operation } from "../../operations/call.js";
import { visibleRun } from "../../operations/visible-runs.js";
import { indexCaughtUp } from "../../projections/feed.js";
import { answerView, unratedAnswers } from "./answers.js";
import { qualityReport } from "./report.js";

const INDEX_LAG_MS = 2000;

export const healthOperations = [
  operation({
    name: "answers.unrated",
    route: "GET /v1/answers/unrated",
    summary: "Lists the answers that nobody has rated, newest first, each with the chunks to mark",
    input: z.strictObject({ before: Count.optional(), limit: Count.min(1).max(200).default(20) }),
    async run(page, call) {
      await indexCaughtUp(call.services, INDEX_LAG_MS);
      return unratedAnswers(call, page);
    },
  }),
  operation({
    name: "answers.get",
    route: "GET /v1/answers/:runId",
    summary: "Shows a run's question, answer and chunks",
    input: z.strictObject({ runId: RunId }),
    run: async ({ runId }, call) => answerView(runView(await visibleRun(call, runId))),
  }),
  operation({
    name: "answers.report",
    route: "GET /v1/answers/report",
    summary: "Reports on the quality of the answers that the caller may see, for the days that end with `day`",
    input: z.strictObject({ day: Day.optional(), days: Count.min(1).max(366).default(1) }),
    async run(period, call) {
      await indexCaughtUp(call.services, INDEX_LAG_MS);
      return qualityReport(call, period);
    },
  }),
  operation({
    name: "patrol.last",
    route: "GET /v1/patrol",
    summary: "Gives the last patrol's report, or null",
    needs: ["operate", "audit"],
    input: z.strictObject({}),
    run: async (_input, { services }) => ({ report: (await services.patrol.lastReport()) ?? null }),
  }),
  operation({
    name: "patrol.run",
    route: "POST /v1/patrol",
    summary: "Checks and repairs the knowledge base now. While `report` is null, ask again with the same `since`",
    needs: ["operate"],
    input: z.strictObject({ since: Count.optional(), wait: z.coerce.number().min(0).max(300).default(60) }),
    async run({ since: given = Number.POSITIVE_INFINITY, wait }, { services: { patrol }, signal }) {
      if (!patrol.hasKnowledge) throw codedError("KNOWLEDGE_NOT_FOUND", "This team has no knowledge base.");
      const since = Math.min(given, Date.now());
      const report = await patrol.demand(since, signal, Date.now() + wait * 1000);
      return { since, report: report ?? null };
    },
  }),
];
