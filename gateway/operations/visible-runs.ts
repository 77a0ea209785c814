import { redact } from "../../audit/chain.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { hasCode } from "../../contracts/errors/errors.js";
import type { StoredEvent } from "../../contracts/events/commit.js";
import type { RunView, Waiting } from "../../contracts/runtime/views.js";
import { runNotFound } from "../../engine/decide/decide.js";
import { isAsleep } from "../../engine/run/due-times.js";
import { type Run, statusOf } from "../../engine/run/run.js";
import { maySee, runView, type Viewing } from "../../engine/run/views.js";
import type { ControlLog } from "../control/control-log.js";
import type { Definitions } from "../control/definitions.js";
import type { Visibility } from "../projections/visibility.js";
import type { KeyLines } from "../runtime/agenda.js";
import type { RunStore } from "../runtime/run-store.js";
import { type Call, type Caller, demand } from "./call.js";

const WAIT_MAX_S = 300;
/** Each holder of a key that a view names is one more run to load. */
const NAMED_MAX = 5;

/** Runs as a caller may see them. */
export class VisibleRuns {
  constructor(
    private readonly store: RunStore,
    private readonly definitions: Definitions,
    private readonly control: ControlLog,
    private readonly keys: Pick<KeyLines, "holdersOf">,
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

  /** Only an operator may act on another client's run. */
  async getOwn(caller: Caller, runId: string, acting: string): Promise<Viewing> {
    const viewing = await this.get(caller, runId);
    if (viewing.run.start.client !== caller.name) demand(caller, `${acting} another client's run`, "operate");
    return viewing;
  }

  async viewing(viewer: Caller, run: Run): Promise<Viewing> {
    const definition = await this.definitions.get(run.start.definition);
    return { run, definition, team: this.control.team.manifest, viewer };
  }

  /** Once the run has finished or needs a person, or the time is up. With `orAsleep`, also if it will sleep past that. */
  async viewAfter(
    { caller, signal }: Call,
    run: Run,
    waitSeconds: number,
    { orAsleep = false } = {},
  ): Promise<RunView> {
    const waitMs = Math.min(waitSeconds, WAIT_MAX_S) * 1000;
    const giveUpAt = Date.now() + waitMs;
    const isOver = (now: Run): boolean => statusOf(now) !== "running" || (orAsleep && isAsleep(now, giveUpAt));
    const later = await this.store.until(run, isOver, waitMs, signal);
    const view = runView(await this.viewing(caller, later));
    if (later.places) await this.nameHolders(caller, later, view.waitingFor);
    return view;
  }

  /** Says which runs hold the keys that the steps wait for, as far as the caller may see them. */
  private async nameHolders(caller: Caller, run: Run, waits: Waiting[]): Promise<void> {
    const seen = async (runId: string): Promise<string[]> => {
      const holder = runId === run.id ? undefined : await this.store.load(runId).catch(() => undefined);
      return holder && maySee({ run: holder, team: this.control.team.manifest, viewer: caller }) ? [runId] : [];
    };
    for (const { waiter, key } of run.places?.filter(({ waiter }) => waiter).slice(0, NAMED_MAX) ?? []) {
      const wait = waits.find(({ step }) => step === waiter);
      const behind = (await Promise.all(this.keys.holdersOf(key).slice(0, NAMED_MAX).map(seen))).flat();
      if (!wait || behind.length === 0) continue;
      wait.behind = behind;
      wait.message += ` The key is held by ${behind.join(", ")}.`;
    }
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
