import { redact } from "../../audit/chain.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { hasCode } from "../../contracts/errors/errors.js";
import type { StoredEvent } from "../../contracts/events/commit.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { runNotFound } from "../../engine/decide/decide.js";
import { type Run, statusOf } from "../../engine/run/run.js";
import { maySee, runView, type Viewing } from "../../engine/run/views.js";
import type { ControlLog } from "../control/control-log.js";
import type { Definitions } from "../control/definitions.js";
import type { Visibility } from "../projections/visibility.js";
import type { RunStore } from "../runtime/run-store.js";
import type { Call, Caller } from "./call.js";

const WAIT_MAX_S = 300;

/** Runs as a caller may see them. */
export class VisibleRuns {
  constructor(
    private readonly store: RunStore,
    private readonly definitions: Definitions,
    private readonly control: ControlLog,
  ) {}

  /** The run as it stands now. One that the caller may not see is as good as absent. */
  async get(caller: Caller, runId: string): Promise<Viewing> {
    const { run } = await this.store.refresh(runId).catch((error: unknown) => {
      const isAnothers = hasCode(error, "RUN_REMOVED") && error.details?.client !== caller.name;
      throw isAnothers && visibilityOf(caller).roles !== "all" ? runNotFound(runId) : error;
    });
    const viewing = run && (await this.viewing(caller, run));
    if (!viewing || !maySee(viewing)) throw runNotFound(runId);
    return viewing;
  }

  async viewing(viewer: Caller, run: Run): Promise<Viewing> {
    const definition = await this.definitions.get(run.start.definition);
    return { run, definition, team: this.control.team.manifest, viewer };
  }

  /** Once the run has finished or needs a person, or the time is up. */
  async viewAfter({ caller, signal }: Call, run: Run, waitSeconds: number): Promise<RunView> {
    const waitMs = Math.min(waitSeconds, WAIT_MAX_S) * 1000;
    const later = await this.store.until(run, (now) => statusOf(now) !== "running", waitMs, signal);
    return runView(await this.viewing(caller, later));
  }
}

/** Without payloads, which only an auditor's export holds whole. */
export async function redactedEvents(
  log: EventLog,
  runId: string,
  afterSeq = 0,
): Promise<{ events: StoredEvent[]; seq: number }> {
  const commits = await log.read(runId, afterSeq, { confirmed: true });
  return { events: commits.flatMap(({ events }) => events.map(redact)), seq: commits.at(-1)?.seq ?? afterSeq };
}

/** `maySee`, in the read model's terms. */
export function visibilityOf({ name, role, grants: { may, sees } }: Caller): Visibility {
  return {
    client: name,
    roles: may.includes("audit") || sees.includes("*") ? "all" : sees,
    reviewer: may.includes("review") ? role : undefined,
  };
}
