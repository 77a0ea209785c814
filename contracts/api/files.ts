import { z } from "zod";
import { BlobRef } from "../values/primitives.js";
import { Bytes, type Declarations } from "./declaration.js";
import { OfRun, RUN_ERRORS } from "./runs.js";

export const FILE_OPERATIONS = {
  "files.put": {
    route: "POST /v1/files",
    summary: "Stores the body's bytes, and returns the reference that a run's input gives in their place",
    takesFile: true,
    repeatable: "always",
    input: z.object({}),
    output: BlobRef,
  },
  "files.get": {
    route: "GET /v1/runs/:runId/files/:blob",
    summary: "Downloads a file that a run's output refers to",
    input: OfRun.extend({ blob: BlobRef.shape.$blob }),
    output: Bytes,
    errors: ["FILE_NOT_FOUND", ...RUN_ERRORS],
  },
} as const satisfies Declarations;
