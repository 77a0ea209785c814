import { z } from "zod";
import { type Declarations, NoInput } from "./declaration.js";

/** What `GET /ready` says, to anyone. */
export const Readiness = z.object({
  ready: z.boolean(),
  problems: z.array(z.string()),
  /** A nearly full system stays ready, since open runs must still finish. */
  storage: z.enum(["ok", "nearly_full", "failing"]),
  /** A cluster that has lost a server stays ready too, or its callers would be left with no gateway at all. */
  broker: z.object({
    status: z.enum(["ok", "degraded"]),
    servers: z.number(),
    down: z.array(z.string()),
    unflushed: z.boolean(),
  }),
  /** When the log last lost its tail, unless it was restored since. */
  logTruncatedAt: z.string().nullable(),
  /** How search runs, as its workers say. Null without a knowledge base, or while it has no worker. */
  search: z
    .object({ mode: z.unknown().optional(), reason: z.unknown().optional(), store: z.unknown().optional() })
    .nullable(),
});
export type Readiness = z.infer<typeof Readiness>;

export const DEPLOYMENT_OPERATIONS = {
  "deployment.needs": {
    route: "GET /v1/deployment/needs",
    summary: "Lists the skill versions that open runs may still need, which an upgrade must keep",
    needs: ["operate"],
    input: NoInput,
    output: z.object({ needs: z.array(z.object({ role: z.string(), skill: z.string(), runs: z.number() })) }),
  },
} as const satisfies Declarations;
