import { toFailure } from "../../../contracts/errors/errors.js";
import { AuditSettings } from "../../../contracts/team/manifest.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Job } from "../../runtime/jobs.js";
import type { ArchiveFolder, RetentionParts } from "./retention/archive-folder.js";
import { serveArchives } from "./retention/archive-requests.js";
import { retire } from "./retention/retire.js";
import { sweep } from "./retention/sweep.js";

const SWEEP_MS = 2000;
const RETENTION_PASS_MS = 600_000;
const DEFAULTS = AuditSettings.parse({});

interface AuditJobParts extends Omit<RetentionParts, "folder"> {
  control: ControlLog;
  folder: ArchiveFolder | undefined;
}

/** Does the work when its period has passed. A failure is logged, since nobody is there to be told. */
function every({ log, closing }: AuditJobParts, what: string, periodMs: () => number, work: Job): Job {
  let doneAt = Date.now();
  // Gateways that started together should not all come at once.
  const share = 1 - Math.random() / 4;
  return async () => {
    if (Date.now() < doneAt + periodMs() * share) return;
    await work().catch((error: unknown) => {
      const { code, message, retryable } = toFailure(error);
      if (!closing.aborted) log[retryable ? "warn" : "error"]({ code, reason: message }, `${what} failed`);
    });
    doneAt = Date.now();
  };
}

/** Checkpoints, retention and the clearing up after a removal, for the gateway to repeat. */
export function auditJobs(parts: AuditJobParts): Job[] {
  const { control, checkpointer, folder, log } = parts;
  if (folder) serveArchives({ ...parts, folder });
  const settings = (): typeof DEFAULTS => control.team.manifest.settings.audit ?? DEFAULTS;
  const sign = async (): Promise<void> => {
    // A checkpoint from a clock that was ahead must not hold back the next.
    const age = async (): Promise<number> => Math.abs(Date.now() - (await checkpointer.lastSignedAt()));
    if ((await age()) > settings().checkpointEvery / 2) await checkpointer.checkpoint();
  };
  const retain = async (): Promise<void> => {
    const { keepRuns } = settings();
    if (keepRuns && folder) await retire({ ...parts, folder }, Date.now() - keepRuns);
    else if (keepRuns) log.warn("Retention is on, and this gateway has no --archive folder, so it removes nothing");
  };
  const retentionPeriod = (): number =>
    Math.min(RETENTION_PASS_MS, (settings().keepRuns ?? Number.POSITIVE_INFINITY) / 4);
  // What another gateway, or this one before a crash, may have left.
  const clearUp = (): Promise<void> => sweep(parts, parts.index.unswept(Date.now()));
  return [
    every(parts, "A checkpoint", () => settings().checkpointEvery, sign),
    every(
      parts,
      "A checkpoint",
      () => 0,
      () => checkpointer.signBacklog(),
    ),
    every(parts, "Retention", retentionPeriod, retain),
    every(parts, "Clearing up after a removal", () => SWEEP_MS, clearUp),
  ];
}
