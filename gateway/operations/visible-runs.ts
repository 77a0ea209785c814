import { isBureauError } from "../../contracts/errors/errors.js";
import { runNotFound } from "../../engine/decide/decide.js";
import type { Run } from "../../engine/run/run.js";
import { maySee, type Viewing } from "../../engine/run/views.js";
import type { Visibility } from "../projections/run-list.js";
import type { Call, Caller } from "./call.js";

type Viewer = Pick<Call, "caller" | "services">;

export async function viewingOf({ caller, services }: Viewer, run: Run): Promise<Viewing> {
  const definition = await services.definitions.get(run.start.definition);
  return { run, definition, team: services.control.team.manifest, viewer: caller };
}

/** The run as it stands now. One that the caller may not see is as good as absent. */
export async function visibleRun(viewer: Viewer, runId: string): Promise<Viewing> {
  const { run } = await viewer.services.store.refresh(runId).catch((error: unknown) => {
    const isRemoved = isBureauError(error) && error.code === "RUN_REMOVED";
    const isAnothers = isRemoved && error.details?.client !== viewer.caller.name;
    throw isAnothers && visibilityOf(viewer.caller).roles !== "all" ? runNotFound(runId) : error;
  });
  const viewing = run && (await viewingOf(viewer, run));
  if (!viewing || !maySee(viewing)) throw runNotFound(runId);
  return viewing;
}

/** `maySee`, in the index's terms. */
export function visibilityOf({ name, role, grants: { may, sees } }: Caller): Visibility {
  return {
    client: name,
    roles: may.includes("audit") || sees.includes("*") ? "all" : sees,
    reviewer: may.includes("review") ? role : undefined,
  };
}
