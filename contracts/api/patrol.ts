import { z } from "zod";
import { PatrolReport } from "../knowledge/patrol.js";
import { Count } from "../values/query.js";
import { type Declarations, NoInput } from "./declaration.js";

export const PATROL_OPERATIONS = {
  "patrol.last": {
    route: "GET /v1/patrol",
    summary: "Gives the last patrol's report, or null",
    needs: ["operate", "audit"],
    input: NoInput,
    output: z.object({ report: PatrolReport.nullable() }),
  },
  "patrol.run": {
    route: "POST /v1/patrol",
    summary: "Checks and repairs the knowledge base now. While `report` is null, ask again with the same `since`",
    needs: ["operate"],
    repeatable: "always",
    input: z.strictObject({ since: Count.optional(), wait: z.coerce.number<number>().min(0).max(300).default(60) }),
    output: z.object({ since: z.number(), report: PatrolReport.nullable() }),
    errors: ["KNOWLEDGE_NOT_FOUND"],
  },
} as const satisfies Declarations;
