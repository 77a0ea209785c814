import { retryCommandOf } from "../../engine/run/inheritance.js";
import type { Run } from "../../engine/run/run.js";
import type { Services } from "../services.js";

/** Starts the run that a retried one is linked to, or finds it. The dispatcher does so too, in case a gateway died between. */
export async function successorOf({ definitions, handler }: Services, retried: Run): Promise<Run> {
  const command = retryCommandOf(retried, await definitions.get(retried.start.definition));
  return (await handler.execute(retried.retriedAs ?? "", command)).run;
}
